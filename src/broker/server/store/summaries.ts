import { sql } from 'kysely';
import type { ReplaySummary } from '../../protocol/extras.ts';
import { groupBy } from '../../../support/lists.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import { now } from '../clock.ts';
import type { Content, PairTraffic, StoredSummary } from '../model.ts';
import type { Db } from './db.ts';
import { statement } from './statement.ts';
import type { Tables } from './tables.ts';
import { pairKey } from '../../../model/route.ts';

type Row = Tables['summaries'];

const upsert = statement<Row>(
  ({ hash, environment, consumer, provider, content, ended, document, type }) => sql`
    insert into summaries
      (hash, environment, consumer, provider, content, ended, document, type)
    values (${hash}, ${environment}, ${consumer}, ${provider}, ${content}, ${ended}, ${document},
      ${type})
    on conflict (hash) do nothing`,
);

export async function saveSummary(
  db: Db,
  environment: string,
  summary: ReplaySummary,
): Promise<void> {
  await upsert(db, {
    hash: canonicalHash([environment, summary]),
    environment,
    consumer: summary.to,
    provider: summary.from,
    content: summary.content,
    // A clock that runs ahead must not keep a summary for longer.
    ended: summary.window.end < now() ? summary.window.end : now(),
    document: JSON.stringify(summary),
    // A type may hold any character and be of any length, which an index cannot.
    type: canonicalHash(summary.type),
  });
}

/** An environment's summaries whose window ended at `since` or later, newest first. */
export async function listSummaries(
  db: Db,
  environment: string,
  since: string,
): Promise<ReplaySummary[]> {
  const rows = await db
    .selectFrom('summaries')
    .select('document')
    .where('environment', '=', environment)
    .where('ended', '>=', since)
    .orderBy('ended', 'desc')
    .execute();
  return rows.map(({ document }) => JSON.parse(document) as ReplaySummary);
}

const deleteOutdated = statement<{ time: string }>(
  ({ time }) => sql`
    delete from summaries as s where s.ended < ${time} and exists (select 1 from summaries n
      where n.environment = s.environment and n.consumer = s.consumer and n.provider = s.provider
        and n.type = s.type and n.ended >= ${time} and n.content = s.content
        and n.document not like '%"unchecked":"%')`,
);

/** An old summary goes only once a recent one with nothing unchecked has taken its place, since no less lifts a failure. */
export async function deleteOutdatedSummaries(db: Db, time: string): Promise<void> {
  await deleteOutdated(db, { time });
}

/** A receiver, and one of its senders or all of them. */
export type TrafficScope = [receiver: string, sender: string | null];

const selectTraffic = statement<
  { environment: string; scopes: TrafficScope[] },
  Pick<Row, 'hash' | 'consumer' | 'provider' | 'ended' | 'document'>
>(
  ({ environment, scopes }, spelling) => sql`
    with wanted as materialized (
      select item.value ->> 0 as consumer, item.value ->> 1 as provider from ${spelling.items(scopes)})
    select s.hash, s.consumer, s.provider, s.ended, s.document
    from wanted w cross join summaries s
    where s.environment = (select uuid from environments where name = ${environment})
      and s.consumer = w.consumer and (w.provider is null or s.provider = w.provider)`,
);

type ContentRow = Content & { parsed_sha: string; live: number | null };

// A version that is only reserved has received no traffic, so no candidate is compared with it.
const selectContents = statement<{ environment: string; pairs: TrafficScope[] }, ContentRow>(
  ({ environment, pairs }, spelling) => sql`
    with wanted as materialized (
      select item.value ->> 0 as consumer, item.value ->> 1 as provider from ${spelling.items(pairs)})
    select c.id, c.sha, c.parsed_sha, c.consumer, c.provider,
      (select 1 from placements l join pacts p on p.version = l.version and p.provider = c.provider
        where l.ended is null and l.kind <> 'reserved'
          and l.pacticipant = c.consumer and p.content = c.id
          and l.environment = (select uuid from environments where name = ${environment})
        limit 1) as live
    from wanted w cross join contents c where c.provider = w.provider and c.consumer = w.consumer`,
);

/** The id of the pact that judged a summary, if a version with it is deployed or released there. */
export async function liveContentId(
  db: Db,
  environment: string,
  { from: provider, to: consumer, content }: ReplaySummary,
): Promise<number | undefined> {
  const rows = await selectContents(db, { environment, pairs: [[consumer, provider]] });
  return rows.find(({ parsed_sha, live }) => live !== null && parsed_sha === content)?.id;
}

function withContents(summaries: StoredSummary[], contents: ContentRow[] = []): PairTraffic {
  const { to: consumer, from: provider } = summaries[0]!;
  const named = new Set(
    summaries.flatMap(({ content, newlyRejected = [] }) => [
      content,
      ...newlyRejected.map(({ liveContent }) => liveContent),
    ]),
  );
  const rows = contents.filter(({ parsed_sha, live }) => live !== null || named.has(parsed_sha));
  return {
    consumer,
    provider,
    summaries,
    contents: new Map(
      rows.map(({ parsed_sha, id, sha }) => [parsed_sha, { id, sha, consumer, provider }]),
    ),
    live: rows.filter(({ live }) => live !== null).map(({ parsed_sha }) => parsed_sha),
  };
}

const toStored = (
  { document, ended }: Pick<Row, 'ended' | 'document'>,
  since: string,
): StoredSummary => Object.assign(JSON.parse(document) as ReplaySummary, { isOld: ended < since });

/** One entry for each pair in these scopes that has had traffic. What ended before `since` is old. */
export async function trafficIn(
  db: Db,
  environment: string,
  scopes: TrafficScope[],
  since: string,
): Promise<PairTraffic[]> {
  const rows = await selectTraffic(db, { environment, scopes });
  const summaries = [...new Map(rows.map((row) => [row.hash, row])).values()].map((row) =>
    toStored(row, since),
  );
  const byPair = groupBy(summaries, ({ from, to }) => pairKey(from, to));
  if (byPair.size === 0) return [];
  const pairs = [...byPair.values()].map(([first]): TrafficScope => [first!.to, first!.from]);
  const contents = groupBy(await selectContents(db, { environment, pairs }), (row) =>
    pairKey(row.provider, row.consumer),
  );
  return [...byPair].map(([key, own]) => withContents(own, contents.get(key)));
}

const selectOfAgent = statement<
  { environment: string; agent: string },
  Pick<Row, 'ended' | 'document'>
>(
  ({ environment, agent }) => sql`
    select ended, document from summaries
    where environment = (select uuid from environments where name = ${environment})
      and (consumer = ${agent} or provider = ${agent})`,
);

/** The summaries of all that an agent sends and receives. */
export async function summariesOf(
  db: Db,
  environment: string,
  agent: string,
  since: string,
): Promise<StoredSummary[]> {
  return (await selectOfAgent(db, { environment, agent })).map((row) => toStored(row, since));
}
