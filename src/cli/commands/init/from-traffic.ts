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
import { involvesUser, type Route } from '../../../model/route.ts';
import { InputError } from '../../../support/input-error.ts';
import { printable } from '../../../support/text.ts';
import { note } from '../../output.ts';
import type { Project } from './project.ts';

const LISTED_AGENTS = 20;

const ONE_FOLDER_EACH =
  'These are the tests of every agent in the traffic. For only those whose code is here, give --agent.';
const VERIFY_SENDERS =
  'The gate also needs real samples of what an agent sends. See docs/testing/senders.md in the agent-pact package.';

interface Adopted {
  routes: ExpectedRoute[];
  hints: string[];
  /** Writes the senders' schemas that the project lacks. */
  writeSchemas(): { created: string[]; kept: string[] };
}

function refuseUnknown(agents: readonly string[], routes: readonly Route[]): void {
  const known = new Set(routes.flatMap(({ from, to }) => [from, to]));
  const unknown = agents.find((agent) => !known.has(agent));
  if (unknown === undefined) return;
  const names = [...known].sort().slice(0, LISTED_AGENTS).join(', ');
  throw new InputError(
    `--agent ${unknown}: the traffic has no such agent. It has ${names}. To say which agent serves a tool, set replay.names in agent-pact.yaml.`,
  );
}

/**
 * What the traffic in `paths` tells of these agents, or else of all, with none of its values. The
 * user's messages are left out, since the gate would wait for ever for a person to be verified.
 */
export async function adoptTraffic(
  paths: readonly string[],
  agents: readonly string[] | undefined,
  project: Project,
): Promise<Adopted> {
  const config = project.configuration ? readConfig(project.configuration) : {};
  const { mapping, names } = config.replay ?? {};
  const options = { counts: false, values: false, mapping, names };
  const inferred = await infer(paths, options);
  for (const { message } of inferred.findings) note(printable(message));
  const routes = inferred.routes.filter((route) => !involvesUser(route));
  if (routes.length === 0) {
    throw new InputError(
      `No message between agents was found in ${paths.join(', ')}, so nothing was written.`,
    );
  }
  refuseUnknown(agents ?? [], routes);
  const isOwn = (agent: string): boolean => agents?.includes(agent) ?? true;
  const folder = resolve(project.folder, config.schemas ?? 'schemas');
  const present = await readPublishedFiles(folder, { optional: true });
  const files = new Map(present.map(({ file, published }) => [publishedKey(published), file]));
  const schemas = asPublished(routes).filter(({ agent }) => isOwn(agent));
  // A schema for one peer would hide the one that is there for all.
  const fileOf = (schema: (typeof schemas)[number]): string | undefined =>
    files.get(publishedKey(schema)) ?? files.get(publishedKey({ ...schema, peer: undefined }));
  return {
    routes: asExpected(routes).filter(({ route }) => isOwn(route.to)),
    hints: [...(agents ? [] : [ONE_FOLDER_EACH]), ...(schemas.length > 0 ? [VERIFY_SENDERS] : [])],
    writeSchemas: () => ({
      created: writePublished(
        folder,
        schemas.filter((schema) => !fileOf(schema)),
      ),
      kept: [...new Set(schemas.flatMap((schema) => fileOf(schema) ?? []))],
    }),
  };
}
