import type { JudgeOutput } from '../../conversation/judge.ts';
import type { VerdictRow } from '../../conversation/verdict-counter.ts';
import type { Turn } from '../../conversation/turn.ts';
import { BUILT_IN, type Verdict } from '../../conversation/verdicts.ts';
import { addTime, type Histogram } from '../tally/histogram.ts';
import type { MessageStore } from './message-store.ts';
import { FLAG, type StoredTurn } from './records.ts';

/** Counts and checks a reply that has waited for its call. */
export type ReplyChecker = (reply: StoredTurn, call: StoredTurn | undefined) => void;

/** Counts a judge's verdicts, and has each reply checked once its call is known. */
export class VerdictCollector implements JudgeOutput {
  /** A `cutOff` verdict was given since the caller last reset this. */
  wasCutOff = false;
  /** When each finding occurred, if the job asks for that. */
  readonly histograms = new Map<VerdictRow, Histogram | undefined>();
  /** May replace a verdict, or hold it back by giving undefined. */
  adjustVerdict: ((turn: Turn, check: number, verdict: Verdict) => Verdict | undefined) | undefined;
  readonly #store: MessageStore;
  readonly #checkReply: ReplyChecker;
  readonly #keepsTimes: boolean;

  constructor(store: MessageStore, checkReply: ReplyChecker, keepsTimes: boolean) {
    this.#store = store;
    this.#checkReply = checkReply;
    this.#keepsTimes = keepsTimes;
  }

  /** False when the verdict does not count here. */
  give(turn: Turn, check: number, given: Verdict, turns: readonly Turn[], related?: Turn): boolean {
    const { flags, time } = turn as StoredTurn;
    if (flags & FLAG.filtered) return false;
    const verdict = this.adjustVerdict ? this.adjustVerdict(turn, check, given) : given;
    if (verdict === 'cutOff') this.wasCutOff = true;
    if (!verdict || flags & FLAG.foreign) return false;
    const entry = this.#store.counter.add(turn, check, verdict, turns, related);
    if (verdict === 'broken' && this.#keepsTimes && !Number.isNaN(time))
      this.histograms.set(entry, addTime(this.histograms.get(entry), time));
    return true;
  }

  takeReply(turn: Turn, verdict: Verdict, turns: readonly Turn[]): void {
    const reply = turn as StoredTurn;
    if (!(reply.flags & FLAG.deferred)) return;
    const call = reply.partner as StoredTurn | undefined;
    const isBlank = call?.marks?.redacted?.includes('') && !call.marks.masked?.includes('');
    if (this.give(reply, BUILT_IN.paired, isBlank ? 'incomplete' : verdict, turns))
      this.#checkReply(reply, call);
  }

  passOn(turn: Turn): void {
    this.#store.passOn(turn as StoredTurn);
  }

  noteWait(): void {}
}
