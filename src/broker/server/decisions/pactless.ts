// Routes that no pact covers: those known from two published schemas, or only from traffic.

import type { RouteEvidence, RowEvidence, ObservedFinding } from '../../protocol/extras.ts';
import { groupBy } from '../../../support/lists.ts';
import type { Pairing, StoredSummary, Version } from '../model.ts';
import { publishCommand } from './commands.ts';
import { nameOf, stillProving, unknown, type Decision } from './judge-row.ts';
import { countMessages } from './observed.ts';
import { type DirectionOutcome, judgeProof } from './proved.ts';
import { waiveOn, waiversOfReaders } from './route-evidence.ts';
import type { JudgedRow } from './verdict.ts';
import type { Route } from '../../../model/route.ts';
import { worstFirst } from '../../../model/outcome.ts';

export function withRoute(
  decision: Decision,
  route: Route,
  evidence: Partial<RouteEvidence>,
): RowEvidence {
  const only: RouteEvidence = {
    ...route,
    description: route.type,
    states: [],
    answer: decision.answer,
    tested: { status: 'none', samples: 0, failed: 0, findings: [] },
    proved: { status: 'none', findings: [] },
    observed: { status: 'none', messages: 0, rejected: 0, newlyRejected: 0, findings: [] },
    ...evidence,
  };
  return { ...decision, routes: [only] };
}

/** What a sender says that it sends, against what its receiver says that it accepts. */
export function judgeSchemaRoute(
  pairing: Pairing & { provider: Version },
  route: Route,
  proof: readonly DirectionOutcome[] | undefined,
  now: Date,
): RowEvidence {
  const [receiver, sender] = [nameOf(pairing.consumer), nameOf(pairing.provider)];
  if (!proof) return withRoute(stillProving(`${receiver} and ${sender}`), route, {});
  const proved = judgeProof(proof, waiversOfReaders(pairing), now);
  const { type } = route;
  if (proved.status === 'failed') {
    const reason = `The published schemas of ${sender} allow a ${type} that ${receiver} does not accept.`;
    return withRoute({ answer: 'no', reason }, route, { proved });
  }
  if (proved.status === 'proved' || proved.status === 'waived') {
    const reason = `The published schemas of ${receiver} and ${sender} agree.`;
    return withRoute({ answer: 'yes', basis: 'proof', reason }, route, { proved });
  }
  const reason = `${receiver} has no pact for ${type} from ${sender}, and their published schemas do not settle it. Record a pact, or waive what is unproved.`;
  return withRoute(unknown(reason, publishCommand(pairing.consumer)), route, { proved });
}

/** A sender whose schemas are missing may still send what its forerunner did, in any shape. */
export function judgeUnpublished(
  { consumer, provider }: Pairing & { provider: Version },
  route: Route,
  forerunner: Version,
): RowEvidence {
  const reason = `${nameOf(provider)} has published no schema for what it sends, and ${nameOf(forerunner)} sends ${route.type} to ${nameOf(consumer)}. If it sends nothing any more, ${consumer.pacticipant} must give the type up first.`;
  return withRoute(unknown(reason, publishCommand(provider)), route, {});
}

/** Traffic of a type for which the receiver has no contract. A waiver is how it gives the type up. */
export function judgeUnexpectedType(
  consumer: Version,
  route: Route,
  summaries: readonly StoredSummary[],
  now: Date,
): RowEvidence {
  const [receiver, messages] = [nameOf(consumer), countMessages(summaries)];
  const occurs = messages > 0 ? 'is in the traffic' : 'may be among the lost messages';
  const waive = waiveOn(route, waiversOfReaders({ consumer, providerName: route.from }), now);
  const findings = waive<ObservedFinding>([
    {
      code: 'unexpected-type',
      severity: 'warning',
      path: '',
      message: `${occurs}, and ${receiver} has published no contract for it.`,
      fix: 'Publish the pact that expects it or, to give the type up, a waiver of unexpected-type.',
      count: messages,
    },
  ]);
  const isGivenUp = findings[0]!.waived !== undefined;
  const status = isGivenUp ? 'given-up' : 'unexpected';
  const observed = { status, messages, rejected: 0, newlyRejected: 0, findings } as const;
  const about = `${route.type} from ${route.from}`;
  const decision = isGivenUp
    ? ({ answer: 'yes', reason: `${receiver} has given up ${about}.` } as const)
    : unknown(`${receiver} does not expect ${about}, which ${occurs}.`, publishCommand(consumer));
  return withRoute(decision, route, { observed });
}

/** One row for each pair of versions. Its worst answer stands, and the first on a tie. */
export function joinRows(rows: readonly JudgedRow[]): JudgedRow[] {
  const byPairing = groupBy(rows, ({ consumer, providerName, provider }) =>
    JSON.stringify([consumer.id, providerName, provider?.id]),
  );
  return [...byPairing.values()].map((same) => {
    if (same.length === 1) return same[0]!;
    const all = same.map(({ evidence }) => evidence);
    const [worst] = all.toSorted((a, b) => worstFirst(a.answer, b.answer));
    const evidence = { ...worst!, routes: all.flatMap(({ routes }) => routes) };
    return { ...same[0]!, evidence, isProving: same.some(({ isProving }) => isProving) };
  });
}
