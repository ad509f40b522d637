import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createChecker } from '../../../src/schema/checker.ts';
import { diagnose } from '../../../src/schema/diagnosis/diagnose.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { Dice, seeds } from '../../support/random-schema.ts';

test('the diagnosis explains every rejection, invents none, and loses nothing by its short cuts', () => {
  fc.assert(
    fc.property(seeds, (seed) => {
      const dice = new Dice(seed);
      const checker = createChecker({ schema: dice.schema() });
      for (let round = 0; round < 12; round++) {
        const value = dice.value();
        const findings = checker.check(value);
        const rejections = findings.filter(({ code }) => code !== 'lookalike-field');
        if (accepts(checker.root, value)) expect(rejections).toEqual([]);
        else expect(findings).not.toEqual([]);
        expect(findings.length > 0).toBe(diagnose(checker.root, value).length > 0);
      }
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  );
});
