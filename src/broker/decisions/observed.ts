import type { ObservedEvidence, RejectedGroup } from '../../broker-client/extras.ts';
import { isError, type Route } from '../../finding/finding.ts';
import { applyWaivers, type Waiver } from '../../finding/waiver.ts';
import type { StoredSummary } from '../model.ts';

interface Counted {
  window: StoredSummary['window'];
  count: number;
}

/** The most that windows which do not overlap add up to, so that no message counts twice. */
export function countOnce(counts: readonly Counted[]): number {
  const byEnd = counts.toSorted((a, b) => Date.parse(a.window.end) - Date.parse(b.window.end));
  const best = [0];
  for (const [index, { window, count }] of byEnd.entries()) {
    let earlier = index;
    while (earlier > 0 && byEnd[earlier - 1]!.window.end >= window.start) earlier--;
    best.push(Math.max(best[index]!, best[earlier]! + count));
  }
  return best.at(-1)!;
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
    count: countOnce(counts),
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
    messages: countOnce(summaries.map(({ window, messages }) => ({ window, count: messages }))),
    rejected: countOnce(rejected),
    newlyRejected: countOnce(newly),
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
