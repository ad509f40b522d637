import type { StreamState } from '@nats-io/jetstream';
import { TallyBuilder, type Tally } from '../tally/tally.ts';
import { type Checked, type Range, rangeFrom } from './ranges.ts';

/** What is fixed at the start of a replay, so that all its workers judge alike. */
export interface Plan {
  first: number;
  /** Absent when the stream is followed. */
  last?: number | undefined;
  now: number;
  since?: number | undefined;
  until?: number | undefined;
}

export interface Assignment extends Range {
  /** Hands in the result. False if another worker's came first, so that this one does not count. */
  finish(checked: Checked): Promise<boolean>;
  /** Gives it up, to be handed out again. */
  abandon(): void;
}

/** Cuts a stream into ranges, hands them out, and keeps one result for each. */
export interface Schedule {
  plan: Plan;
  /** `waiting`: other workers are busy with the rest. `done`: all up to the end has its result. */
  next(state: StreamState): Promise<Assignment | 'waiting' | 'done'>;
  /** How many of the stream's messages have not been handed out. */
  backlog(state: StreamState): number;
  /** The sum of all results. */
  total(): Promise<Tally>;
}

/** The schedule of a worker that is alone. It writes nothing to NATS. */
export function soloSchedule(plan: Plan): Schedule {
  const builder = new TallyBuilder();
  let first = plan.first;
  async function finish({ last, tally }: Checked): Promise<boolean> {
    builder.add(structuredClone(tally));
    first = last + 1;
    return true;
  }
  return {
    plan,
    async next(state) {
      const range = rangeFrom(first, plan.last ?? Infinity, state);
      return range ? { ...range, finish, abandon() {} } : 'done';
    },
    backlog: (state) => Math.max(0, (plan.last ?? state.last_seq) - first + 1),
    total: async () => builder.toTally(),
  };
}
