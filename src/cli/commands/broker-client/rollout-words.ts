import { answerOfRow, type MatrixQuestion } from '../../../broker/client/matrix.ts';
import type { Rollout, Wait } from '../../../broker/client/rollout.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import { formatRoute } from '../../../model/format.ts';
import { describeRow, nameOf } from './judgement.ts';

/** What would let the agent go first. It is always the reader of a message that has to widen. */
function remediesFor({ row }: Wait): string[] {
  if (answerOfRow(row) === 'unknown') return describeRow(row).advice;
  const [consumer, provider] = [row.consumer.name, row.provider.name];
  const routes = (row.agentPact?.routes ?? []).filter(({ answer }) => answer === 'no');
  if (routes.length === 0)
    return [`The pact of ${consumer} has to accept both versions of ${provider} first.`];
  return routes.map(
    (route) =>
      `On ${formatRoute(route)}, the contract of ${route.to} has to accept what both versions of ${route.from} send first.`,
  );
}

export function describeRollout({ candidates }: MatrixQuestion, rollout: Rollout): string[] {
  const { answer, order, circle, warnings = [] } = rollout;
  const named = (agent: string): string =>
    shortCommits(
      candidates
        .filter(({ pacticipant }) => pacticipant === agent)
        .map(nameOf)
        .join(' and '),
    );
  if (order)
    return [
      `Safe order: ${order.map(named).join(', then ')}.`,
      ...warnings.map((warning) => `  Between the steps, ${shortCommits(warning)}`),
    ];
  if (circle.length === 0) return ['No order is safe until the answer is yes.'];
  // Without an old version there is nothing that a contract could accept first.
  if (circle.every(({ row }) => !row.provider.version)) {
    const agents = circle.map(({ agent }) => agent);
    return [
      `No order is known to be safe: ${agents.join(' and ')} need one another, and none of them is live yet.`,
      '  This first time, ask without --order, deploy them together, and record that.',
    ];
  }
  return [
    answer === 'no'
      ? 'There is no safe order: whichever goes first, messages break until the other follows.'
      : 'No order is known to be safe.',
    ...circle.map(
      ({ agent, waitsFor, row }) =>
        `  ${named(agent)} cannot go before ${waitsFor}. ${describeRow(row).reason}`,
    ),
    ...new Set(circle.flatMap(remediesFor).map((remedy) => `  ${remedy}`)),
  ];
}
