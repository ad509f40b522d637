import type { ObservedEvidence, RejectedGroup } from '../../broker-client/extras.ts';
import { isError } from '../../finding/finding.ts';
import type { StoredSummary } from '../model.ts';
import type { Waive } from './tested.ts';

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

/** The summaries of one route, with each pact named by a hash of what it accepts there. */
export interface RouteTraffic {
  summaries: readonly StoredSummary[];
  /** The receiver that is judged. */
  own: string;
  /** The live ones that differ from it, if it is the one to be deployed. Only these can block it. */
  rivals: readonly string[];
}

export const countMessages = (summaries: readonly StoredSummary[]): number =>
  countAcrossWindows(summaries.map(({ window, messages }) => ({ window, count: messages })));

const lastEnd = (all: readonly Pick<Counted, 'window'>[]): string =>
  all.reduce((last, { window }) => (window.end > last ? window.end : last), '');

function judgeSummaries(
  summaries: readonly StoredSummary[],
  rivals: readonly string[],
  waive: Waive,
): ObservedEvidence {
  const rejected = summaries.map(({ window, rejected: all }) => ({ window, ...all }));
  const comparisons = summaries.flatMap(({ window, newlyRejected = [] }) =>
    newlyRejected.map((comparison) => ({ window, ...comparison })),
  );
  const newly = comparisons.filter((each) => each.count > 0 && rivals.includes(each.liveContent));
  const counts = {
    messages: countMessages(summaries),
    rejected: countAcrossWindows(rejected),
    newlyRejected: countAcrossWindows(newly),
  };

  // A receiver that went live since may accept what its predecessor rejected.
  const rejectedUntil = lastEnd(rejected.filter(({ count }) => count > 0));
  const isCompared = rivals.every((live) =>
    comparisons.some(
      ({ liveContent, window }) => liveContent === live && window.end >= rejectedUntil,
    ),
  );
  const blocks = (all: readonly Rejected[]): boolean =>
    waive(findingsOf(all, true)).some(isError) ||
    all.some(({ count, groups }) => count > 0 && groups.length === 0);
  const evidence = (status: ObservedEvidence['status']): ObservedEvidence => ({
    status,
    ...counts,
    findings: newly.length > 0 ? waive(findingsOf(newly, true)) : findingsOf(rejected, false),
  });

  if (blocks(newly)) return evidence('failed');
  if (!isCompared && blocks(rejected)) return evidence('uncompared');
  if (newly.length > 0) return evidence('waived');
  return evidence(counts.rejected > 0 ? 'rejected' : counts.messages > 0 ? 'clean' : 'none');
}

/** A receiver may mend its own code and keep its pact. The same traffic, replayed again, shows that. */
function isReplayedAgain(earlier: StoredSummary, all: readonly StoredSummary[]): boolean {
  return (
    !!earlier.isValidated &&
    all.some(
      ({ isValidated, published = '', window, messages }) =>
        isValidated &&
        published > (earlier.published ?? '') &&
        window.start <= earlier.window.start &&
        window.end >= earlier.window.end &&
        messages >= earlier.messages,
    )
  );
}

/** The old summaries that no newer traffic has followed. */
function lastOfOld(summaries: readonly StoredSummary[]): StoredSummary[] {
  const lastStart = summaries.reduce(
    (last, { window }) => (window.start > last ? window.start : last),
    '',
  );
  const isFollowed = summaries.some(({ isOld }) => !isOld);
  return isFollowed ? [] : summaries.filter(({ window }) => window.end >= lastStart);
}

const asWarnings = ({ findings }: ObservedEvidence): ObservedEvidence['findings'] =>
  findings.map((finding) => ({ ...finding, severity: 'warning' }));

/** Why a receiver that differs from the live one may reject traffic that it was not tried on. */
function unreplayed(
  { summaries, own, rivals }: RouteTraffic,
  isProved: boolean,
  waive: Waive,
): ObservedEvidence | undefined {
  const mine = summaries.filter(({ content }) => content === own);
  const until = lastEnd(mine);
  const others = summaries.filter(({ content, window }) => content !== own && window.end > until);
  const base = { status: 'unreplayed', rejected: 0, newlyRejected: 0 } as const;
  // Another change to the live pact failed, and this one may have the same fault.
  const changes = others.filter(({ content }) => !rivals.includes(content));
  const failure = judgeSummaries(changes, rivals, waive);
  if (mine.length === 0 && failure.status === 'failed') {
    return { ...base, messages: failure.messages, findings: asWarnings(failure) };
  }
  // A proof speaks for the traffic as long as the traffic met the sender's schema.
  const recent = others.filter(({ isOld }) => !isOld);
  const isSpokenFor = isProved && !recent.some(({ offSchema }) => offSchema);
  if (recent.length === 0 || isSpokenFor || mine.some(({ isOld }) => !isOld)) return undefined;
  const messages = countMessages(recent);
  const findings = waive<ObservedEvidence['findings'][0]>([
    {
      code: 'not-replayed',
      severity: 'warning',
      path: '',
      message: 'is expected differently than in the live version, and not tried on the traffic.',
      fix: 'Replay the traffic against this pact, and publish the result.',
      count: messages,
    },
  ]);
  return { ...base, messages, findings, ...(findings[0]!.waived && { status: 'waived' }) };
}

/** Only newer traffic or a waiver lifts a failure. With age it becomes unknown. */
export function judgeTraffic(
  traffic: RouteTraffic,
  isProved: boolean,
  waive: Waive,
): ObservedEvidence {
  const { own, rivals } = traffic;
  const all = traffic.summaries.filter(({ content }) => content === own);
  const mine = all.filter((each) => each.rejected.count === 0 || !isReplayedAgain(each, all));
  const recent = judgeSummaries(
    mine.filter(({ isOld }) => !isOld),
    rivals,
    waive,
  );
  if (rivals.length === 0 || recent.status !== 'none') return recent;
  const old = judgeSummaries(lastOfOld(mine), rivals, waive);
  if (old.status === 'failed') return { ...old, status: 'stale', findings: asWarnings(old) };
  return old.status === 'uncompared' ? old : (unreplayed(traffic, isProved, waive) ?? recent);
}
