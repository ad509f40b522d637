import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completeAlphabet } from '../../../src/schema/prove/regular/alphabet.ts';
import { type Bias, StateGraph } from '../../../src/schema/regex/state-graph.ts';
import { FORMAT_SAMPLES, formatExpression } from '../../../src/schema/prove/regular/formats.ts';
import { acceptsEnd } from '../../../src/schema/regex/states.ts';
import { FORMATS } from '../../../src/schema/formats.ts';
import { Dice, seeds } from '../../support/random-schema.ts';
import { Budget } from '../../../src/schema/budget.ts';

const numRuns = Number(process.env.PROVE_CASES ?? 300);
const LEAVES = [
  'a',
  'b',
  '.',
  '[ab]',
  '[^a]',
  '\\d',
  '\\s',
  '\\W',
  '😀',
  '\\u{1F600}',
  '[é-ü]',
  '\\ud83d\\ude00',
];

function randomPattern(dice: Dice, depth: number): string {
  const inner = () => randomPattern(dice, depth - 1);
  if (depth === 0)
    return dice.below(4) === 0
      ? dice.pick(['^', '$', '\\b', '', '(?<!a)', '(?<=\\d)'])
      : dice.pick(LEAVES);
  return dice.pick([
    () => inner() + inner(),
    () => inner() + inner(),
    () => `(${inner()}|${inner()})`,
    () => `(?:${inner()})${dice.pick(['*', '+', '?', '*?', '{2}', '{1,2}', '{2,}'])}`,
    () => `(?${dice.pick(['=', '!'])}${inner()})`,
  ])();
}

test('an automaton agrees with JavaScript on random patterns', { timeout: 0 }, () => {
  const property = fc.property(seeds, (seed) => {
    const dice = new Dice(seed);
    const source = randomPattern(dice, 3);
    const budget = new Budget(Infinity);
    const graph = new StateGraph([{ source, flags: 'u', isAffirmed: true, bias: 'wider' }], budget);
    completeAlphabet(graph, budget);
    const { states, letters, start } = graph;
    for (let round = 0; round < 20; round++) {
      const indices = dice.some(0, 4, () => dice.below(letters.length));
      const text = indices.map((index) => letters[index]).join('');
      const end = indices.reduce((state, index) => states.step(state, index), start);
      // Left to search by itself, V8 also tries the middle of a surrogate pair.
      expect(acceptsEnd(end), `${source} on ${JSON.stringify(text)}`).toBe(
        new RegExp(`^[^]*?(?:${source})`, 'u').test(text),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns });
});

const EDGES = [
  '2024-02-29',
  '1900-02-28',
  '23:59:60Z',
  '00:29:60+00:30',
  '2024-02-29 15:59:60.5-0800',
  `00:00:59.${'9'.repeat(20)}Z`,
  'a://u@[1:2::3.4.5.6]:80/%20?q#f',
  'a:/[v1.x]',
  'a://[::1:2:3:4:5:6:7]',
  'a:b',
  'YQ==\n!',
];
const MODELLED = [...FORMATS].filter(
  ([, format]) => format.appliesTo === 'string' && !format.expression,
);

test.each(MODELLED)(
  'the models of the %s format enclose its validator',
  { timeout: 0 },
  (name, format) => {
    const model = (bias: Bias) => {
      const { source, flags } = formatExpression(name, bias);
      return new RegExp(source, flags);
    };
    const [wider, narrower] = [model('wider'), model('narrower')];
    const valid = [...(FORMAT_SAMPLES.get(name) ?? []), ...EDGES].filter(format.test);
    const property = fc.property(seeds, (seed) => {
      const dice = new Dice(seed);
      const characters = dice.pick(dice.below(5) > 0 ? valid : EDGES).split('');
      dice.some(0, 2, () =>
        characters.splice(
          dice.below(characters.length + 1),
          dice.below(2),
          ...dice.some(0, 1, () => dice.pick('0123456789:/.-+tZa=[]%"\n '.split(''))),
        ),
      );
      const text = characters.join('');
      expect(
        format.test(text) ? wider.test(text) : !narrower.test(text),
        JSON.stringify(text),
      ).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: numRuns * 3 });
  },
);
