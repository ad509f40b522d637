import { sql } from 'kysely';
import { now } from '../clock.ts';
import type { Integration, PactContent, StoredPact, VersionName } from '../model.ts';
import type { Db } from './db.ts';
import { toPublication } from './pacts.ts';
import { nextId, statement } from './statement.ts';

interface OfferedContents extends VersionName {
  keys: [provider: string, sha: string][];
  created: string;
}

const link = statement<OfferedContents, { version: number; provider: string; id: number }>(
  ({ pacticipant, number, keys, created }, spelling) => sql`
    with offered as materialized (
      select item.value ->> 0 as provider, (select id from contents
        where provider = item.value ->> 0 and consumer = ${pacticipant} and sha = item.value ->> 1) as id
      from ${spelling.items(keys)})
    insert into pacts (version, provider, consumer, content, created)
    select (select id from versions where pacticipant = ${pacticipant} and number = ${number}),
      provider, ${pacticipant}, id, ${created} from offered where id is not null
    on conflict do nothing returning version, provider, content as id`,
);

const insertIntegration = statement<Integration>(
  ({ consumer, provider }) =>
    sql`insert into integrations (provider, consumer) values (${provider}, ${consumer}) on conflict do nothing`,
);

const insertContent = statement<PactContent>(
  ({ consumer, provider, sha, parsedSha, isNative, document }) => sql`
    insert into contents (id, consumer, provider, sha, parsed_sha, native, document)
    values (${nextId('contents')}, ${consumer}, ${provider}, ${sha}, ${parsedSha}, ${isNative}, ${document})
    on conflict do nothing`,
);

/**
 * Gives the version those of these pacts, one for each provider, whose content is already stored
 * and with whose provider it has none yet. Resolves to them.
 */
export async function linkPacts(
  db: Db,
  { pacticipant, number }: VersionName,
  pacts: readonly PactContent[],
): Promise<StoredPact[]> {
  const created = now();
  const shas = new Map(pacts.map(({ provider, sha }) => [provider, sha]));
  const linked = await link(db, { pacticipant, number, keys: [...shas], created });
  return linked.map((row) =>
    toPublication({ ...row, consumer: pacticipant, sha: shas.get(row.provider)!, number, created }),
  );
}

/** The same, storing their contents first. A content that is already stored keeps its first copy. */
export async function savePacts(
  db: Db,
  version: VersionName,
  pacts: readonly PactContent[],
): Promise<StoredPact[]> {
  if (pacts.length === 0) return [];
  const stored = pacts.flatMap((pact) => [insertIntegration(db, pact), insertContent(db, pact)]);
  const [, linked] = await Promise.all([Promise.all(stored), linkPacts(db, version, pacts)]);
  return linked;
}
