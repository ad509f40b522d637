import { isCall, judgeRepeats, mayRepeat, originalOf, pairCalls } from './calls.ts';
import type { Edges } from './edges.ts';
import { Grounding } from './grounding.ts';
import { judgeHandoffs } from './handoffs.ts';
import { type BlankPartners, mayHaveBlankPartner } from './blank-partners.ts';
import { occurrenceCounter, partnersOf } from './order.ts';
import type { RouteTraits } from './route-traits.ts';
import { groupByKey, sortTurns, type Turn } from './turn.ts';
import { BUILT_IN, checkOf, type Verdict, type VerdictSink } from './verdicts.ts';
import type { RuleClause } from '../../contracts/conversation-rules.ts';

/** What a judge needs to know of the whole recording. */
export interface JudgeContext {
  edges: Edges;
  /** A recording with no reply at all did not record replies, so its calls are not called unanswered. */
  hasReplies: boolean;
  /** The `pairId`s that have calls or replies without a conversation. */
  loosePairs: ReadonlySet<number>;
  blankPartners: BlankPartners;
}

export interface JudgeOutput extends VerdictSink {
  /** Takes a call or reply whose other half may lack the conversation, to be judged by its callId. */
  passOn(turn: Turn): void;
  /** Takes each reply once its call is known, or known to be missing. */
  takeReply(reply: Turn, verdict: Verdict, turns: readonly Turn[]): void;
}

/** Judges one set of messages that belong together after another. It keeps nothing between them. */
export class Judge {
  readonly #clauses: readonly RuleClause[];
  readonly #context: JudgeContext;
  readonly #output: JudgeOutput;

  constructor(clauses: readonly RuleClause[], context: JudgeContext, output: JudgeOutput) {
    this.#clauses = clauses.filter(({ isByConversation }) => isByConversation);
    this.#context = context;
    this.#output = output;
  }

  /** All messages of one conversation. It sorts them. */
  conversation(turns: Turn[]): void {
    pairCalls(sortTurns(turns));
    this.#judgeCalls(turns, true);
    if (mayRepeat(turns)) judgeRepeats(turns, this.#output);
    judgeHandoffs(turns, this.#output);
    let grounding: Grounding | undefined;
    for (const clause of this.#clauses) {
      if (!turns.some(({ traits }) => traits.isEach[clause.index])) continue;
      if (clause.keyword === 'grounded')
        this.#judgeGrounded(turns, clause, (grounding ??= new Grounding(turns)));
      else if (clause.by.length === 0) this.#judgeOrder(turns, clause, turns);
      else this.#judgeByKey(turns, clause);
    }
  }

  /** The messages with one callId that have no conversation, or were passed on. */
  call(turns: Turn[]): void {
    pairCalls(sortTurns(turns));
    this.#judgeCalls(turns, false);
  }

  /** The messages with one key, for a clause that does not go by conversation. */
  keyed(turns: Turn[], clause: RuleClause): void {
    this.#judgeOrder(sortTurns(turns), clause, undefined);
  }

  /** One message of a set that is too large to hold in memory. */
  pastLimit(turn: Turn, clause: RuleClause | undefined, isOfConversation: boolean): void {
    for (const each of turn.traits.clauses) {
      if (isOfConversation ? each.isByConversation : each === clause)
        this.#output.give(turn, checkOf(each), 'pastLimit', [turn]);
    }
    if (isOfConversation && turn.call !== 0) this.#output.passOn(turn);
    else if (!isOfConversation && !clause && turn.traits.isReply)
      this.#output.takeReply(turn, 'pastLimit', [turn]);
  }

  #judgeCalls(turns: readonly Turn[], isConversation: boolean): void {
    const { edges, hasReplies, loosePairs } = this.#context;
    const output = this.#output;
    for (const turn of turns) {
      const { traits, partner, time } = turn;
      if (turn.call === 0) {
        if (traits.isReply) output.takeReply(turn, 'broken', turns);
        continue;
      }
      const original =
        turn.previousWithId && (isConversation || turn.conversation === 0) && originalOf(turn);
      if (original) output.give(turn, BUILT_IN.duplicate, 'broken', turns, original);
      if (partner) {
        if (traits.isReply) output.takeReply(turn, 'holds', turns);
        else output.noteWait(BUILT_IN.unanswered, partner.time - time);
      } else if (isConversation && loosePairs.has(traits.reversePairId)) output.passOn(turn);
      else if (traits.isReply) {
        const since = time - edges.reach(BUILT_IN.unanswered);
        const isCutOff =
          since <= edges.extent.start ||
          (isConversation && edges.cutsStartOf(turns[0] as Turn)) ||
          edges.hasLoss(since, time, (lost) => lost.routeId === traits.callRouteId);
        output.takeReply(turn, isCutOff ? 'cutOff' : 'broken', turns);
      } else if (isCall(turn) && hasReplies && !traits.isHandoff) {
        const deadline = time + Math.max(edges.reach(BUILT_IN.unanswered), edges.minWaitMs);
        const isCutOff = edges.cutsWait(
          time,
          deadline,
          (lost) => lost.callRouteId === traits.routeId,
        );
        output.give(turn, BUILT_IN.unanswered, isCutOff ? 'cutOff' : 'broken', turns);
      }
    }
  }

  #judgeGrounded(turns: readonly Turn[], clause: RuleClause, grounding: Grounding): void {
    for (let at = 0; at < turns.length; at++) {
      const turn = turns[at] as Turn;
      if (!turn.traits.isEach[clause.index] || turn.isFiltered) continue;
      let verdict = grounding.judge(at, clause);
      const tellsSender = ({ route }: RouteTraits): boolean => route.to === turn.traits.route.from;
      if (verdict === 'broken' && this.#lacksPast(turn, clause, turns, tellsSender))
        verdict = 'cutOff';
      this.#output.give(turn, checkOf(clause), verdict, turns);
    }
  }

  #judgeByKey(conversation: readonly Turn[], clause: RuleClause): void {
    const { groups, keyless, hasBlankPartner } = groupByKey(conversation, clause);
    for (const turn of keyless)
      this.#output.give(turn, checkOf(clause), 'incomplete', conversation);
    for (const turns of groups) this.#judgeOrder(turns, clause, conversation, hasBlankPartner);
  }

