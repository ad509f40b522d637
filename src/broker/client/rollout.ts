// In which order several agents can go out, one at a time.

import type { Answer } from '../../model/outcome.ts';
import { groupBy } from '../../support/lists.ts';
import type { BrokerClient } from './broker.ts';
import {
  answerOfRow,
  judge,
  type MatrixJudgement,
  type MatrixQuestion,
  type ReceivedMatrixRow,
} from './matrix.ts';

/** The new version of `agent` is not known to work with what is live of `waitsFor`. */
export interface Wait {
  agent: string;
  waitsFor: string;
  row: ReceivedMatrixRow;
}

export interface Rollout {
  /** Whether there is an order in which every step is safe. */
  answer: Answer;
  /** The agents in that order, or null. */
  order: string[] | null;
  /** Without an order: agents that wait for one another in a circle. */
  circle: Wait[];
}

export type DeployJudgement = MatrixJudgement & { rollout?: Rollout };

/** Keeps the given order where it is free. What waits for a circle, or is in one, is left out. */
function ordered(agents: readonly string[], waits: readonly Wait[]): string[] {
  const waitsOf = groupBy(waits, ({ agent }) => agent);
  const done = new Set<string>();
  const isReady = (agent: string): boolean =>
    !done.has(agent) && (waitsOf.get(agent) ?? []).every(({ waitsFor }) => done.has(waitsFor));
  for (let next = agents.find(isReady); next !== undefined; next = agents.find(isReady))
    done.add(next);
  return [...done];
}

/** Each agent that cannot be ordered waits for another such, so following them comes round. */
function circleIn(agents: readonly string[], waits: readonly Wait[]): Wait[] {
  const done = new Set(ordered(agents, waits));
  const stuck = waits.filter(({ waitsFor }) => !done.has(waitsFor));
  const way: Wait[] = [];
  for (let wait = stuck[0]; wait; wait = stuck.find(({ agent }) => agent === wait!.waitsFor)) {
    const { agent, waitsFor } = wait;
    const start = way.findIndex((earlier) => earlier.agent === agent);
    if (start >= 0) return way.slice(start);
    way.push(...stuck.filter((each) => each.agent === agent && each.waitsFor === waitsFor));
  }
  return [];
}

export function rolloutOf(agents: readonly string[], waits: readonly Wait[]): Rollout {
  const order = ordered(agents, waits);
  if (order.length === agents.length) return { answer: 'yes', order, circle: [] };
  const certain = circleIn(
    agents,
    waits.filter(({ row }) => answerOfRow(row) === 'no'),
  );
  if (certain.length > 0) return { answer: 'no', order: null, circle: certain };
  return { answer: 'unknown', order: null, circle: circleIn(agents, waits) };
}

/**
 * Asks about each agent alone, which shows whose old version it cannot meet. Contracts are between
 * two agents, so that is all that an order needs, once the new versions work with one another.
 */
export async function planRollout(
  broker: BrokerClient,
  question: MatrixQuestion,
): Promise<Rollout> {
  const choices = groupBy(question.candidates, ({ pacticipant }) => pacticipant);
  const agents = [...choices.keys()];
  if (agents.length === 1) return rolloutOf(agents, []);
  const waits = [...choices].map(async ([agent, candidates]) => {
    const { matrix } = await judge(broker, { ...question, candidates, reserveSeconds: undefined });
    return matrix.flatMap((row) => {
      const waitsFor = row.consumer.name === agent ? row.provider.name : row.consumer.name;
      const isInTheWay = waitsFor !== agent && choices.has(waitsFor) && !row.ignored;
      return isInTheWay && answerOfRow(row) !== 'yes' ? [{ agent, waitsFor, row }] : [];
    });
  });
  return rolloutOf(agents, (await Promise.all(waits)).flat());
}
