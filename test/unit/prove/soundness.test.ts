import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exampleOf } from '../../../src/schema/prove/example.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { Dice, seeds } from '../../support/random-schema.ts';

// A long run can be shared among processes, each with a seed of its own.
const firstSeed = Number(process.env.PROVE_SEED ?? 1);
const numRuns = Number(process.env.PROVE_CASES ?? 1000);

test('no value contradicts a verdict on random pairs', { timeout: 0 }, () => {
  const verdicts = { compatible: 0, breaking: 0, unknown: 0 };
  const property = fc.property(seeds, (seed) => {
    const { sender, receiver, values } = new Dice(seed).pair();
    const { verdict, witness } = proveParties({ schema: sender }, { schema: receiver });
    verdicts[verdict]++;
    const [sent, accepted] = [resolveSchema(sender), resolveSchema(receiver)];
    const breaks = (value: unknown) => accepts(sent, value) && !accepts(accepted, value);
    const pair = JSON.stringify({ sender, receiver });
    if (verdict === 'breaking') expect(breaks(witness), pair).toBe(true);
    if (verdict === 'compatible') expect(values().filter(breaks), pair).toEqual([]);
  });
  fc.assert(property, { seed: firstSeed, numRuns });
  expect(verdicts.compatible).toBeGreaterThan(numRuns / 4);
  expect(verdicts.breaking).toBeGreaterThan(numRuns / 4);
  expect(verdicts.unknown).toBeLessThan(numRuns / 100);
});

test('a schema that some value meets has an example', { timeout: 0 }, () => {
  const property = fc.property(seeds, fc.boolean(), (seed, full) => {
    const { sender, values } = new Dice(seed).pair();
    fc.pre(!JSON.stringify(sender).includes('\\\\1'));
    const node = resolveSchema(sender);
    const example = exampleOf([node], { full });
    const isMet = values().some((value) => accepts(node, value));
    expect(example === undefined ? !isMet : accepts(node, example), JSON.stringify(sender)).toBe(
      true,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
