import { rmSync } from 'node:fs';
import type { Interaction } from '../../contracts/pact/model.ts';
import {
  type PublishedFile,
  readPublishedFiles,
  writePublished,
} from '../../contracts/pact/published-files.ts';
import { publishedKey } from '../../contracts/pact/published.ts';
import type { OwnSchema } from './own-schemas.ts';
import type { Sender } from './senders/sender.ts';
import { resultType } from '../../model/route.ts';

interface SchemaSources {
  agent: string;
  folder: string;
  /** Undefined when the run has no `sends`, and so knows nothing of the sender's contracts. */
  fromContracts: readonly OwnSchema[] | undefined;
  lister: Sender | undefined;
  interactions: readonly Interaction[];
  /** Set when the run is of one receiver's pact. Another run may hold the entries for the others. */
  onlyPeer: string | undefined;
}

/** Beside a note in its file, `true` is spelled `{}`, and `publish` must read what we publish here. */
const asInFile = (each: OwnSchema): OwnSchema =>
  each.schema === true ? { ...each, schema: {} } : each;

/**
 * Brings the sender's folder up to date with its contracts and its tool list, and gives what is
 * then in it. `publish` reads the same folder, so the two agree on a version's schemas.
 */
export async function gatherSchemas(
  gathering: SchemaSources,
): Promise<{ schemas: OwnSchema[]; notices: string[] }> {
  const { agent, folder, fromContracts, lister, interactions, onlyPeer } = gathering;
  const listed = (lister?.schemas ?? []).map(asInFile);
  const listedKeys = new Set(listed.map(publishedKey));
  const ofContracts = (fromContracts ?? [])
    .map(asInFile)
    .filter((each) => !listedKeys.has(publishedKey(each)));
  const fresh = [...ofContracts, ...listed];
  const freshKeys = new Set(fresh.map(publishedKey));
  const stored = (await readPublishedFiles(folder, { optional: true, agent })).filter(
    ({ published }) => !freshKeys.has(publishedKey(published)),
  );
  writePublished(folder, ofContracts, 'contract');
  writePublished(folder, listed, 'tool list');

  function isStale({ writtenFrom, published: { peer } }: PublishedFile): boolean {
    if (writtenFrom === 'tool list') return lister !== undefined;
    const isCovered = onlyPeer === undefined || onlyPeer === peer;
    return writtenFrom === 'contract' && fromContracts !== undefined && isCovered;
  }

  const tools = interactions.filter((each) => lister?.sourceFor(each)).map(({ type }) => type);
  const toolTypes = new Set(tools.flatMap((type) => [type, resultType(type)]));
  const schemas: OwnSchema[] = [];
  const notices: string[] = [];
  for (const each of stored) {
    const { file, published, writtenFrom } = each;
    if (isStale(each)) {
      rmSync(file, { force: true });
      notices.push(`Deleted ${file}: it was written from a ${writtenFrom} that no longer says so.`);
    } else if (toolTypes.has(published.type)) {
      schemas.push({ ...published, isUnlisted: true });
      notices.push(
        `${file} is not from ${agent}'s tool list, so only a call can settle that tool.`,
      );
    } else {
      schemas.push(published);
      if (freshKeys.has(publishedKey({ ...published, peer: undefined }))) {
        notices.push(
          `${folder} has a schema of ${published.type} for ${published.peer} alone, which was used in place of the contract.`,
        );
      }
    }
  }
  return { schemas: [...schemas, ...fresh], notices };
}
