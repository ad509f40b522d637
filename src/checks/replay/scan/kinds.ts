import { ALIKE } from '../../../schema/diagnosis/wrong-type.ts';
import { type Automaton, toAutomaton } from '../../../schema/regex/automaton.ts';
import { byteAt, QUOTE, REFUSED } from './memory.ts';
import { numberRule, scanNumber } from './numbers.ts';
import { Patterns, scanPatterns } from './patterns.ts';

let texts: Patterns[] | undefined;

const [isWhole, hasFraction] = ALIKE.numbers;
const numbers = [
  // A whole number that is written as 1.0 may get other words.
  { ...numberRule([]), test: isWhole, isPythonInt: true },
  { ...numberRule([]), test: hasFraction },
];

/** Numbers the kinds of `ALIKE` from 1, and gives that of the value which starts here, or 0. */
export const kindAt = (start: number): number => {
  if (byteAt(start) !== QUOTE)
    return 1 + numbers.findIndex((rule) => scanNumber(rule, start) !== REFUSED);
  texts ??= ALIKE.texts.map(
    ({ source, flags }) => new Patterns([toAutomaton(source, flags) as Automaton]),
  );
  const index = texts.findIndex((patterns) => scanPatterns(patterns, start) !== REFUSED);
  return index < 0 ? 0 : 1 + numbers.length + index;
};
