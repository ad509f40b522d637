import { expect, test, vi } from 'vitest';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { toAutomaton } from '../../../src/schema/regex/automaton.ts';
import { Dice } from '../../support/random-schema.ts';

test.each([
  ['^(?:(?=.*x)a|a)*$', true],
  ['^(?:(?!.*x)a|(?=.*y)aa?|a)+b', false],
  ['^(a*|b*){40}$', true],
  ['^((a*)*|(b*)*){40}c', false],
  ['^(a+)+(?<!a)$', false],
  ['^(a+)+(?<!-tmp|^a*)$', false],
])('the states of %s do not run out on a long text', (pattern, isMatch) => {
  expect(toAutomaton(pattern, 'u')?.test('a'.repeat(50_000))).toBe(isMatch);
});

test('a pattern that nests too deeply has no automaton, and throws nothing', () => {
  expect(toAutomaton('^(?:a?){50000}$', 'u')).toBeUndefined();
});

test("look-arounds in loops that may match nothing agree with the language's own engine", () => {
  const dice = new Dice(3);
  const random = (depth: number): string => {
    if (depth === 0) return dice.pick(['a', 'b', '.', '', '.*', '$', '\\B', '(?<!a)', '(?<=b)']);
    const [one, two] = [random(depth - 1), random(depth - 1)];
    const loops = ['*', '+', '{2}', '{0,2}'].map((times) => `(?:${one}|${two})${times}`);
    return dice.pick([...loops, one + two, `(?=${one})${two}`, `(?!${one})${two}`]);
  };
  for (let round = 0; round < Number(process.env.PROVE_CASES ?? 500); round++) {
    const pattern = `^${random(3)}$`;
    const [automaton, native] = [toAutomaton(pattern, 'u'), new RegExp(pattern, 'u')];
    const texts = dice.some(8, 8, () => dice.some(0, 3, () => dice.pick(['a', 'b', '-'])).join(''));
    expect(
      texts.map((text) => automaton?.test(text)),
      pattern,
    ).toEqual(texts.map((text) => native.test(text)));
  }
});

test("long look-behinds agree with the language's own engine", () => {
  const dice = new Dice(5);
  const random = (depth: number): string => {
    if (depth === 0) return dice.pick(['a', 'b', 'ab', '.', '', '.*', '^', '😀', '[^a]b?']);
    const [one, two] = [random(depth - 1), random(depth - 1)];
    const behind = [`${one}(?<=${two})`, `(?<!${one})${two}`];
    return dice.pick([...behind, one + two, `(?:${one}|${two})*`, `(?:${one}|${two})`]);
  };
  for (let round = 0; round < 300; round++) {
    const pattern = `^${random(2)}(?!${random(1)}-)${random(2)}${dice.pick(['', '$'])}`;
    const [automaton, native] = [toAutomaton(pattern, 'u'), new RegExp(pattern, 'u')];
    const letter = () => dice.pick(['a', 'a', 'b', '-', '😀']);
    const texts = dice.some(8, 8, () => dice.some(0, 5, letter).join(''));
    expect(
      texts.map((text) => automaton?.test(text)),
      pattern,
    ).toEqual(texts.map((text) => native.test(text)));
  }
  expect(['(?<=a\\b)', '(?<=a$)', '(?<=a(?=b))'].map((each) => toAutomaton(each, 'u'))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test('a proof about regular patterns does not depend on the speed of the machine', () => {
  const slow = vi.spyOn(process, 'cpuUsage').mockReturnValue({ user: 60_000_000, system: 0 });
  const [sender, receiver] = ['^ab+$', '^a'].map((pattern) => ({
    schema: { type: 'string', pattern },
  }));
  const verdicts = [
    proveParties(sender!, receiver!).verdict,
    proveParties(receiver!, sender!).verdict,
  ];
  slow.mockRestore();
  expect(verdicts).toEqual(['compatible', 'breaking']);
});
