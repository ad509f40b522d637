import { now } from '../clock.ts';
import type { PactContent, StoredPact, VersionName } from '../model.ts';
import type { Db } from './db.ts';
import { toPublication } from './pacts.ts';
import { nextId, addRow } from './rows.ts';
import { sql, tableOf } from './sql.ts';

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
  const linked = await db.run<{ version: number; provider: string; id: number }>(sql`
    with offered as materialized (
      select given.provider, (select id from contents
        where provider = given.provider and consumer = ${pacticipant} and sha = given.sha) as id
      from (${tableOf({ provider: 'text', sha: 'text' }, [...shas])}) as given)
    insert into pacts (version, provider, consumer, content, created)
    select (select id from versions where pacticipant = ${pacticipant} and number = ${number}),
      provider, ${pacticipant}, id, ${created} from offered where id is not null
    on conflict do nothing returning version, provider, content as id`);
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
  const stored = pacts.flatMap(({ consumer, provider, sha, parsedSha, isNative, document }) => [
    addRow(db, 'integrations', { provider, consumer }),
    addRow(db, 'contents', {
      id: nextId('contents'),
      consumer,
      provider,
      sha,
      parsed_sha: parsedSha,
      native: isNative,
      document,
    }),
  ]);
  const [, linked] = await Promise.all([Promise.all(stored), linkPacts(db, version, pacts)]);
  return linked;
}
