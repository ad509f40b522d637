import type { Route } from '../../model/route.ts';
import type { Kind } from './kind.ts';
import { mayBeCopies, type Turn } from './turn.ts';
import type { Demand } from '../../contracts/conversation-rules.ts';

/** A longer pause says that a conversation was taken up again, and nothing about the usual ones. */
export const MAX_PAUSE_MS = 30 * 60_000;
/** The next wait may be longer than the longest that was seen. */
const WAIT_MARGIN = 2;
const SEVERAL = 0;

/** Messages that were lost. */
export interface Loss {
  /** Absent where the recorder could not tell. */
  route?: Route | undefined;
  start: number;
  end: number;
}

/** Where a recording lacks messages. */
export interface Extent {
  /** The times of its first and last message. Infinite where nothing lies beyond. */
  start: number;
  end: number;
  losses: (Loss & { kind?: Kind | undefined })[];
  /** Some conversations were left out on purpose. */
  isSampled: boolean;
}

/**
 * What the conversations of a recording are like. That tells how near to its start or end one must
 * lie to be cut off. Plain data, which does not depend on the order of learning.
 */
export interface Habits {
  /** The longest pause within a conversation. */
  pause: number;
  /** The longest time between two messages that belong together, by the index of their check. */
  waits: number[];
  /** The routes that occur in the middle of a conversation, each with that conversation or SEVERAL. */
  inMiddle: Map<number, number>;
}

export const noHabits = (): Habits => ({ pause: 0, waits: [], inMiddle: new Map() });

export function learnConversation(habits: Habits, turns: readonly Turn[]): void {
  const first = turns[0] as Turn;
  let previous = first;
  let hasBegun = false;
  for (const turn of turns) {
    const pause = Math.min(turn.time - previous.time, MAX_PAUSE_MS);
    if (pause > habits.pause) habits.pause = pause;
    previous = turn;
    const { routeId } = turn.kind;
    hasBegun ||= turn !== first && !mayBeCopies(first, turn);
    if (!hasBegun) continue;
    const known = habits.inMiddle.get(routeId) ?? turn.conversation;
    habits.inMiddle.set(routeId, known === turn.conversation ? known : SEVERAL);
  }
}

/** Tells whether a message that is missing may lie beyond what was recorded. Without times it may not. */
export class Edges {
  readonly extent: Extent;
  readonly #habits: Habits;
  /** A follower has not seen the long waits yet, so it waits at least this long. */
  patience = 0;

  constructor(extent: Extent, habits: Habits) {
    this.extent = extent;
    this.#habits = habits;
  }

  /** How far apart two messages of this check may lie. */
  reach(check: number): number {
    return Math.max(this.#habits.pause, WAIT_MARGIN * (this.#habits.waits[check] ?? 0));
  }

  /** `first` is the earliest message that was recorded of a conversation. */
  cutsStartOf(first: Turn): boolean {
    const { kind, conversation, call, partner, time } = first;
    if (this.extent.start === -Infinity) return false;
    if (kind.isReply && call !== 0 && !partner) return true;
    if (!(time - this.#habits.pause <= this.extent.start)) return false;
    const looksBack = ({ kind: asked }: Demand): boolean =>
      asked === 'after' || asked === 'grounded';
    const onlyOpens = (this.#habits.inMiddle.get(kind.routeId) ?? conversation) === conversation;
    return kind.isReply || !onlyOpens || kind.demands.some(looksBack);
  }

  /** A recorder lost a message of interest at some moment from `start` to `end`. */
  hasLoss(start: number, end: number, matters: (kind: Kind) => boolean): boolean {
    return this.extent.losses.some(
      (loss) => !(loss.end < start || loss.start > end) && (!loss.kind || matters(loss.kind)),
    );
  }

  /** What is awaited from `start` on may come after the end, or may have been lost. */
  cutsWait(start: number, deadline: number, matters: (kind: Kind) => boolean): boolean {
    return deadline >= this.extent.end || this.hasLoss(start, deadline, matters);
  }
}
