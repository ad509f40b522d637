import { ALIKE } from '../../../schema/diagnosis/wrong-type.ts';
import { type Automaton, toAutomaton } from '../../../schema/regex/automaton.ts';
import { byteAt, QUOTE, REFUSED } from './memory.ts';
import { type NumberRule, numberRule, scanNumber } from './numbers.ts';
import { Patterns, scanPatterns } from './patterns.ts';

let texts: Patterns[] | undefined;

const [isWhole, hasFraction] = ALIKE.numbers;
const numbers = [
  // A whole number that is written as 1.0 may get other words.
  { ...numberRule([]), test: isWhole, isPythonInt: true },
  { ...numberRule([]), test: hasFraction },
];

/** The kinds of `ALIKE`, by their numbers. */
export const KINDS = [...ALIKE.numbers, ...ALIKE.texts].map((_, kind) => kind);

/** Whether the value that starts here is of this kind. */
export const isOfKind = (kind: number, start: number): boolean => {
  if (kind < numbers.length) return scanNumber(numbers[kind] as NumberRule, start) !== REFUSED;
  texts ??= ALIKE.texts.map(
    ({ source, flags }) => new Patterns([toAutomaton(source, flags) as Automaton]),
  );
  const patterns = texts[kind - numbers.length] as Patterns;
  return byteAt(start) === QUOTE && scanPatterns(patterns, start) !== REFUSED;
};
