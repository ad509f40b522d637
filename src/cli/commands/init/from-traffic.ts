import { resolve } from 'node:path';
import { infer } from '../../../authoring/infer/infer.ts';
import {
  asExpected,
  asPublished,
  type ExpectedRoute,
} from '../../../authoring/infer/write-contracts.ts';
import { readConfig } from '../../../config/read-config.ts';
import { readPublishedFiles, writePublished } from '../../../contracts/pact/published-files.ts';
import { publishedKey } from '../../../contracts/pact/published.ts';
import { InputError } from '../../../support/input-error.ts';
import { printable } from '../../../support/text.ts';
import { note } from '../../output.ts';
import type { Project } from './project.ts';

interface Adopted {
  routes: ExpectedRoute[];
  /** Writes the senders' schemas that the project lacks. */
  writeSchemas(): { created: string[]; kept: string[] };
}

/** What the traffic in `paths` tells of a fleet, with none of its values. */
export async function adoptTraffic(paths: readonly string[], project: Project): Promise<Adopted> {
  const config = project.configuration ? readConfig(project.configuration) : {};
  const options = { counts: false, values: false, mapping: config.replay?.mapping };
  const { routes, findings } = await infer(paths, options);
  for (const { message } of findings) note(printable(message));
  if (routes.length === 0) {
    throw new InputError(`No message was found in ${paths.join(', ')}, so nothing was written.`);
  }
  const folder = resolve(project.folder, config.schemas ?? 'schemas');
  const present = await readPublishedFiles(folder, { optional: true });
  const files = new Map(present.map(({ file, published }) => [publishedKey(published), file]));
  const schemas = asPublished(routes);
  // A schema for one peer would hide the one that is there for all.
  const fileOf = (schema: (typeof schemas)[number]): string | undefined =>
    files.get(publishedKey(schema)) ?? files.get(publishedKey({ ...schema, peer: undefined }));
  return {
    routes: asExpected(routes),
    writeSchemas: () => ({
      created: writePublished(
        folder,
        schemas.filter((schema) => !fileOf(schema)),
      ),
      kept: [...new Set(schemas.flatMap((schema) => fileOf(schema) ?? []))],
    }),
  };
}
