import { Edges, type ConversationStats, learnConversation } from '../../conversation/edges.ts';
import { type JudgeOutput, Judge } from '../../conversation/judge.ts';
import { traitsOf } from '../../conversation/route-traits.ts';
import type { MessageStore } from './message-store.ts';
import {
  CLAUSE_SHIFT,
  type StoredTraits,
  type StoredTurn,
  type RecordReading,
  type TaskPlace,
} from './records.ts';
import type { TrafficOverview } from './overview.ts';
import type { RuleClause } from '../../../contracts/conversation-rules.ts';

/**
 * Conversations are judged first. The `loose` round then judges messages that belong together by a
 * callId or by the `by` of a rule, with the calls whose other half was not in their conversation.
 */
export type Round = 'conversations' | 'loose';

/** What every thread must know to judge alike. */
export interface TrafficFacts {
  overview: TrafficOverview;
  stats: ConversationStats;
  /** No conversation reaches beyond the recording. */
  isWhole: boolean;
  places?: TaskPlace[];
}

/** Judges sets of stored messages by what is known of the traffic. */
export class RecordJudge implements RecordReading {
  readonly edges: Edges;
  readonly places: TaskPlace[] | undefined;
  readonly #store: MessageStore;
  readonly #overview: TrafficOverview;
  readonly #judge: Judge;
  readonly #traitsByRoute = new Map<number, StoredTraits>();

  constructor(
    store: MessageStore,
    { overview, stats, isWhole, places }: TrafficFacts,
    output: JudgeOutput,
  ) {
    const { hasReplies, loosePairs, blankPartners, isSampled } = overview;
    const losses = [...overview.losses.values()].map((loss) => ({
      ...loss,
      traits: loss.route && traitsOf(store.clauses, loss.route, ''),
    }));
    const [start, end] = isWhole ? [-Infinity, Infinity] : [overview.start, overview.end];
    this.edges = new Edges({ start, end, losses, isSampled }, stats);
    this.places = places;
    this.#store = store;
    this.#overview = overview;
    this.#judge = new Judge(
      store.clauses,
      { edges: this.edges, hasReplies: hasReplies || isWhole, loosePairs, blankPartners },
      output,
    );
  }

  traitsOf(id: number): StoredTraits {
    let traits = this.#traitsByRoute.get(id);
    if (traits) return traits;
    const { route, side } = this.#overview.routes.get(id)!;
    this.#traitsByRoute.set(id, (traits = this.#store.traitsOf(route, side)));
    return traits;
  }

  judge(round: Round, turns: StoredTurn[]): void {
    const clause = this.#clauseOf(turns[0] as StoredTurn);
    if (round === 'conversations') this.#judge.conversation(turns);
    else if (clause) this.#judge.keyed(turns, clause);
    else this.#judge.call(turns);
  }

  pastLimit(round: Round, turn: StoredTurn): void {
    this.#judge.pastLimit(turn, this.#clauseOf(turn), round === 'conversations');
  }

  #clauseOf({ flags }: StoredTurn): RuleClause | undefined {
    const number = flags >> CLAUSE_SHIFT;
    return number > 0 ? this.#store.clauses[number - 1] : undefined;
  }
}

/** Gives a judge that drops its verdicts, and a function that runs it on a set to fill `facts.stats`. */
export function statsLearner(
  store: MessageStore,
  facts: TrafficFacts,
): [RecordJudge, (round: Round, turns: StoredTurn[]) => void] {
  const { stats } = facts;
  const recordJudge = new RecordJudge(store, facts, {
    give() {},
    passOn() {},
    takeReply() {},
    noteWait(check, wait) {
      if (wait > (stats.waits[check] ?? 0)) stats.waits[check] = wait;
    },
  });
  return [
    recordJudge,
    (round, turns) => {
      recordJudge.judge(round, turns);
      if (round === 'conversations') learnConversation(stats, turns);
    },
  ];
}
