import { applyWaivers } from '../../../model/waiver.ts';
import { noCounts } from '../../conversation/ledger.ts';
import { demandAt, BUILT_IN, wordingOf } from '../../conversation/verdicts.ts';
import type { ReplayJob } from '../job.ts';
import type { TallyBuilder } from '../tally/tally.ts';
import type { Clerk } from './clerk.ts';
import type { Notebook } from './notebook.ts';
import { OTHER_ROUTES, PAIRING, routeSideOf } from '../tally/rows.ts';

/** Moves what the ledger holds into the tally. */
export function enterLedger(
  notebook: Notebook,
  clerk: Clerk,
  builder: TallyBuilder,
  job: ReplayJob,
): void {
  const { demands, ledger } = notebook;
  for (const entry of ledger.take()) {
    const { kind, check, counts, start, end, first } = entry;
    const routeSide = routeSideOf(kind.route, kind.side);
    const { text, isSilent } = demandAt(demands, check) ?? {};
    const rule = check === BUILT_IN.paired ? PAIRING : text;
    if (rule !== undefined)
      builder.rules.add({
        routeSide,
        rule,
        isSilent,
        counts,
        window: start <= end ? { start, end } : undefined,
      });
    if (!first || isSilent) continue;
    const now = new Date(job.now ?? Date.now());
    for (const { path, ...finding } of applyWaivers(
      [wordingOf(demands, check)],
      kind.route,
      job.waivers ?? [],
      now,
    )) {
      builder.groups.add({
        routeSide,
        path,
        count: counts.broken,
        first: {
          order: first.order,
          file: notebook.fileOf(first.order),
          line: first.line,
          time: first.time,
        },
        finding,
        against: 'conversation',
        steps: first.timeline,
        timeline: clerk.histograms.get(entry),
      });
    }
  }
  clerk.histograms.clear();
}

/** Counts a message on a route for which the notebook has no room. */
export function enterUnnoted(
  { demands }: Notebook,
  builder: TallyBuilder,
  readsRequest: boolean,
): void {
  for (const { text: rule, isSilent } of readsRequest
    ? [{ text: PAIRING, isSilent: false }]
    : demands)
    builder.rules.add({
      routeSide: OTHER_ROUTES,
      rule,
      isSilent,
      counts: { ...noCounts(), pastLimit: 1 },
    });
}
