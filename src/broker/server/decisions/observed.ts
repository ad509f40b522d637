// What replayed traffic says of a receiver on one route. Traffic blocks only a change for the worse:
// messages that a live pact (a rival) accepts and the candidate's rejects. In order:
//
// 1. Recent summaries by the candidate's pact give `failed`, or `uncompared` if no rival was asked.
// 2. A failure in old summaries is `stale`, until newer traffic has been replayed whole.
// 3. Traffic that only other pacts have judged is `unreplayed`, unless a proof speaks for it.

import type {
  ObservedEvidence,
  RejectedGroup,
  Rejections,
  ReplaySummary,
  ObservedFinding,
} from '../../protocol/extras.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { sum } from '../../../support/lists.ts';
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

function findingsOf(rejected: readonly Rejected[], isBlocking: boolean): ObservedFinding[] {
  const byPlace = new Map<string, { group: RejectedGroup; counts: Counted[]; since: string }>();
  for (const { window, groups } of rejected) {
    for (const group of groups) {
      const key = JSON.stringify([group.code, group.path, group.rule]);
      const since = group.firstSeen ?? window.start;
      const place = byPlace.get(key) ?? { group, counts: [], since };
      if (since < place.since) place.since = since;
      place.counts.push({ window, count: group.count });
      byPlace.set(key, place);
    }
  }
  return [...byPlace.values()].map(({ group, counts, since }) => ({
    code: group.code,
    severity: isBlocking ? 'error' : 'warning',
    path: group.path,
    ...(group.rule !== undefined && { rule: group.rule }),
    message: group.message ?? 'is rejected.',
    fix: group.fix ?? 'Accept it, or change its sender first.',
    count: countAcrossWindows(counts),
    firstSeen: since,
    lastSeen: lastEnd(counts),
  }));
}

/** The summaries of one route, with each pact named by a hash of what it accepts there. */
export interface RouteTraffic {
  summaries: readonly StoredSummary[];
  /** The receiver that is judged. */
  own: string;
  /** The live ones that differ from it, if it is the one to be deployed. Only these can block it. */
  rivals: readonly string[];
  /** The number of its version. */
  version: string;
  /** Whether it is to replace another version that accepts the same by its schema. */
  sharesLivePact: boolean;
}

export const countMessages = (summaries: readonly ReplaySummary[]): number =>
  countAcrossWindows(summaries.map(({ window, messages }) => ({ window, count: messages })));

const lastEnd = (all: readonly Pick<Counted, 'window'>[]): string =>
  all.reduce((last, { window }) => (window.end > last ? window.end : last), '');

/** Only a replay that left nothing unchecked speaks for the traffic, unless its gaps are waived. */
export function isComplete({ unchecked }: ReplaySummary, waive: Waive): boolean {
  if (unchecked !== 'gap') return unchecked === undefined;
  const gap: Finding = {
    code: 'recording-gap',
    severity: 'warning',
    path: '',
    message: '',
    fix: '',
  };
  return waive([gap]).some(({ waived }) => waived);
}

/** A summary without a message tells only of a loss. Once that is waived, it tells nothing. */
export const tellsOfTraffic = (summary: ReplaySummary, waive: Waive): boolean =>
  summary.messages > 0 || !isComplete(summary, waive);

/** The wording of `not-replayed` where the replays are not complete. */
export const PARTLY_REPLAYED = {
  message:
    'was replayed only in part: a recorder lost messages, or lines or files could not be read.',
  fix: 'Publish a replay that has neither, such as one of later traffic with --since. If the route has none, waive this.',
};

export function judgeSummaries(
  summaries: readonly ReplaySummary[],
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
  const isCompared = rivals.every((live) => {
    const compares = ({ newlyRejected = [] }: ReplaySummary): boolean =>
      newlyRejected.some(({ liveContent }) => liveContent === live);
    const until = lastEnd(summaries.filter((each) => compares(each) && isComplete(each, waive)));
    return summaries.every(
      (each) => each.rejected.count === 0 || compares(each) || each.window.end <= until,
    );
  });
  const blocks = (all: readonly Rejected[]): boolean =>
    waive(findingsOf(all, true)).some(isError) ||
    all.some(({ count, groups }) => count > 0 && groups.length === 0);
  const evidence = (status: ObservedEvidence['status']): ObservedEvidence => ({
    status,
    ...counts,
    findings: waive(newly.length > 0 ? findingsOf(newly, true) : findingsOf(rejected, false)),
  });

  if (blocks(newly)) return evidence('failed');
  if (!isCompared && blocks(rejected)) return evidence('uncompared');
  if (newly.length > 0) return evidence('waived');
  return evidence(counts.rejected > 0 ? 'rejected' : counts.messages > 0 ? 'clean' : 'none');
}

/** The old summaries that no complete replay of newer traffic has followed. */
export function lastOfOld(summaries: readonly StoredSummary[], waive: Waive): StoredSummary[] {
  const complete = summaries.filter((each) => isComplete(each, waive));
  const lastStart = complete.reduce(
    (last, { window }) => (window.start > last ? window.start : last),
    '',
  );
  const isFollowed = complete.some(({ isOld }) => !isOld);
  return isFollowed
    ? []
    : summaries.filter(({ window, isOld }) => isOld && window.end >= lastStart);
}

