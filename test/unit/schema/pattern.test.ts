import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { matcherOf, matchesPattern } from '../../../src/schema/pattern.ts';
import { toAutomaton } from '../../../src/schema/regex/automaton.ts';
import { Matcher, PatternTimeout } from '../../../src/schema/regex/matcher.ts';
import { Dice } from '../../support/random-schema.ts';

const ATOMS =
  String.raw`a b c . \d \w \s \W [ab] [^a] [\]a-c] \p{L} \u{1F600} \uD83D\uDE00 😀 \x61 \n \.`.split(
    ' ',
  );
const QUANTIFIERS = ['', '', '', '*', '+', '?', '*?', '{2}', '{1,}', '{0,2}', '{0}'];

function randomPattern(dice: Dice, depth: number): string {
  const item = () => {
    const kind = dice.below(depth > 0 ? 10 : 7);
    if (kind < 6) return dice.pick(ATOMS) + dice.pick(QUANTIFIERS);
    if (kind === 6) return dice.pick(['^', '$', '\\b']);
    const inner = randomPattern(dice, depth - 1);
    return kind === 7
      ? `(?${dice.pick(['=', '!'])}${inner})`
      : `(${dice.pick(['', '?:'])}${inner})${dice.pick(QUANTIFIERS)}`;
  };
  return dice.some(1, 2, () => dice.some(0, 3, item).join('')).join('|');
}

test("the automaton agrees with the language's own engine", () => {
  const dice = new Dice(7);
  let matches = 0;
  for (let round = 0; round < 750; round++) {
    const pattern = `^(?:${randomPattern(dice, 2)})${dice.pick(['', '$', '$'])}`;
    const [automaton, native] = [toAutomaton(pattern, 'u')!, new RegExp(pattern, 'u')];
    for (let index = 0; index < 12; index++) {
      const text = dice
        .some(0, 5, () => dice.pick(['a', 'a', 'b', 'c', '1', ' ', '\n', 'é', '😀']))
        .join('');
      if (automaton.test(text) !== native.test(text))
        expect.fail(`${pattern} on ${JSON.stringify(text)}`);
      matches += Number(native.test(text));
    }
  }
  expect(matches).toBeGreaterThan(1500);
  expect(matches).toBeLessThan(7500);
});

test("Zod's patterns have automata", () => {
  const samples = [
    [z.email(), 'ana.b@example.com', 'ana..b@example.com'],
    [z.iso.datetime(), '2028-02-29T00:00:00Z', '2027-02-29T00:00:00Z'],
    [z.iso.duration(), 'P1DT2H', 'P'],
  ] as const;
  for (const [schema, good, bad] of samples) {
    const { automaton } = matcherOf(z.toJSONSchema(schema).pattern!);
    expect([automaton?.test(good), automaton?.test(bad)]).toEqual([true, false]);
  }
});

test.each(['^(a+)+$', '^(a|a?)+$', '^(?=(a*)*b)', '(\\w+\\s?)*x', '^(.*a){20}$'])(
  '%s gives its answer where backtracking would never end',
  (pattern) => expect(matchesPattern(pattern, `${'a'.repeat(100_000)}!`)).toBe(false),
);

test('a pattern that is too large for an automaton is still answered', () => {
  expect(matchesPattern('^.{1,20000}$', 'a'.repeat(20_000))).toBe(true);
  expect(matchesPattern('^.{1,20000}$', 'a'.repeat(20_001))).toBe(false);
});

test('back references and lookbehind work, within a time limit', () => {
  expect(['aa', 'ab'].map((text) => matchesPattern('^(.)\\1$', text))).toEqual([true, false]);
  expect(['ab', 'cb'].map((text) => matchesPattern('(?<!a)b', text))).toEqual([false, true]);
  for (let line = 0; line < 1000; line++) {
    expect(() => matchesPattern('^(a+)+\\1$', `${'a'.repeat(60)}!`)).toThrow(PatternTimeout);
  }
});

test('one pause of the process does not make a pattern refuse texts from then on', () => {
  const expression = /^(a*)*(?<!aa)b\1/;
  const matcher = new Matcher(expression);
  vi.spyOn(expression, 'test').mockImplementationOnce(() => {
    for (;;);
  });
  expect([matcher.test('b'), matcher.test('aab')]).toEqual([true, false]);
});
