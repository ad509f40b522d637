import type { ReplaySummary } from '../../protocol/extras.ts';
import { groupBy } from '../../../support/lists.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import { now } from '../clock.ts';
import type { Content, PairTraffic, StoredSummary, Integration } from '../model.ts';
import type { Db } from './db.ts';
import type { Tables } from './tables.ts';
import { pairKey } from '../../../model/route.ts';
import { Sql, sql, tableOf, oneOf, texts } from './sql.ts';
import { addRow } from './rows.ts';
import { environmentNamed } from './environments.ts';

type Row = Tables['summaries'];

export async function saveSummary(
  db: Db,
  environment: string,
  summary: ReplaySummary,
): Promise<void> {
  await addRow(db, 'summaries', {
    hash: canonicalHash([environment, summary]),
    environment,
    consumer: summary.to,
    provider: summary.from,
    content: summary.content,
    // A clock that runs ahead must not keep a summary for longer.
    ended: summary.window.end < now() ? summary.window.end : now(),
    document: summary,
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
  const rows = await db.run<Pick<Row, 'document'>>(sql`
    select document from summaries where environment = ${environment} and ended >= ${since} order by ended desc`);
  return rows.map(({ document }) => JSON.parse(document) as ReplaySummary);
}

/** An old summary goes only once a recent one with nothing unchecked has taken its place, since no less lifts a failure. */
export async function deleteOutdatedSummaries(db: Db, time: string): Promise<void> {
  await db.run(sql`
    delete from summaries as s where s.ended < ${time} and exists (select 1 from summaries n
      where n.environment = s.environment and n.consumer = s.consumer and n.provider = s.provider
        and n.type = s.type and n.ended >= ${time} and n.content = s.content
        and n.document not like '%"unchecked":"%')`);
}

type ContentRow = Content & { parsed_sha: string; live: number | null };

// A version that is only reserved has received no traffic, so no candidate is compared with it.
const selectContents = (
  db: Db,
  environment: string,
  pairs: [consumer: string, provider: string][],
): Promise<ContentRow[]> =>
  db.run(sql`
    with wanted as materialized (${tableOf({ consumer: 'text', provider: 'text' }, pairs)})
    select c.id, c.sha, c.parsed_sha, c.consumer, c.provider,
      (select 1 from placements l join pacts p on p.version = l.version and p.provider = c.provider
        where l.ended is null and l.kind <> 'reserved'
          and l.pacticipant = c.consumer and p.content = c.id
          and l.environment = ${environmentNamed(environment)}
        limit 1) as live
    from wanted w cross join contents c where c.provider = w.provider and c.consumer = w.consumer`);

/** The id of the pact that judged a summary, if a version with it is deployed or released there. */
export async function liveContentId(
  db: Db,
  environment: string,
  { from: provider, to: consumer, content }: ReplaySummary,
): Promise<number | undefined> {
  const rows = await selectContents(db, environment, [[consumer, provider]]);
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

/**
 * One entry for each pair that has had traffic: to one of the `receivers`, or between two agents of
 * the `pairs`. What ended before `since` is old.
 */
export async function trafficIn(
  db: Db,
  environment: string,
  { receivers, pairs: wanted }: { receivers: string[]; pairs: Integration[] },
  since: string,
): Promise<PairTraffic[]> {
  // Not a join with the pairs, for which PostgreSQL compares every pair with every summary.
  const to = (names: string[]): Sql => sql`select ended, document from summaries
    where environment = ${environmentNamed(environment)} and ${oneOf(sql`consumer`, texts(names))}`;
  const others = wanted.filter(({ consumer }) => !receivers.includes(consumer));
  const as = (role: keyof Integration): string[] => [...new Set(others.map((pair) => pair[role]))];
  const rows = await db.run<Pick<Row, 'ended' | 'document'>>(sql`${to(receivers)}
    union all ${to(as('consumer'))} and ${oneOf(sql`provider`, texts(as('provider')))}`);
  const summaries = rows.map((row) => toStored(row, since));
  const byPair = groupBy(summaries, ({ from, to }) => pairKey(from, to));
  if (byPair.size === 0) return [];
  const pairs = [...byPair.values()].map(([first]): [string, string] => [first!.to, first!.from]);
  const contents = groupBy(await selectContents(db, environment, pairs), (row) =>
    pairKey(row.provider, row.consumer),
  );
  return [...byPair].map(([key, own]) => withContents(own, contents.get(key)));
}

/** The summaries of all that an agent sends and receives. */
export async function summariesOf(
  db: Db,
  environment: string,
  agent: string,
  since: string,
): Promise<StoredSummary[]> {
  const rows = await db.run<Pick<Row, 'ended' | 'document'>>(sql`
    select ended, document from summaries
    where environment = ${environmentNamed(environment)} and (consumer = ${agent} or provider = ${agent})`);
  return rows.map((row) => toStored(row, since));
}
