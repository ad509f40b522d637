import fc from 'fast-check';
import { expect, test } from 'vitest';
import { infer as inferFiles } from '../../../src/entries/tools.ts';
import { Inference } from '../../../src/authoring/infer/inference.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { folderWith } from '../../support/folder.ts';

function infer(bodies, { open = false, counts = false, redacted } = {}) {
  const inference = new Inference();
  for (const body of structuredClone(bodies)) {
    inference.add({ from: 'a', to: 'b', type: 't', body, redacted });
  }
  const { $schema: _, ...schema } = inference.finish({ open, counts })[0].schema;
  return schema;
}
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const uuid = (n) => `${String(n).padStart(8, '0')}-7a4d-4e9b-8c55-0d1e2f3a4b5c`;

test('finds required and optional fields, nulls, formats and enums, with counts', () => {
  const bodies = times(30, (n) => ({
    id: uuid(n),
    state: ['open', 'paid'][n % 2],
    parent: n % 3 ? n : null,
    ...(n < 6 && { due: '2027-01-31T09:30:00Z' }),
  }));
  expect(infer(bodies, { counts: true })).toEqual({
    type: 'object',
    properties: {
      id: { type: 'string', format: 'uuid', 'x-seen': 30 },
      state: { type: 'string', enum: ['open', 'paid'], 'x-seen': 30 },
      parent: { anyOf: [{ type: 'integer' }, { type: 'null' }], 'x-seen': 30 },
      due: { type: 'string', format: 'date-time', 'x-seen': 6 },
    },
    required: ['id', 'state', 'parent'],
    additionalProperties: false,
    'x-seen': 30,
  });
});

test('finds a tagged union by its shapes, whatever the tag is called', () => {
  const bodies = times(300, (n) =>
    n % 3
      ? { colour: ['red', 'blue'][n % 2], how: 'card', detail: { last4: 'x' } }
      : { colour: ['red', 'blue'][n % 2], how: 'cash', detail: { till: n } },
  );
  expect(infer(bodies).anyOf).toMatchObject([
    { properties: { how: { const: 'cash' }, detail: { required: ['till'] } } },
    { properties: { how: { const: 'card' }, detail: { required: ['last4'] } } },
  ]);
});

test('finds a version that first appears late', () => {
  const bodies = [...times(500, () => ({ version: 1, a: 1 })), { version: 2, b: 1 }];
  expect(infer(bodies).anyOf).toMatchObject([
    { required: ['version', 'a'] },
    { required: ['version', 'b'] },
  ]);
});

test('a field that only takes a few values does not make a union', () => {
  expect(infer(times(100, (n) => ({ type: ['a', 'b'][n % 2], n }))).properties.type.enum).toEqual([
    'a',
    'b',
  ]);
});

test('copies no production value', () => {
  const people = ['ann', 'bob', 'cyd', 'dee', 'eve', 'fay', 'gus', 'hal', 'ivy', 'jon'];
  const bodies = times(100, (n) => ({
    customer: people[n % 2],
    approvedBy: people[n % 2],
    region: 'ann',
    label: n === 0 ? 'ann' : 'bob',
    byMail: { 'ann@example.com': n },
    byPerson: { [people[n % 10]]: n },
    byId: { [uuid(n)]: true },
  }));
  const schema = infer(bodies);
  expect(JSON.stringify(schema)).not.toMatch(/ann|bob|7a4d/);
  expect(schema.properties.byPerson).toEqual({
    type: 'object',
    additionalProperties: { type: 'integer' },
  });
});

test('a redacted field is known to be there, and nothing more', () => {
  expect(infer([{ token: '[REDACTED]' }], { redacted: ['/token'] })).toMatchObject({
    properties: { token: {} },
    required: ['token'],
  });
});

test('a schema inferred from any traffic accepts all of that traffic', () => {
  const key = fc.constantFrom(
    'type',
    'version',
    'a',
    'dry_run',
    'dryRun',
    'x@y',
    '7',
    '__proto__',
    'toString',
  );
  const word = fc.constantFrom('v1', 'v2', 'open', '2027-01-31', uuid(1), 'a@b.co', '');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(word, fc.integer({ min: 0, max: 2 }), fc.jsonValue({ maxDepth: 1 })),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
      fc.record({ type: word, version: fc.constantFrom(1, 2, 'v1'), a: tie('value') }),
    ),
  }));
  const bursts = fc.array(fc.tuple(value, fc.constantFrom(1, 1, 7, 130)), {
    minLength: 1,
    maxLength: 15,
  });
  fc.assert(
    fc.property(bursts, fc.boolean(), (pairs, open) => {
      const bodies = JSON.parse(JSON.stringify(pairs.flatMap(([body, n]) => times(n, () => body))));
      const checker = createChecker({ schema: infer(bodies, { open }) });
      for (const body of bodies) {
        const findings = checker
          .check(body)
          .filter(({ code }) => !open || code !== 'lookalike-field');
        expect(findings).toEqual([]);
      }
    }),
    { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) },
  );
});

test('copies no credential, as a member of an enum or as a key', () => {
  const key = 'sk-proj-abcdefghijklmnopqrst';
  const bodies = times(60, (n) => ({
    pwd: ['hunter', 'swordfish'][n % 2],
    used: key,
    by: { [key]: n },
    mode: key,
  }));
  expect(JSON.stringify(infer(bodies))).not.toMatch(/hunter|swordfish|sk-/);
});

test('copies no name of a person, under the usual words for one', () => {
  const bodies = times(60, (n) => {
    const who = ['alice', 'bob'][n % 2];
    return { approver: who, reviewers: [who], patient: who, reviewerVote: ['aye', 'nay'][n % 2] };
  });
  const text = JSON.stringify(infer(bodies));
  expect(text).not.toMatch(/alice|bob/);
  expect(text).toContain('aye');
});

test('a route recorded at both ends gives what one end does, and so no key or rare value leaks', () => {
  const bodies = times(12, (n) => ({
    mood: ['calm', 'glad'][n % 2],
    by: { ['abcdefghijkl'[n % 6]]: n },
  }));
  const fromSides = (sides, some) => {
    const inference = new Inference();
    for (const body of some) {
      for (const side of sides) inference.add({ from: 'a', to: 'b', type: 't', body, side });
    }
    return inference.finish({ counts: true });
  };
  for (const some of [bodies, bodies.slice(0, 3)]) {
    const routes = fromSides(['sender', 'receiver'], some);
    expect(routes).toEqual(fromSides(['sender'], some));
    expect(routes).toMatchObject([{ messages: some.length, schema: { 'x-seen': some.length } }]);
  }
});

test('says when a limit leaves a place unchecked', async () => {
  const body = times(40, () => 0).reduce((inner) => ({ inner }), 1);
  const folder = folderWith({ 'a.jsonl': { from: 'a', to: 'b', type: 't', body } });
  expect((await inferFiles(folder)).findings).toMatchObject([{ code: 'inference-limit' }]);
});

test('a union is still found when messages are too large to hold back', () => {
  const rows = times(100_000, () => 0);
  const inference = new Inference();
  for (let n = 0; n < 30; n++) {
    const body = n % 2 ? { how: 'card', rows } : { how: 'cash', till: n, rows };
    inference.add({ from: 'a', to: 'b', type: 't', body });
  }
  expect(inference.finish({})[0].schema.anyOf).toHaveLength(2);
});
