import { inTextOrder } from '../../../support/lists.ts';
import type { CopiedResult, OtherBroker } from '../../protocol/copied.ts';
import type { Content, StoredPact } from '../model.ts';
import type { Db } from '../store/db.ts';
import { saveResult } from '../store/results.ts';
import { updateRow } from '../store/rows.ts';
import { write } from '../store/transactions.ts';
import { ensureVersion } from '../store/versions.ts';
import type { ImportProgress } from './progress.ts';
import { sql } from '../store/sql.ts';

const RESULTS_IN_A_WRITE = 200;

/** Those results for a pact that are newer than what is here. The stock broker counts in seconds. */
async function newResults(
  db: Db,
  other: OtherBroker,
  { content, versionNumber }: StoredPact,
): Promise<(CopiedResult & { content: Content })[]> {
  const results = await other.results(content.consumer, versionNumber, content.provider);
  const rows = await db.run<{ number: string; created: string; success: number }>(sql`
    select v.number, r.created, r.success from results r join versions v on v.id = r.version
    where r.content = ${content.id} order by r.id`);
  const newest = new Map(rows.map((row) => [row.number, row]));
  return results
    .filter(({ providerVersion, created, success }) => {
      const here = newest.get(providerVersion);
      if (here?.created === created) return Boolean(here.success) !== success;
      return !here || here.created < created;
    })
    .map((result) => ({ ...result, content }));
}

/** Stores results in the order in which they were made, on which it rests whether a pact is pending. */
export async function copyResults(
  db: Db,
  other: OtherBroker,
  progress: ImportProgress,
): Promise<void> {
  const lists = [...progress.contents.values()].map((pact) => newResults(db, other, pact));
  const results = (await Promise.all(lists)).flat();
  results.sort((a, b) => inTextOrder(a.created, b.created));
  const saved: { id: number; created: string }[] = [];
  for (let start = 0; start < results.length; start += RESULTS_IN_A_WRITE) {
    const batch = results.slice(start, start + RESULTS_IN_A_WRITE);
    const details = await Promise.all(batch.map((result) => result.readDetails()));
    await write(db, async (transaction) => {
      for (const [index, { content, providerVersion, success, created }] of batch.entries()) {
        const name = { pacticipant: content.provider, number: providerVersion };
        const { id } = await saveResult(transaction, {
          content: content.id,
          version: (await ensureVersion(transaction, name)).id,
          success,
          wip: false,
          details: details[index]!,
        });
        await updateRow(transaction, 'results', { id }, { created });
        saved.push({ id, created });
      }
    });
  }
  progress.added.results = saved.length;

  const refs = progress.newRefs.toSorted((a, b) => inTextOrder(a.created, b.created));
  await write(db, async (transaction) => {
    let before = 0;
    for (const { created, ...ref } of refs) {
      while (saved[before] && saved[before]!.created < created) before++;
      const last = saved[before - 1];
      if (last) await updateRow(transaction, 'refs', ref, { results_before: last.id });
    }
  });
}
