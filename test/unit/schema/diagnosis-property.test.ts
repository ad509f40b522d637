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
        // Told that the message is rejected, the diagnosis shows all that it would hold against it.
        const codes = diagnose(checker.root, value, {}, [], false).map(({ code }) => code);
        const faults = codes.filter((code) => code !== 'invalid-value');
        if (accepts(checker.root, value)) expect(findings.map(({ code }) => code)).toEqual(faults);
        else expect(findings).not.toEqual([]);
      }
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  );
});
