import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveSchema } from '../../src/schema/resolve.ts';
import { Dice } from '../support/random-schema.ts';
import { randomLine, scannerTrial } from '../support/scanner-trial.ts';
import { shared } from '../support/shared.ts';

const SUITE = shared('data/json-schema-test-suite');

function* filesOf(folder: string) {
  for (const file of readdirSync(join(SUITE, folder), { recursive: true }).map(String)) {
    if (file.endsWith('.json'))
      yield [file, JSON.parse(readFileSync(join(SUITE, folder, file), 'utf8'))];
  }
}

const documents = Object.fromEntries(
  [...filesOf('remotes')].map(([file, schema]) => [`http://localhost:1234/${file}`, schema]),
);

test.each([
  ['draft7', 'draft-07'],
  ['draft2019-09', '2019-09'],
  ['draft2020-12', '2020-12'],
] as const)(
  'the scanner accepts nothing that the validator rejects in the suite of %s',
  (folder, draft) => {
    const dice = new Dice(1);
    const totals = { sound: 0, accepted: 0 };
    for (const [, groups] of filesOf(join('tests', folder))) {
      for (const { schema, tests } of groups) {
        const trial = scannerTrial([resolveSchema(schema, { documents, draft })]);
        for (const { data: body } of tests) {
          const { isSound, isAccepted } = trial(
            JSON.stringify({ from: 'a', to: 'b', type: 't', body }),
          );
          totals.sound += Number(isSound);
          totals.accepted += Number(isAccepted);
          for (let round = 0; round < 4; round++) trial(randomLine(dice, body));
        }
      }
    }
    expect(totals.sound).toBeGreaterThan(500);
    expect(totals.accepted).toBeGreaterThan(0.95 * totals.sound);
  },
);
