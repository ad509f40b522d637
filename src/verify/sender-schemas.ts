import { resultType } from '../finding/finding.ts';
import { isObject } from '../finding/json.ts';
import type { Interaction } from '../pact/model.ts';
import { readPublished, writePublished } from '../pact/published-files.ts';
import { publishedKey, type PublishedSchema } from '../pact/published.ts';
import type { Sender } from './senders/sender.ts';

const WRITTEN_FOR_ONE_PEER = 'Written from a contract for this counterpart.';

/** Tells a file that an entry with `to` wrote from one that somebody narrowed on purpose. */
function marked(published: PublishedSchema): PublishedSchema {
  const { peer, schema } = published;
  if (peer === undefined || !isObject(schema)) return published;
  return { ...published, schema: { ...schema, $comment: WRITTEN_FOR_ONE_PEER } };
}

const isMarked = ({ schema }: PublishedSchema): boolean =>
  isObject(schema) && schema.$comment === WRITTEN_FOR_ONE_PEER;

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
  const fresh = [...byKey.values()].map(marked);
  const stored = (await readPublished(folder, { optional: true, agent })).filter(
    (each) => !byKey.has(publishedKey(each)),
  );
  writePublished(folder, fresh);

  const tools = interactions.filter((each) => lister?.sourceFor(each)).map(({ type }) => type);
  const toolTypes = new Set(tools.flatMap((type) => [type, resultType(type)]));
  const narrowsContract = (each: PublishedSchema): boolean =>
    each.peer !== undefined && byKey.has(publishedKey({ ...each, peer: undefined }));
  const schemas: PublishedSchema[] = [];
  const notices: string[] = [];
  for (const each of stored) {
    const about = `${folder} has a schema of ${each.type}`;
    if (toolTypes.has(each.type)) {
      notices.push(`${about} that ${agent} does not list. It was not used.`);
    } else if (narrowsContract(each) && isMarked(each)) {
      notices.push(
        `${about} from an entry with to: ${each.peer}. It was not used; delete it if that entry is gone.`,
      );
    } else {
      schemas.push(each);
      if (narrowsContract(each)) {
        notices.push(`${about} for ${each.peer} alone, which was used in place of the contract.`);
      }
    }
  }
  return { schemas: [...schemas, ...fresh], notices };
}
