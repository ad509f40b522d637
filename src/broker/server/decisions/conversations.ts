// A version's conversation rules, against what replay has seen of them.

import type {
  ObservedEvidence,
  RowEvidence,
  ObservedFinding,
  ReplaySummary,
} from '../../protocol/extras.ts';
import {
  breachOf,
  type RuleClause,
  clausesOf,
  isJudgedBy,
} from '../../../contracts/conversation-rules.ts';
import { isError } from '../../../model/finding.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import type { StoredSummary, Version } from '../model.ts';
import { replayCommand } from './commands.ts';
import { nameOf, unknown, type Decision } from './judge-row.ts';
import {
  countAcrossWindows,
  countMessages,
  isComplete,
  lastOfOld,
  PARTLY_REPLAYED,
  tellsOfTraffic,
} from './observed.ts';
import { withRoute } from './pactless.ts';
import { waiveOn } from './route-evidence.ts';

/** A candidate, and what its environment holds of its agent. */
export interface RuledVersion {
  version: Version;
  environment: string;
  live: readonly Version[];
  summaries: readonly StoredSummary[];
}

/** How many messages a rule has judged, and found broken. No message counts twice. */
export function ruleTotals(
  summaries: readonly ReplaySummary[],
  rule: string,
): Record<'messages' | 'broken', number> {
  const total = (key: 'messages' | 'broken'): number =>
    countAcrossWindows(
      summaries.map(({ window, conversations }) => ({
        window,
        count: conversations?.find((each) => each.rule === rule)?.[key] ?? 0,
      })),
    );
  return { messages: total('messages'), broken: total('broken') };
}

function judgeClause(
  { version, environment, live }: RuledVersion,
  clause: RuleClause,
  route: Route,
  summaries: readonly StoredSummary[],
  now: Date,
): RowEvidence | undefined {
  const { text } = clause;
  const judged = summaries.filter((each) => ruleTotals([each], text).messages > 0);
  const recent = judged.filter(({ isOld }) => !isOld);
  const waive = waiveOn(route, version.waivers, now);
  const { messages, broken: rejected } = ruleTotals([...recent, ...lastOfOld(judged, waive)], text);
  // As with a pact, traffic blocks only a version that asks more of others than the live one does.
  // What an agent sent itself came from another version, unless it is the answer that is missing.
  const asksOthers = route.to === version.pacticipant || clause.keyword === 'then';
  const isLive = live.some(({ conversations = [] }) =>
    clausesOf(conversations).some((each) => each.text === text),
  );
  const isNew = asksOthers && !isLive;
  const about = `the conversation rule ${text} of ${nameOf(version)}`;
  function evidence(
    decision: Decision,
    observed: Partial<ObservedEvidence> & Pick<ObservedEvidence, 'status'>,
  ): RowEvidence {
    return withRoute(decision, route, {
      conversationRule: text,
      observed: {
        messages,
        rejected,
        newlyRejected: isNew ? rejected : 0,
        findings: [],
        ...observed,
      },
    });
  }

  if (rejected > 0) {
    const isBlocking = isNew && ruleTotals(recent, text).broken > 0;
    const findings = waive<ObservedFinding>([
      { ...breachOf(clause), severity: isBlocking ? 'error' : 'warning', count: rejected },
    ]);
    const reason = `The traffic in ${environment} breaks ${about}.`;
    if (findings.some(isError))
      return evidence({ answer: 'no', reason }, { status: 'failed', findings });
    if (findings[0]?.waived || !isNew)
      return evidence(
        { answer: 'yes', reason },
        { status: isNew ? 'waived' : 'rejected', findings },
      );
    return evidence(unknown(reason, replayCommand(environment)), { status: 'stale', findings });
  }
  if (recent.some((each) => isComplete(each, waive)))
    return evidence(
      { answer: 'yes', reason: `The traffic in ${environment} meets ${about}.` },
      { status: 'clean' },
    );
  const traffic = summaries.filter((each) => !each.isOld && tellsOfTraffic(each, waive));
  if (!isNew || traffic.length === 0) return undefined;
  const unjudged = countMessages(traffic);
  const findings = waive<ObservedFinding>([
    {
      code: 'not-replayed',
      severity: 'warning',
      path: '',
      message: `has a new conversation rule, ${text}, that has judged none of the traffic.`,
      fix: 'Replay the traffic with this rule, and publish the result.',
      ...((recent.length > 0 || unjudged === 0) && PARTLY_REPLAYED),
      count: unjudged,
    },
  ]);
  const reason = `The traffic in ${environment} has not been held against ${about}.`;
  return findings[0]?.waived
    ? evidence({ answer: 'yes', reason }, { status: 'waived', messages: unjudged, findings })
    : evidence(unknown(reason, replayCommand(environment)), {
        status: 'unreplayed',
        messages: unjudged,
        findings,
      });
}

/** For each rule, on each route that has traffic for it. */
export function judgeConversations(ruled: RuledVersion, now: Date): RowEvidence[] {
  const clauses = clausesOf(ruled.version.conversations ?? []);
  return [...groupBy(ruled.summaries, routeKey).values()].flatMap((summaries) => {
    const { from, to, type } = summaries[0]!;
    const route = { from, to, type };
    return clauses
      .filter((clause) => isJudgedBy(clause, route))
      .flatMap((clause) => judgeClause(ruled, clause, route, summaries, now) ?? []);
  });
}
