import { sql } from 'kysely';
import type { PactContent } from '../decisions/pact-content.ts';
import type { Integration, Publication } from '../model.ts';
import { toPublication } from './pacts.ts';
import { nextId, now, statement } from './statement.ts';
import type { Db } from './tables.ts';
import type { VersionKey } from './versions.ts';

interface Batch {
  version: number;
  consumer: string;
  pacts: [provider: string, sha: string][];
  created: string;
}

const linkStored = statement<Batch, { provider: string; id: number }>(
  ({ version, consumer, pacts, created }, spelling) => sql`
    with offered as materialized (
      select item.value ->> 0 as provider, (select id from contents
        where provider = item.value ->> 0 and consumer = ${consumer} and sha = item.value ->> 1) as id
      from ${spelling.items(pacts)})
    insert into pacts (version, provider, consumer, content, created)
    select ${version}, provider, ${consumer}, id, ${created} from offered where id is not null
    on conflict (version, provider) do update set content = excluded.content, created = excluded.created
    returning provider, content as id`,
);

const insertIntegration = statement<Integration>(
  ({ consumer, provider }) =>
    sql`insert into integrations (provider, consumer) values (${provider}, ${consumer}) on conflict do nothing`,
);

const insertContent = statement<Omit<PactContent, 'document'> & { document: string }>(
  ({ consumer, provider, sha, parsedSha, isNative, document }) => sql`
    insert into contents (id, consumer, provider, sha, parsed_sha, native, document)
    values (${nextId('contents')}, ${consumer}, ${provider}, ${sha}, ${parsedSha}, ${isNative}, ${document})`,
);

/**
 * Makes these pacts, one for each provider, the version's. That takes one statement when their
 * contents are already stored, and such a content keeps its first copy.
 */
export async function savePacts(
  db: Db,
  version: VersionKey,
  pacts: readonly PactContent[],
): Promise<Publication[]> {
  const { id: versionId, pacticipant: consumer, number } = version;
  const created = now();
  const ids = new Map<string, number>();
  async function link(batch: readonly PactContent[]): Promise<void> {
    if (batch.length === 0) return;
    const keys = batch.map(({ provider, sha }): [string, string] => [provider, sha]);
    const linked = await linkStored(db, { version: versionId, consumer, pacts: keys, created });
    for (const { provider, id } of linked) ids.set(provider, id);
  }

  await link(pacts);
  const unseen = pacts.filter(({ provider }) => !ids.has(provider));
  for (const pact of unseen) {
    await insertIntegration(db, pact);
    await insertContent(db, { ...pact, document: pact.document() });
  }
  await link(unseen);
  return pacts.map(({ provider, sha }) =>
    toPublication({
      id: ids.get(provider)!,
      consumer,
      provider,
      sha,
      version: versionId,
      number,
      created,
    }),
  );
}
