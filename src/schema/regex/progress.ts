import { DONE, type Step } from './steps.ts';

/** What an expression can tell of one character: the sources that match it. */
export type CharacterClass = ReadonlySet<string>;

export const WORD_CHARACTER = String.raw`\w`;

/** What stands on either side of a position. Undefined is the start or the end of the text. */
interface Position {
  isAfterWord: boolean | undefined;
  next: CharacterClass | undefined;
}

/** A lookahead that the text has not settled yet. */
interface Pending {
  progress: Progress;
  isNegated: boolean;
}

/** One way in which the match may go on. */
interface Thread {
  step: Step;
  pending: readonly Pending[];
}

/** Every way in which the text so far may become a match. Equal ones are the same object. */
export interface Progress {
  id: number;
  threads: readonly Thread[];
}

const FAILED: Progress = { id: 0, threads: [] };
export const MATCHED: Progress = { id: 1, threads: [{ step: DONE, pending: [] }] };

const MAX_WORK = 400_000;

function keyOf({ step, pending }: Thread): string {
  if (pending.length === 0) return String(step.id);
  const waits = pending.map(({ progress, isNegated }) => `${isNegated ? '!' : '='}${progress.id}`);
  return step.id + [...new Set(waits)].sort().join('');
}

function holds(assertion: string, { isAfterWord, next }: Position): boolean {
  if (assertion === 'start') return isAfterWord === undefined;
  if (assertion === 'end') return next === undefined;
  return (!!isAfterWord !== !!next?.has(WORD_CHARACTER)) === (assertion === 'boundary');
}

/** Follows all the ways through an expression at once, so that nothing is ever tried twice. */
export class Follower {
  readonly #known = new Map<string, Progress>();
  #work = 0;

  /** It has worked for too long, and what it gives from now on is not to be trusted. */
  get isExhausted(): boolean {
    return this.#work > MAX_WORK;
  }

  start(step: Step): Progress {
    return this.#progressOf([{ step, pending: [] }]);
  }

  /** After the next character. At the end of the text that is MATCHED or FAILED. */
  advance({ threads }: Progress, position: Position): Progress {
    const moved: Thread[] = [];
    const seen = new Set<string>();
    const open = [...threads];
    for (let thread = open.pop(); thread && !this.isExhausted; thread = open.pop()) {
      const { step, pending } = thread;
      this.#work += 1 + pending.length;
      if (seen.size === seen.add(keyOf(thread)).size) continue;
      if (step.kind === 'fork') {
        for (const option of step.options()) open.push({ step: option, pending });
      } else if (step.kind === 'assertion') {
        if (holds(step.op, position)) open.push({ step: step.next, pending });
      } else if (step.kind === 'lookahead') {
        const wait = { progress: this.start(step.body), isNegated: step.isNegated };
        open.push({ step: step.next, pending: [...pending, wait] });
      } else if (step.kind === 'done' || position.next?.has(step.source)) {
        const unsettled = this.#advancePending(pending, position);
        if (unsettled) moved.push({ step: 'next' in step ? step.next : step, pending: unsettled });
      }
    }
    return this.#progressOf(moved);
  }

  /** The lookaheads that stay open. Undefined when one has turned out wrong. */
  #advancePending(pending: readonly Pending[], position: Position): Pending[] | undefined {
    const unsettled = new Map<number, Pending>();
    for (const { progress: before, isNegated } of pending) {
      const progress = this.advance(before, position);
      if (progress === (isNegated ? MATCHED : FAILED)) return undefined;
      if (progress === (isNegated ? FAILED : MATCHED)) continue;
      unsettled.set(isNegated ? -progress.id : progress.id, { progress, isNegated });
    }
    return [...unsettled.values()];
  }

  #progressOf(threads: Thread[]): Progress {
    if (threads.length === 0) return FAILED;
    if (threads.some(({ step, pending }) => step === DONE && pending.length === 0)) return MATCHED;
    const distinct = new Map(threads.map((thread) => [keyOf(thread), thread]));
    const key = [...distinct.keys()].sort().join();
    const progress = this.#known.get(key) ?? {
      id: this.#known.size + 2,
      threads: [...distinct.values()],
    };
    this.#known.set(key, progress);
    return progress;
  }
}
