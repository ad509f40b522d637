import { resultType } from '../finding/finding.ts';
import type { Interaction } from '../pact/model.ts';
import { readPublished, writePublished } from '../pact/published-files.ts';
import { publishedKey, type PublishedSchema } from '../pact/published.ts';
import type { Sender } from './senders/sender.ts';

/**
 * The sender's published schemas: those in the folder, after what its contracts and its tool list
 * say has been written there. Files about a tool that the list does not back up are left out.
 */
export async function gatherSchemas(
  agent: string,
  folder: string,
  fromContracts: readonly PublishedSchema[],
  lister: Sender | undefined,
  interactions: readonly Interaction[],
): Promise<{ schemas: PublishedSchema[]; notices: string[] }> {
  const byKey = new Map(
    [...fromContracts, ...(lister?.schemas ?? [])].map((each) => [publishedKey(each), each]),
  );
  const fresh = [...byKey.values()];
  const stored = (await readPublished(folder, { optional: true, agent })).filter(
    (each) => !byKey.has(publishedKey(each)),
  );
  writePublished(folder, fresh);

  const tools = interactions.filter((each) => lister?.sourceFor(each)).map(({ type }) => type);
  const toolTypes = new Set(tools.flatMap((type) => [type, resultType(type)]));
  const stale = stored.filter(({ type }) => toolTypes.has(type));
  // Such a file may be left from an entry that once had `to`.
  const narrowing = stored.filter(
    (each) => each.peer !== undefined && byKey.has(publishedKey({ ...each, peer: undefined })),
  );
  return {
    schemas: [...stored.filter(({ type }) => !toolTypes.has(type)), ...fresh],
    notices: [
      ...stale.map(
        ({ type }) =>
          `${folder} has a schema of ${type} that ${agent} does not list. It was not used.`,
      ),
      ...narrowing
        .filter((each) => !stale.includes(each))
        .map(
          ({ type, peer }) =>
            `${folder} has a schema of ${type} for ${peer} alone, which was used in place of the contract. Delete it if it is out of date.`,
        ),
    ],
  };
}
