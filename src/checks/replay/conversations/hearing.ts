import { Edges, type Habits, learnConversation } from '../../conversation/edges.ts';
import { type Docket, Judge } from '../../conversation/judge.ts';
import { kindOf } from '../../conversation/kind.ts';
import type { Notebook } from './notebook.ts';
import {
  DEMAND_SHIFT,
  type NotedKind,
  type NotedTurn,
  type RecordReading,
  type TaskPlace,
} from './records.ts';
import type { Survey } from './survey.ts';
import type { Demand } from '../../../contracts/conversation-rules.ts';

/** Conversations are judged first. They pass some calls on to the loose messages, which go by other keys. */
export type Round = 'conversations' | 'loose';

/** What every thread must know to judge alike. */
export interface Briefing {
  survey: Survey;
  habits: Habits;
  /** No conversation reaches beyond the recording. */
  isWhole: boolean;
  places?: TaskPlace[];
}

/** Judges sets of noted messages by what is known of the traffic. */
export class Hearing implements RecordReading {
  readonly edges: Edges;
  readonly places: TaskPlace[] | undefined;
  readonly #notebook: Notebook;
  readonly #survey: Survey;
  readonly #judge: Judge;
  readonly #kinds = new Map<number, NotedKind>();

  constructor(notebook: Notebook, { survey, habits, isWhole, places }: Briefing, docket: Docket) {
    const { hasReplies, loosePairs, isSampled } = survey;
    const losses = [...survey.losses.values()].map((loss) => ({
      ...loss,
      kind: loss.route && kindOf(notebook.demands, loss.route, ''),
    }));
    const [start, end] = isWhole ? [-Infinity, Infinity] : [survey.start, survey.end];
    this.edges = new Edges({ start, end, losses, isSampled }, habits);
    this.places = places;
    this.#notebook = notebook;
    this.#survey = survey;
    this.#judge = new Judge(
      notebook.demands,
      { edges: this.edges, hasReplies: hasReplies || isWhole, loosePairs },
      docket,
    );
  }

  kindOf(id: number): NotedKind {
    let kind = this.#kinds.get(id);
    if (kind) return kind;
    const { route, side } = this.#survey.routes.get(id)!;
    this.#kinds.set(id, (kind = this.#notebook.kindOf(route, side)));
    return kind;
  }

  judge(round: Round, turns: NotedTurn[]): void {
    const demand = this.#demandOf(turns[0] as NotedTurn);
    if (round === 'conversations') this.#judge.conversation(turns);
    else if (demand) this.#judge.keyed(turns, demand);
    else this.#judge.call(turns);
  }

  pastLimit(round: Round, turn: NotedTurn): void {
    this.#judge.pastLimit(turn, this.#demandOf(turn), round === 'conversations');
  }

  #demandOf({ flags }: NotedTurn): Demand | undefined {
    const number = flags >> DEMAND_SHIFT;
    return number > 0 ? this.#notebook.demands[number - 1] : undefined;
  }
}

/** Gives a hearing that decides nothing, and a function that learns the briefing's habits from it. */
export function rehearsal(
  notebook: Notebook,
  briefing: Briefing,
): [Hearing, (round: Round, turns: NotedTurn[]) => void] {
  const { habits } = briefing;
  const hearing = new Hearing(notebook, briefing, {
    give() {},
    passOn() {},
    takeReply() {},
    noteWait(check, wait) {
      if (wait > (habits.waits[check] ?? 0)) habits.waits[check] = wait;
    },
  });
  return [
    hearing,
    (round, turns) => {
      hearing.judge(round, turns);
      if (round === 'conversations') learnConversation(habits, turns);
    },
  ];
}
