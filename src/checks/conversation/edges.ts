import type { Route } from '../../model/route.ts';
import type { RouteTraits } from './route-traits.ts';
import { mayBeCopies, type Turn } from './turn.ts';
import type { RuleClause } from '../../contracts/conversation-rules.ts';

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
  losses: (Loss & { traits?: RouteTraits | undefined })[];
  /** Some conversations were left out on purpose. */
  isSampled: boolean;
}

/**
 * How long the conversations of a recording pause and wait. A conversation that lies closer than that
 * to the recording's start or end may be cut off. The order of learning does not change these values.
 */
export interface ConversationStats {
  /** The longest pause within a conversation. */
  pause: number;
  /** The longest time between two messages that belong together, by the index of their check. */
  waits: number[];
  /** The routes that occur in the middle of a conversation, each with that conversation or SEVERAL. */
  inMiddle: Map<number, number>;
}

export const emptyStats = (): ConversationStats => ({ pause: 0, waits: [], inMiddle: new Map() });

export function learnConversation(stats: ConversationStats, turns: readonly Turn[]): void {
  const first = turns[0] as Turn;
  let previous = first;
  let hasBegun = false;
  for (const turn of turns) {
    const pause = Math.min(turn.time - previous.time, MAX_PAUSE_MS);
    if (pause > stats.pause) stats.pause = pause;
    previous = turn;
    const { routeId } = turn.traits;
    hasBegun ||= turn !== first && !mayBeCopies(first, turn);
    if (!hasBegun) continue;
    const known = stats.inMiddle.get(routeId) ?? turn.conversation;
    stats.inMiddle.set(routeId, known === turn.conversation ? known : SEVERAL);
  }
}

/** Tells whether a missing message may lie outside the recording, or in a gap. That needs times. */
export class Edges {
  readonly extent: Extent;
  readonly #stats: ConversationStats;
  /** `replay --follow` has not seen the long waits yet, so it waits at least this long for an answer. */
  minWaitMs = 0;

  constructor(extent: Extent, stats: ConversationStats) {
    this.extent = extent;
    this.#stats = stats;
  }

  /** How far apart two messages of this check may lie. */
  reach(check: number): number {
    return Math.max(this.#stats.pause, WAIT_MARGIN * (this.#stats.waits[check] ?? 0));
  }

  /** `first` is the earliest message that was recorded of a conversation. */
  cutsStartOf(first: Turn): boolean {
    const { traits, conversation, call, partner, time } = first;
    if (this.extent.start === -Infinity) return false;
    if (traits.isReply && call !== 0 && !partner) return true;
    if (!(time - this.#stats.pause <= this.extent.start)) return false;
    const looksBack = ({ keyword }: RuleClause): boolean =>
      keyword === 'after' || keyword === 'grounded';
    const onlyOpens = (this.#stats.inMiddle.get(traits.routeId) ?? conversation) === conversation;
    return traits.isReply || !onlyOpens || traits.clauses.some(looksBack);
  }

  /** A recorder lost a message of interest at some moment from `start` to `end`. */
  hasLoss(start: number, end: number, matters: (traits: RouteTraits) => boolean): boolean {
    return this.extent.losses.some(
      (loss) => !(loss.end < start || loss.start > end) && (!loss.traits || matters(loss.traits)),
    );
  }

  /** What is awaited from `start` on may come after the end, or may have been lost. */
  cutsWait(start: number, deadline: number, matters: (traits: RouteTraits) => boolean): boolean {
    return deadline >= this.extent.end || this.hasLoss(start, deadline, matters);
  }
}
