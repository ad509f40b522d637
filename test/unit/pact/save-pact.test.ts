import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { dropStale, savePact } from '../../../src/contracts/pact/write/save-pact.ts';
import { folderWith } from '../../support/folder.ts';

const pair = { consumer: 'billing', provider: 'shop' };
const FILE = 'billing-shop.json';
const NAMES = { consumer: { name: 'billing' }, provider: { name: 'shop' } };

const message = (type, examples = [{}], expected = { schema: true }) => ({
  kind: 'message',
  provider: 'shop',
  type,
  states: [],
  message: { expected, examples, metadata: {} },
});
const interactionsIn = (folder) => readPacts(folder).flatMap((pact) => pact.interactions);

test('pairs whose names join alike, or point elsewhere, each get a file in the folder', () => {
  const folder = folderWith();
  const pairs = [
    ['a-b', 'c'],
    ['a', 'b-c'],
    ['../up', '__proto__'],
    ['.', 'x/y z'],
  ];
  for (const type of ['first', 'second']) {
    for (const [consumer, provider] of pairs)
      savePact(folder, { consumer, provider }, 'w', [message(type)]);
  }
  const found = readPacts(folder).map((pact) => [
    pact.consumer,
    pact.provider,
    pact.interactions.length,
  ]);
  expect(found).toEqual(expect.arrayContaining(pairs.map((each) => [...each, 2])));
  expect(readdirSync(folder)).toHaveLength(pairs.length);
});

test('any example comes back whole, and the order of the writers leaves no trace', () => {
  const write = fc.tuple(
    fc.constantFrom('a', '__proto__', 'b "c"'),
    fc.jsonValue().map((v) => JSON.parse(JSON.stringify(v))),
  );
  fc.assert(
    fc.property(fc.array(write, { minLength: 1, maxLength: 5 }), (writes) => {
      const numbered = [...writes.entries()];
      const [first, second] = [numbered, numbered.toReversed()].map((order) => {
        const folder = folderWith();
        for (const [writer, [type, example]] of order)
          savePact(folder, pair, `${writer}`, [message(type, [example])]);
        return folder;
      });
      expect(readFileSync(join(first, FILE), 'utf8')).toBe(
        readFileSync(join(second, FILE), 'utf8'),
      );
      for (const [type, example] of writes) {
        expect(
          interactionsIn(first).find((each) => each.type === type).message.examples,
        ).toContainEqual(example);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a writer replaces its own examples, and an interaction stays until its last writer lets go', () => {
  const folder = folderWith();
  savePact(folder, pair, 'one', [message('t', [1])]);
  savePact(folder, pair, 'two', [message('t', [2])]);
  savePact(folder, pair, 'one', [message('t', [3])]);
  expect(interactionsIn(folder)[0].message.examples).toEqual([3, 2]);
  expect(dropStale(folder, (writer) => writer === 'one')).toEqual([]);
  expect(interactionsIn(folder)[0].message.examples).toEqual([2]);
  expect(dropStale(folder, () => true)).toMatchObject([{ key: 't' }]);
  expect(readdirSync(folder)).toEqual([]);
});

test('keeps losses and allowed look-alikes', () => {
  const folder = folderWith();
  const expected = {
    schema: {},
    allow: ['dry_run'],
    losses: [{ path: '', kind: 'refinement', direction: 'accepts-less' }],
  };
  savePact(folder, pair, 'w', [message('t', [{}], expected)]);
  expect(interactionsIn(folder)[0].message.expected).toEqual(expected);
});

test("keeps another tool's messages, and never replaces or drops them", () => {
  const theirs = {
    description: 'theirs',
    contents: { content: 1 },
    matchingRules: { body: { '$.content': { matchers: [{ match: 'integer' }] } } },
  };
  const folder = folderWith({
    [FILE]: { ...NAMES, messages: [theirs], metadata: { 'pact-js': { version: '16' } } },
  });
  const [before] = interactionsIn(folder);
  savePact(folder, pair, 'w', [message('ours')]);
  expect(() => savePact(folder, pair, 'w', [message('theirs')])).toThrow('from another tool');
  dropStale(folder, () => true);
  expect(interactionsIn(folder).map((each) => each.message)).toEqual([before.message]);
  expect(readPacts(folder)[0].document.metadata['pact-js']).toEqual({ version: '16' });
});

test("keeps another tool's numbers as they are spelt", () => {
  const theirs = '{"description":"theirs","contents":{"id":9007199254740993,"price":1.0}}';
  const text = JSON.stringify({ ...NAMES, messages: ['theirs'] }).replace('"theirs"', theirs);
  const folder = folderWith({ [FILE]: text });
  savePact(folder, pair, 'w', [message('ours')]);
  expect(readFileSync(join(folder, FILE), 'utf8')).toMatch(
    /"id": 9007199254740993,\s+"price": 1.0\s/,
  );
});

test.each([
  ['<<<<<<< HEAD', 'is not valid JSON'],
  [
    JSON.stringify({ ...NAMES, interactions: [{ description: 'get', request: {}, response: {} }] }),
    'before Pact V4',
  ],
])('leaves a file that it cannot merge into as it is %#', (text, reason) => {
  const folder = folderWith({ [FILE]: text });
  expect(() => savePact(folder, pair, 'w', [message('t')])).toThrow(
    new RegExp(`${FILE}: .*${reason}`),
  );
  expect(readFileSync(join(folder, FILE), 'utf8')).toBe(text);
  expect(readdirSync(folder)).toEqual([FILE]);
});

test('takes over the lock of a process that died', () => {
  const { pid } = spawnSync(process.execPath, ['--version']);
  const folder = folderWith({ [`.${FILE}.lock`]: `${pid} ${hostname()} x` });
  savePact(folder, pair, 'w', [message('t')]);
  expect(readdirSync(folder)).toEqual([FILE]);
});
