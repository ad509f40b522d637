import { memoized } from '../../../schema/nodes.ts';
import { ASCII, type Automaton, START } from '../../../schema/regex/automaton.ts';
import { BACKSLASH, byteAt, bytes, QUOTE, REFUSED } from './memory.ts';
import { LETTER_U, skipString } from './syntax.ts';

/** Wider than a power of two, so that the same letter of all rows is not in one cache set. */
const ROW = ASCII + 16;
const MAX_ROWS = 8192;
const MAX_WIDE_STEPS = 100_000;
const UNKNOWN = 0;
const MATCHED = -1;
const UNMATCHED = -2;

/**
 * At `row + byte`, the next row or the outcome. All patterns share one table, since a constant one
 * is read fastest. Only the part that is used takes memory.
 */
const steps = new Int32Array(MAX_ROWS * ROW);
/** The same for a character that is escaped or beyond ASCII, by its row's number and its code. */
const wideSteps = new Map<number, number>();
const rows = new Map<string, number>();
/** For each row, the state of each of its automata. Row 0 leads nowhere. */
const statesOfRows: number[][] = [[]];
const started: Patterns[] = [];

let lastId = 0;
const idOf = memoized((_automaton: Automaton): number => ++lastId);

const ESCAPED = new Uint8Array(ASCII);
for (const letter of '"\\/bfnrt')
  ESCAPED[letter.charCodeAt(0)] = (JSON.parse(`"\\${letter}"`) as string).charCodeAt(0);

const widthAt = (at: number): number => {
  const byte = byteAt(at);
  if (byte === BACKSLASH) return byteAt(at + 1) === LETTER_U ? 6 : 2;
  return byte < 0xe0 ? 2 : 3;
};

/** The code of a character that is escaped or beyond ASCII. Undefined for one of two code units. */
const codeAt = (at: number): number | undefined => {
  const first = byteAt(at);
  const second = byteAt(at + 1);
  if (first >= 0xf0) return undefined;
  if (first >= 0xe0) return ((first & 15) << 12) | ((second & 63) << 6) | (byteAt(at + 2) & 63);
  if (first !== BACKSLASH) return ((first & 31) << 6) | (second & 63);
  if (second !== LETTER_U) return ESCAPED[second];
  const code = Number.parseInt(bytes.toString('latin1', at + 2, at + 6), 16);
  return code >= 0xd800 && code <= 0xdfff ? undefined : code;
};

/** The patterns and formats of one string, run side by side in the pass that finds its end. */
export class Patterns {
  firstRow = UNKNOWN;
  readonly #automata: readonly Automaton[];
  readonly #name: string;

  constructor(automata: readonly Automaton[]) {
    this.#automata = automata;
    this.#name = automata.map(idOf).join();
  }

  /** Does what `scanPatterns` does for any characters, and fills in the steps that it takes. */
  learn(start: number): number {
    if (skipString(start) === REFUSED) return REFUSED;
    if (statesOfRows.length === MAX_ROWS) forgetSteps();
    if (this.firstRow === UNKNOWN) {
      this.firstRow = this.#rowOf(this.#automata.map(() => START));
      started.push(this);
    }
    let [row, at] = [this.firstRow, start + 1];
    while (row > 0) {
      const byte = byteAt(at);
      if (byte < ASCII && byte !== BACKSLASH) {
        row = steps[row + byte] ||= byte === QUOTE ? this.#outcome(row) : this.#next(row, byte);
        at++;
      } else {
        row = this.#wideStep(row, codeAt(at));
        at += widthAt(at);
      }
    }
    return row === MATCHED ? at : REFUSED;
  }

  #wideStep(row: number, code: number | undefined): number {
    if (code === undefined) return UNKNOWN;
    const key = (row / ROW) * 0x10000 + code;
    let next = wideSteps.get(key);
    if (next === undefined) {
      if (wideSteps.size === MAX_WIDE_STEPS) wideSteps.clear();
      wideSteps.set(key, (next = this.#next(row, code)));
    }
    return next;
  }

  #next(row: number, code: number): number {
    const states = statesOfRows[row / ROW] as number[];
    return this.#rowOf(this.#automata.map((one, index) => one.next(states[index] as number, code)));
  }

  #outcome(row: number): number {
    const states = statesOfRows[row / ROW] as number[];
    const isMatch = this.#automata.every((one, index) => one.isMatch(states[index] as number));
    return isMatch ? MATCHED : UNMATCHED;
  }

  #rowOf(states: number[]): number {
    const key = `${this.#name} ${states.join()}`;
    let row = rows.get(key);
    if (row === undefined) {
      if (statesOfRows.length === MAX_ROWS) return UNKNOWN;
      rows.set(key, (row = (statesOfRows.push(states) - 1) * ROW));
    }
    return row;
  }
}

function forgetSteps(): void {
  steps.fill(UNKNOWN);
  wideSteps.clear();
  rows.clear();
  statesOfRows.length = 1;
  for (const patterns of started.splice(0)) patterns.firstRow = UNKNOWN;
}

/** Accepts a string that matches them all. An escape or a control character has no step in the table. */
export const scanPatterns = (patterns: Patterns, start: number): number => {
  let row = patterns.firstRow;
  let at = start;
  do {
    const byte = byteAt((at = (at + 1) | 0));
    if (byte >= ASCII) return patterns.learn(start);
    row = steps[(row + byte) | 0] as number;
  } while (row > 0);
  if (row === UNKNOWN) return patterns.learn(start);
  return row === MATCHED ? at + 1 : REFUSED;
};
