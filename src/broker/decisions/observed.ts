import type { ObservedEvidence, RejectedGroup } from '../../broker-client/extras.ts';
import { isError, type Route } from '../../finding/finding.ts';
import { applyWaivers, type Waiver } from '../../finding/waiver.ts';
import type { StoredSummary } from '../model.ts';

interface Counted {
  window: StoredSummary['window'];
  count: number;
}

/** The most that windows which do not overlap add up to, so that no message counts twice. */
export function countAcrossWindows(counts: readonly Counted[]): number {
  const sortedBy = (edge: 'start' | 'end'): Counted[] =>
    counts.toSorted((a, b) => (a.window[edge] < b.window[edge] ? -1 : 1));
  const byEnd = sortedBy('end');
  // For each window, the most that it and windows before it add up to.
  const totals = new Map<Counted, number>();
  let [ended, before, most] = [0, 0, 0];
  for (const counted of sortedBy('start')) {
    while (byEnd[ended]!.window.end < counted.window.start) {
      before = Math.max(before, totals.get(byEnd[ended++]!)!);
    }
    totals.set(counted, before + counted.count);
    most = Math.max(most, before + counted.count);
  }
  return most;
}

type Rejected = Counted & { groups: RejectedGroup[] };

function findingsOf(
  rejected: readonly Rejected[],
  isBlocking: boolean,
): ObservedEvidence['findings'] {
  const byPlace = new Map<string, { group: RejectedGroup; counts: Counted[] }>();
  for (const { window, groups } of rejected) {
    for (const group of groups) {
      const key = JSON.stringify([group.code, group.path]);
      const place = byPlace.get(key) ?? { group, counts: [] };
      place.counts.push({ window, count: group.count });
      byPlace.set(key, place);
    }
  }
  return [...byPlace.values()].map(({ group, counts }) => ({
    code: group.code,
    severity: isBlocking ? 'error' : 'warning',
    path: group.path,
    message: group.message ?? 'is rejected.',
    fix: group.fix ?? 'Accept it, or change its sender first.',
    count: countAcrossWindows(counts),
  }));
}

/**
 * Judges the summaries of one route and one pact content. `rivals` are the other contents that are
 * live: only traffic which one of them accepts can block.
 */
export function judgeTraffic(
  summaries: readonly StoredSummary[],
  rivals: readonly string[],
  route: Route,
  waivers: readonly Waiver[],
  now: Date,
): ObservedEvidence {
  const rejected = summaries.map(({ window, rejected: all }) => ({ window, ...all }));
  const comparisons = summaries.flatMap(({ window, newlyRejected = [] }) =>
    newlyRejected.map((comparison) => ({ window, ...comparison })),
  );
  const newly = comparisons.filter((each) => each.count > 0 && rivals.includes(each.liveContent));
  const counts = {
    messages: countAcrossWindows(
      summaries.map(({ window, messages }) => ({ window, count: messages })),
    ),
    rejected: countAcrossWindows(rejected),
    newlyRejected: countAcrossWindows(newly),
  };

  if (newly.length > 0) {
    const allWaivers = [...waivers, ...summaries.flatMap((summary) => summary.waivers ?? [])];
    const findings = applyWaivers(findingsOf(newly, true), route, allWaivers, now);
    const blocks = findings.some(isError) || newly.some(({ groups }) => groups.length === 0);
    return { status: blocks ? 'failed' : 'waived', ...counts, findings };
  }
  const findings = findingsOf(rejected, false);
  if (counts.rejected === 0) {
    return { status: counts.messages > 0 ? 'clean' : 'none', ...counts, findings };
  }
  // A receiver that went live since may accept what its predecessor rejected.
  const rejectedUntil = rejected
    .filter(({ count }) => count > 0)
    .map(({ window }) => window.end)
    .sort()
    .at(-1)!;
  const isCompared = rivals.every((live) =>
    comparisons.some(
      ({ liveContent, window }) => liveContent === live && window.end >= rejectedUntil,
    ),
  );
  return { status: isCompared ? 'rejected' : 'uncompared', ...counts, findings };
}
