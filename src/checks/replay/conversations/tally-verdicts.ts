import { applyWaivers } from '../../../model/waiver.ts';
import { noCounts } from '../../conversation/verdict-counter.ts';
import { clauseAt, BUILT_IN, wordingOf } from '../../conversation/verdicts.ts';
import type { ReplayJob } from '../job.ts';
import type { TallyBuilder } from '../tally/tally.ts';
import type { VerdictCollector } from './verdict-collector.ts';
import type { MessageStore } from './message-store.ts';
import { OTHER_ROUTES, PAIRING, routeSideOf } from '../tally/rows.ts';

/** Moves the counted verdicts into the tally. */
export function tallyVerdicts(
  store: MessageStore,
  collector: VerdictCollector,
  builder: TallyBuilder,
  job: ReplayJob,
): void {
  const { clauses, counter } = store;
  for (const entry of counter.take()) {
    const { traits, check, counts, start, end, first } = entry;
    const routeSide = routeSideOf(traits.route, traits.side);
    const { text, isSilent } = clauseAt(clauses, check) ?? {};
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
      [wordingOf(clauses, check)],
      traits.route,
      job.waivers ?? [],
      now,
    )) {
      builder.groups.add({
        routeSide,
        path,
        count: counts.broken,
        first: {
          order: first.order,
          file: store.fileOf(first.order),
          line: first.line,
          time: first.time,
        },
        finding,
        against: 'conversation',
        steps: first.timeline,
        timeline: collector.histograms.get(entry),
      });
    }
  }
  collector.histograms.clear();
}

/** Counts a message on a route for which the store has no room. */
export function tallyUnstored(
  { clauses }: MessageStore,
  builder: TallyBuilder,
  readsRequest: boolean,
): void {
  for (const { text: rule, isSilent } of readsRequest
    ? [{ text: PAIRING, isSilent: false }]
    : clauses)
    builder.rules.add({
      routeSide: OTHER_ROUTES,
      rule,
      isSilent,
      counts: { ...noCounts(), pastLimit: 1 },
    });
}
