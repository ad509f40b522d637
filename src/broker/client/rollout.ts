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

interface Precedence {
  agent: string;
  waitsFor: string;
}

/** The new version of `agent` is not known to work with what is live of `waitsFor`. */
export interface Wait extends Precedence {
  row: ReceivedMatrixRow;
}

/** If `agent` goes first, the broker warns of a type that its receiver does not expect. */
interface Preference extends Precedence {
  warning: string;
}

export interface Rollout {
  /** Whether there is an order in which every step is safe. */
  answer: Answer;
  /** The agents in that order, or null. */
  order: string[] | null;
  /** Without an order: agents that wait for one another in a circle. */
  circle: Wait[];
  /** What the broker warns of between the steps of the order. */
  warnings?: string[];
}

export type DeployJudgement = MatrixJudgement & { rollout?: Rollout };

/** Keeps the given order where it is free. What waits for a circle, or is in one, is left out. */
function ordered(agents: readonly string[], waits: readonly Precedence[]): string[] {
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

export function rolloutOf(
  agents: readonly string[],
  waits: readonly Wait[],
  preferences: readonly Preference[] = [],
): Rollout {
  const canOrder = (all: readonly Precedence[]): boolean =>
    ordered(agents, all).length === agents.length;
  if (canOrder(waits)) {
    const kept: Precedence[] = [...waits];
    const warnings: string[] = [];
    for (const preference of preferences) {
      if (canOrder([...kept, preference])) kept.push(preference);
      else warnings.push(preference.warning);
    }
    const order = ordered(agents, kept);
    return { answer: 'yes', order, circle: [], ...(warnings.length > 0 && { warnings }) };
  }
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
  const answers = await Promise.all(
    [...choices.values()].map((candidates) =>
      judge(broker, { ...question, candidates, reserveSeconds: undefined }),
    ),
  );
  const waits: Wait[] = [];
  const preferences: Preference[] = [];
  for (const [index, { matrix, notices = [] }] of answers.entries()) {
    const agent = agents[index]!;
    const otherOf = (...ends: string[]): string | undefined =>
      ends.find((name) => name !== agent && choices.has(name));
    for (const row of matrix) {
      const waitsFor = otherOf(row.consumer.name, row.provider.name);
      if (waitsFor && !row.ignored && answerOfRow(row) !== 'yes')
        waits.push({ agent, waitsFor, row });
    }
    for (const { unexpected, text: warning } of notices) {
      const waitsFor = unexpected && otherOf(unexpected.from, unexpected.to);
      if (waitsFor) preferences.push({ agent, waitsFor, warning });
    }
  }
  return rolloutOf(agents, waits, preferences);
}
