import { expect, test } from 'vitest';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { branchesTaken } from '../../../src/schema/union-branch.ts';

const tagged = (kind: string, field: string) => ({
  type: 'object',
  properties: { kind: { const: kind }, [field]: { type: 'number' } },
  required: ['kind', field],
});
const { anyOf: union = [] } = resolveSchema({
  anyOf: [
    tagged('circle', 'radius'),
    tagged('square', 'side'),
    { enum: ['none'] },
    { type: 'string', maxLength: 4 },
  ],
});

test.each([
  ['the tag outweighs the other fields', { kind: 'circle', side: 1 }, [0]],
  ['an unlisted tag takes no branch', { kind: 'oval', radius: 1 }, []],
  ['a wrong type takes no branch', 7, []],
  ['every branch that accepts the value is taken', 'none', [2, 3]],
  ['without its tag, an object takes the branch that it is most like', { Side: 1 }, [1]],
  ['a stray text takes the free-form branch', 'too long', [3]],
  ['the first of equals is taken', {}, [0]],
])('%s', (_, value, taken) => {
  expect(branchesTaken(union, value).map((branch) => union.indexOf(branch))).toEqual(taken);
});