const asWarnings = ({ findings }: ObservedEvidence): ObservedFinding[] =>
  findings.map((finding) => ({ ...finding, severity: 'warning' }));

/** What else is known of the receiver on this route. */
export interface ReceiverFacts {
  /** Whether it accepts all that the live sender's schema allows. */
  isProved: boolean;
  /** Whether it has code of its own that must judge. */
  needsValidator: boolean;
  waive: Waive;
}

/** Why a receiver that is not live may reject traffic that it was not tried on. */
function unreplayed(
  { summaries, own, rivals, version }: RouteTraffic,
  { isProved, needsValidator, waive }: ReceiverFacts,
): ObservedEvidence | undefined {
  const isOwn = ({ content, receiverVersion }: StoredSummary): boolean =>
    content === own && (!needsValidator || receiverVersion === version);
  const mine = summaries.filter((each) => isOwn(each) && isComplete(each, waive));
  const until = lastEnd(mine);
  const others = summaries.filter(({ window }) => window.end > until);
  const base = { status: 'unreplayed', rejected: 0, newlyRejected: 0 } as const;
  // Another change to the live pact failed, and this one may have the same fault.
  const changes = others.filter((each) => !isOwn(each) && !rivals.includes(each.content));
  const failure = judgeSummaries(changes, rivals, waive);
  if (mine.length === 0 && failure.status === 'failed') {
    return { ...base, messages: failure.messages, findings: asWarnings(failure) };
  }
  // A proof speaks only for traffic that was seen to meet the sender's schema.
  const recent = others.filter(({ isOld }) => !isOld);
  const seen = recent.filter(({ messages }) => messages > 0);
  const isSpokenFor = isProved && seen.length > 0 && seen.every(({ offSchema }) => offSchema === 0);
  if (recent.length === 0 || isSpokenFor || mine.some(({ isOld }) => !isOld)) return undefined;
  const messages = countMessages(recent);
  const findings = waive<ObservedFinding>([
    {
      code: 'not-replayed',
      severity: 'warning',
      path: '',
      message: 'is expected differently than in the live version, and not tried on the traffic.',
      fix: 'Replay the traffic against this version, and publish the result.',
      ...(recent.some(isOwn) && PARTLY_REPLAYED),
      count: messages,
    },
  ]);
  return { ...base, messages, findings, ...(findings[0]!.waived && { status: 'waived' }) };
}

/** What only a receiver's own validator finds. A version can change that code and keep its pact. */
const VALIDATOR_CODES = new Set(['refinement', 'validator-threw', 'upgrade-failed']);

const isByValidator = ({ code }: RejectedGroup): boolean => VALIDATOR_CODES.has(code);

function narrowed<Some extends Rejections>(
  all: Some,
  keep: (group: RejectedGroup) => boolean,
): Some {
  const groups = all.groups.filter(keep);
  if (groups.length === all.groups.length) return all;
  return {
    ...all,
    groups,
    count: Math.min(
      all.count,
      sum(groups, ({ count }) => count),
    ),
  };
}

/** A summary without what the code of another version rejected. */
function seenBy(version: string, summary: StoredSummary): StoredSummary {
  if (!summary.isValidated || summary.receiverVersion === version) return summary;
  const bySchema = (group: RejectedGroup): boolean => !isByValidator(group);
  return {
    ...summary,
    rejected: narrowed(summary.rejected, bySchema),
    newlyRejected: summary.newlyRejected?.map((each) => narrowed(each, bySchema)),
  };
}

/** Beside a live version with the same pact, there is no telling whether its code rejects this too. */
function rejectedByOwnCode(
  mine: readonly StoredSummary[],
  waive: Waive,
): ObservedEvidence | undefined {
  const byCode = mine
    .filter(({ rejected }) => rejected.groups.some(isByValidator))
    .map((each) => ({ ...each, rejected: narrowed(each.rejected, isByValidator) }));
  const evidence = judgeSummaries(byCode, ['the live code'], waive);
  return evidence.status === 'uncompared' ? { ...evidence, status: 'unexplained' } : undefined;
}

/** Only newer traffic or a waiver lifts a failure. With age it becomes unknown. */
export function judgeTraffic(traffic: RouteTraffic, standing: ReceiverFacts): ObservedEvidence {
  const { own, rivals, version, sharesLivePact } = traffic;
  const { waive } = standing;
  const summaries = traffic.summaries.filter((each) => tellsOfTraffic(each, waive));
  const mine = summaries
    .filter(({ content }) => content === own)
    .map((each) => seenBy(version, each));
  const [recent, old] = [mine.filter(({ isOld }) => !isOld), lastOfOld(mine, waive)];
  const evidence = judgeSummaries(recent, rivals, waive);
  if (evidence.status === 'failed' || evidence.status === 'uncompared') return evidence;
  const unexplained = sharesLivePact ? rejectedByOwnCode([...recent, ...old], waive) : undefined;
  if (unexplained || rivals.length === 0) return unexplained ?? evidence;
  const earlier = judgeSummaries(old, rivals, waive);
  if (earlier.status === 'failed')
    return { ...earlier, status: 'stale', findings: asWarnings(earlier) };
  return earlier.status === 'uncompared'
    ? earlier
    : (unreplayed({ ...traffic, summaries }, standing) ?? evidence);
}
