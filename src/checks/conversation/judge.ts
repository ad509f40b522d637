import { append } from '../../support/lists.ts';
import { isCall, judgeRepeats, mayRepeat, originalOf, pairCalls } from './calls.ts';
import type { Edges } from './edges.ts';
import { Grounding } from './grounding.ts';
import { judgeHandoffs } from './handoffs.ts';
import { counter, partnersOf } from './order.ts';
import type { Kind } from './kind.ts';
import { isBlanked, keyOf, sortTurns, type Turn } from './turn.ts';
import { BUILT_IN, checkOf, type Verdict, type Verdicts } from './verdicts.ts';
import type { Demand } from '../../contracts/conversation-rules.ts';

/** What a judge needs to know of all the traffic. */
export interface Surroundings {
  edges: Edges;
  /** Without any, the replies were not recorded, which says nothing about the calls. */
  hasReplies: boolean;
  /** The `pairId`s that have calls or replies without a conversation. */
  loosePairs: ReadonlySet<number>;
}

export interface Docket extends Verdicts {
  /** Takes a call or reply whose other half may lack the conversation, to be judged by its callId. */
  passOn(turn: Turn): void;
  /** Takes each reply once its call is known, or known to be missing. */
  takeReply(reply: Turn, verdict: Verdict, turns: readonly Turn[]): void;
}

/** Judges one set of messages that belong together after another. It keeps nothing between them. */
export class Judge {
  readonly #demands: readonly Demand[];
  readonly #around: Surroundings;
  readonly #docket: Docket;

  constructor(demands: readonly Demand[], around: Surroundings, docket: Docket) {
    this.#demands = demands.filter(({ isByConversation }) => isByConversation);
    this.#around = around;
    this.#docket = docket;
  }

  /** All messages of one conversation. It sorts them. */
  conversation(turns: Turn[]): void {
    pairCalls(sortTurns(turns));
    this.#judgeCalls(turns, true);
    if (mayRepeat(turns)) judgeRepeats(turns, this.#docket);
    judgeHandoffs(turns, this.#docket);
    let grounding: Grounding | undefined;
    for (const demand of this.#demands) {
      if (!turns.some(({ kind }) => kind.isEach[demand.index])) continue;
      if (demand.kind === 'grounded')
        this.#judgeGrounded(turns, demand, (grounding ??= new Grounding(turns)));
      else if (demand.by.length === 0) this.#judgeOrder(turns, demand, turns);
      else this.#judgeByKey(turns, demand);
    }
  }

  /** The messages with one callId that have no conversation, or were passed on. */
  call(turns: Turn[]): void {
    pairCalls(sortTurns(turns));
    this.#judgeCalls(turns, false);
  }

  /** The messages with one key, for a demand that does not go by conversation. */
  keyed(turns: Turn[], demand: Demand): void {
    this.#judgeOrder(sortTurns(turns), demand, undefined);
  }

  /** One message of more than can be held together. */
  pastLimit(turn: Turn, demand: Demand | undefined, isOfConversation: boolean): void {
    for (const each of turn.kind.demands) {
      if (isOfConversation ? each.isByConversation : each === demand)
        this.#docket.give(turn, checkOf(each), 'pastLimit', [turn]);
    }
    if (isOfConversation && turn.call !== 0) this.#docket.passOn(turn);
    else if (!isOfConversation && !demand && turn.kind.isReply)
      this.#docket.takeReply(turn, 'pastLimit', [turn]);
  }

  #judgeCalls(turns: readonly Turn[], isConversation: boolean): void {
    const { edges, hasReplies, loosePairs } = this.#around;
    const docket = this.#docket;
    for (const turn of turns) {
      const { kind, partner, time } = turn;
      if (turn.call === 0) {
        if (kind.isReply) docket.takeReply(turn, 'broken', turns);
        continue;
      }
      const original = turn.twin && (isConversation || turn.conversation === 0) && originalOf(turn);
      if (original) docket.give(turn, BUILT_IN.duplicate, 'broken', turns, original);
      if (partner) {
        if (kind.isReply) docket.takeReply(turn, 'holds', turns);
        else docket.noteWait(BUILT_IN.unanswered, partner.time - time);
      } else if (isConversation && loosePairs.has(kind.reversePairId)) docket.passOn(turn);
      else if (kind.isReply) {
        const since = time - edges.reach(BUILT_IN.unanswered);
        const isCutOff =
          since <= edges.extent.start ||
          (isConversation && edges.cutsStartOf(turns[0] as Turn)) ||
          edges.hasLoss(since, time, (lost) => lost.routeId === kind.callRouteId);
        docket.takeReply(turn, isCutOff ? 'cutOff' : 'broken', turns);
      } else if (isCall(turn) && hasReplies && !kind.isHandoff) {
        const deadline = time + Math.max(edges.reach(BUILT_IN.unanswered), edges.patience);
        const isCutOff = edges.cutsWait(
          time,
          deadline,
          (lost) => lost.callRouteId === kind.routeId,
        );
        docket.give(turn, BUILT_IN.unanswered, isCutOff ? 'cutOff' : 'broken', turns);
      }
    }
  }

  #judgeGrounded(turns: readonly Turn[], demand: Demand, grounding: Grounding): void {
    for (let at = 0; at < turns.length; at++) {
      const turn = turns[at] as Turn;
      if (!turn.kind.isEach[demand.index] || turn.isFiltered) continue;
      let verdict = grounding.judge(at, demand);
      const tellsSender = ({ route }: Kind): boolean => route.to === turn.kind.route.from;
      if (verdict === 'broken' && this.#lacksPast(turn, demand, turns, tellsSender))
        verdict = 'cutOff';
      this.#docket.give(turn, checkOf(demand), verdict, turns);
    }
  }

  #judgeByKey(conversation: readonly Turn[], demand: Demand): void {
    const byKey = new Map<string, Turn[]>();
    let hasBlank = false;
    for (const turn of conversation) {
      const isEach = turn.kind.isEach[demand.index];
      if (!isEach && !turn.kind.isPartner[demand.index]) continue;
      const isBlank = isBlanked(demand, turn.marks);
      const key = isBlank ? undefined : keyOf(demand, turn.fields());
      hasBlank ||= isBlank && !!turn.kind.isPartner[demand.index];
      if (key !== undefined) append(byKey, key, turn);
      else if (isEach) this.#docket.give(turn, checkOf(demand), 'incomplete', conversation);
    }
    for (const turns of byKey.values()) this.#judgeOrder(turns, demand, conversation, hasBlank);
  }

