import type { Docket } from '../../conversation/judge.ts';
import type { Entry } from '../../conversation/ledger.ts';
import type { Turn } from '../../conversation/turn.ts';
import { BUILT_IN, type Verdict } from '../../conversation/verdicts.ts';
import { addTime, type Histogram } from '../tally/histogram.ts';
import type { Notebook } from './notebook.ts';
import { FLAG, type NotedTurn } from './records.ts';

/** Counts and checks a reply that has waited for its call. */
export type ReplyChecker = (reply: NotedTurn, call: NotedTurn | undefined) => void;

/** Takes a judge's verdicts to the ledger, and the replies to their route's checks. */
export class Clerk implements Docket {
  /** Something was not judged for an edge or a gap, since this was last reset. */
  wasCutOff = false;
  /** When each finding occurred, if the job asks for that. */
  readonly histograms = new Map<Entry, Histogram | undefined>();
  /** Gives the verdict that is to count, if any. */
  screen: ((turn: Turn, check: number, verdict: Verdict) => Verdict | undefined) | undefined;
  readonly #notebook: Notebook;
  readonly #checkReply: ReplyChecker;
  readonly #keepsTimes: boolean;

  constructor(notebook: Notebook, checkReply: ReplyChecker, keepsTimes: boolean) {
    this.#notebook = notebook;
    this.#checkReply = checkReply;
    this.#keepsTimes = keepsTimes;
  }

  /** False when the verdict does not count here. */
  give(turn: Turn, check: number, given: Verdict, turns: readonly Turn[], related?: Turn): boolean {
    const { flags, time } = turn as NotedTurn;
    if (flags & FLAG.filtered) return false;
    const verdict = this.screen ? this.screen(turn, check, given) : given;
    if (verdict === 'cutOff') this.wasCutOff = true;
    if (!verdict || flags & FLAG.foreign) return false;
    const entry = this.#notebook.ledger.enter(turn, check, verdict, turns, related);
    if (verdict === 'broken' && this.#keepsTimes && !Number.isNaN(time))
      this.histograms.set(entry, addTime(this.histograms.get(entry), time));
    return true;
  }

  takeReply(turn: Turn, verdict: Verdict, turns: readonly Turn[]): void {
    const reply = turn as NotedTurn;
    if (!(reply.flags & FLAG.deferred)) return;
    const call = reply.partner as NotedTurn | undefined;
    const isBlank = call?.marks?.redacted?.includes('') && !call.marks.masked?.includes('');
    if (this.give(reply, BUILT_IN.paired, isBlank ? 'incomplete' : verdict, turns))
      this.#checkReply(reply, call);
  }

  passOn(turn: Turn): void {
    this.#notebook.passOn(turn as NotedTurn);
  }

  noteWait(): void {}
}