  /** `hasBlank`: a message whose key is redacted may be the one that is missing. */
  #judgeOrder(
    turns: readonly Turn[],
    clause: RuleClause,
    conversation: readonly Turn[] | undefined,
    hasBlank = false,
  ): void {
    const { index, keyword } = clause;
    const check = checkOf(clause);
    const partners =
      keyword === 'atMost' ? undefined : partnersOf(turns, clause, keyword === 'then' ? 1 : -1);
    const numberOf = !partners && turns.length > clause.atMost ? occurrenceCounter() : undefined;
    let previous: Turn | undefined;
    for (let at = 0; at < turns.length; at++) {
      const turn = turns[at] as Turn;
      if (!turn.traits.isEach[index]) continue;
      const partner = partners?.[at];
      let verdict: Verdict = numberOf && numberOf(turn) > clause.atMost ? 'broken' : 'holds';
      const wait = partner ? Math.abs(partner.time - turn.time) : 0;
      if (partner) this.#output.noteWait(check, wait);
      if (partners && (!partner || (keyword === 'then' && wait > clause.withinMs)))
        verdict =
          hasBlank || mayHaveBlankPartner(this.#context.blankPartners, clause, turn.time)
            ? 'incomplete'
            : this.#withoutPartner(turn, clause, conversation, !!partner);
      this.#output.give(turn, check, verdict, conversation ?? turns, partner ?? previous);
      if (!partners) previous = turn;
    }
  }

  #withoutPartner(
    turn: Turn,
    clause: RuleClause,
    conversation: readonly Turn[] | undefined,
    isLate: boolean,
  ): Verdict {
    const { edges } = this.#context;
    const isPartner = (traits: RouteTraits): boolean => !!traits.isPartner[clause.index];
    // Sampling keeps conversations whole, but the partner may have been in another.
    if (!conversation && edges.extent.isSampled && !isLate) return 'cutOff';
    if (clause.keyword === 'after')
      return this.#lacksPast(turn, clause, conversation, isPartner) ? 'cutOff' : 'broken';
    const deadline = clause.within
      ? turn.time + clause.withinMs
      : (conversation?.at(-1) ?? turn).time +
        Math.max(edges.reach(checkOf(clause)), edges.minWaitMs);
    return edges.cutsWait(turn.time, deadline, isPartner) ? 'cutOff' : 'broken';
  }

  #lacksPast(
    turn: Turn,
    clause: RuleClause,
    conversation: readonly Turn[] | undefined,
    matters: (traits: RouteTraits) => boolean,
  ): boolean {
    const { edges } = this.#context;
    const first = conversation?.[0];
    const since = (first ?? turn).time - edges.reach(checkOf(clause));
    const isAtStart = first ? edges.cutsStartOf(first) : since <= edges.extent.start;
    return isAtStart || edges.hasLoss(since, turn.time, matters);
  }
}