  /** `hasBlank`: a message whose key is redacted may be the one that is missing. */
  #judgeOrder(
    turns: readonly Turn[],
    demand: Demand,
    conversation: readonly Turn[] | undefined,
    hasBlank = false,
  ): void {
    const { index, kind } = demand;
    const check = checkOf(demand);
    const partners =
      kind === 'atMost' ? undefined : partnersOf(turns, demand, kind === 'then' ? 1 : -1);
    const numberOf = !partners && turns.length > demand.atMost ? counter() : undefined;
    let previous: Turn | undefined;
    for (let at = 0; at < turns.length; at++) {
      const turn = turns[at] as Turn;
      if (!turn.kind.isEach[index]) continue;
      const partner = partners?.[at];
      let verdict: Verdict = numberOf && numberOf(turn) > demand.atMost ? 'broken' : 'holds';
      const wait = partner ? Math.abs(partner.time - turn.time) : 0;
      if (partner) this.#docket.noteWait(check, wait);
      if (partners && (!partner || (kind === 'then' && wait > demand.withinMs)))
        verdict = hasBlank
          ? 'incomplete'
          : this.#withoutPartner(turn, demand, conversation, !!partner);
      this.#docket.give(turn, check, verdict, conversation ?? turns, partner ?? previous);
      if (!partners) previous = turn;
    }
  }

  #withoutPartner(
    turn: Turn,
    demand: Demand,
    conversation: readonly Turn[] | undefined,
    isLate: boolean,
  ): Verdict {
    const { edges } = this.#around;
    const isPartner = (kind: Kind): boolean => !!kind.isPartner[demand.index];
    // Sampling keeps conversations whole, but the partner may have been in another.
    if (!conversation && edges.extent.isSampled && !isLate) return 'cutOff';
    if (demand.kind === 'after')
      return this.#lacksPast(turn, demand, conversation, isPartner) ? 'cutOff' : 'broken';
    const deadline = demand.within
      ? turn.time + demand.withinMs
      : (conversation?.at(-1) ?? turn).time +
        Math.max(edges.reach(checkOf(demand)), edges.patience);
    return edges.cutsWait(turn.time, deadline, isPartner) ? 'cutOff' : 'broken';
  }

  #lacksPast(
    turn: Turn,
    demand: Demand,
    conversation: readonly Turn[] | undefined,
    matters: (kind: Kind) => boolean,
  ): boolean {
    const { edges } = this.#around;
    const first = conversation?.[0];
    const since = (first ?? turn).time - edges.reach(checkOf(demand));
    const isAtStart = first ? edges.cutsStartOf(first) : since <= edges.extent.start;
    return isAtStart || edges.hasLoss(since, turn.time, matters);
  }
}
