import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { directionsOf } from '../../../src/contracts/pact/directions.ts';
import { parsePact } from '../../../src/contracts/pact/parse-pact.ts';
import { readPublished, writePublished } from '../../../src/contracts/pact/published-files.ts';
import { indexPublished } from '../../../src/contracts/pact/published.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { folderWith } from '../../support/folder.ts';

const pactOf = (interaction) => ({
  consumer: { name: 'billing' },
  provider: { name: 'shop' },
  interactions: [{ description: 'an invoice', ...interaction }],
});
const read = (interaction) => parsePact(pactOf(interaction)).interactions[0];
const ruled = (contents, matcher) => ({
  contents: { v: contents },
  matchingRules: { body: { '$.v': { matchers: [matcher] } } },
});
const accepts = (schema, value) => createChecker({ schema }).check(value).length === 0;

describe('a pact from another tool', () => {
  const rule = { matchers: [{ match: 'type' }] };
  const v4 = {
    type: 'Asynchronous/Messages',
    providerStates: [{ name: 'open', params: {} }],
    matchingRules: { content: { '$.id': rule } },
  };

  test.each([
    {
      providerState: 'open',
      content: { id: 1 },
      matchingRules: { '$.body.id': { match: 'type' } },
    },
    {
      providerStates: [{ name: 'open', params: null }],
      contents: { id: 1 },
      matchingRules: { body: { '$.id': rule } },
    },
    { ...v4, contents: { content: { id: 1 } } },
    {
      ...v4,
      contents: { content: btoa('{"id":1}'), contentType: 'application/json', encoded: 'base64' },
    },
  ])('reads alike in any version %#', (interaction) => {
    expect(read(interaction)).toMatchObject({ origin: 'lifted', states: [{ name: 'open' }] });
    expect(directionsOf(read(interaction))).toEqual([
      {
        role: 'message',
        route: { from: 'shop', to: 'billing', type: 'an invoice' },
        examples: [{ id: 1 }],
        expected: {
          schema: { type: 'object', properties: { id: { type: 'number' } }, required: ['id'] },
        },
      },
    ]);
  });

  test('a regex must match the whole text', () => {
    const { schema } = read(ruled('red', { match: 'regex', regex: 'red|blue' })).message.expected;
    expect(['blue', 'reddish', 'sky blue'].map((v) => accepts(schema, { v }))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('a request takes no other keys, and a reply does', () => {
    const part = { contents: { content: { id: 1 } } };
    const directions = directionsOf(
      read({ type: 'Synchronous/Messages', request: part, response: [part] }),
    );
    expect(directions.map(({ expected }) => accepts(expected.schema, { id: 1, more: 2 }))).toEqual([
      false,
      true,
    ]);
  });

  test('metadata is lifted too, without the content type', () => {
    const metaData = { 'Content-Type': 'application/json', 'kafka.key': 'a', topic: 'b' };
    const { metadataSchema } = read({
      metaData,
      matchingRules: { metadata: { 'kafka.key': rule } },
    }).message;
    expect(['b', 'c'].map((topic) => accepts(metadataSchema, { 'kafka.key': 'z', topic }))).toEqual(
      [true, false],
    );
  });

  test.each([
    [{ request: { path: '/' }, response: { status: 200 } }, 'classic HTTP'],
    [{ contents: '<a/>', metadata: { contentType: 'text/xml' } }, 'text/xml'],
    [{ contents: {}, pluginConfiguration: { csv: {} } }, 'plugin'],
    [ruled('1.0.0', { match: 'semver' }), 'semver'],
    [ruled('a', { match: 'regex', regex: '[[:alpha:]]+' }), 'JavaScript has no equal'],
    [ruled('a', { match: 'regex', regex: '(?>a)++' }), 'JavaScript has no equal'],
    [ruled('1.50', { match: 'regex', regex: '\\d+\\.\\d{2}' }), 'other values'],
    [ruled('Monday', { match: 'date', format: 'EEEE' }), 'date format'],
  ])('leaves what it cannot lift exactly to the stock verifier %#', (interaction, reason) => {
    expect(read(interaction)).toMatchObject({
      origin: 'stock',
      stockReason: expect.stringContaining(reason),
    });
    expect(directionsOf(read(interaction))).toEqual([]);
  });
});

test.each([
  [[], 'is not a pact'],
  [{ consumer: { name: 'a' } }, '/provider/name must be a string'],
  [{ ...pactOf({}), interactions: {} }, '/interactions must be a list'],
  [pactOf({ type: 'Other' }), '/interactions/0/type must be one of'],
  [
    pactOf({ comments: { agentPact: { format: 3 } } }),
    '/interactions/0/comments/agentPact/format is 3',
  ],
  [
    pactOf({ comments: { agentPact: { format: 1, type: 't' } } }),
    '/interactions/0/comments/agentPact/schema must be a JSON Schema',
  ],
])('a faulty pact is named with the place %#', (document, message) => {
  expect(() => readPacts(folderWith({ 'a.json': document }))).toThrow(`a.json: ${message}`);
});

test('a folder of pacts may hold other files, and a missing one is an error unless optional', () => {
  const folder = folderWith({
    'a.json': `\uFEFF${JSON.stringify(pactOf({}))}\r\n`,
    'README.md': '#',
    '._a.json': 'x',
  });
  expect(readPacts(folder)).toHaveLength(1);
  expect(() => readPacts(join(folder, 'none'))).toThrow('no such file');
  expect(readPacts(join(folder, 'none'), { optional: true })).toEqual([]);
});

describe('published schemas', () => {
  test('are found by route, and one for the counterpart wins', async () => {
    const folder = folderWith({
      'shop/sends/bill.schema.json': { title: 'all' },
      'shop/sends/billing/bill.schema.yaml': 'title: narrowed',
      'shop/accepts/order.schema.yml': 'title: served',
      'shop/sends/notes.txt': '',
      'README.md': '',
    });
    const index = indexPublished(await readPublished(folder));
    expect(index.sends({ from: 'shop', to: 'mailer', type: 'bill' }).schema.title).toBe('all');
    expect(index.sends({ from: 'shop', to: 'billing', type: 'bill' }).schema.title).toBe(
      'narrowed',
    );
    expect(index.accepts({ from: 'any', to: 'shop', type: 'order' }).schema.title).toBe('served');
    expect(index.sends({ from: 'shop', to: 'any', type: 'order' })).toBeUndefined();
  });

  test('come back as they were written, whatever their names', async () => {
    const folder = folderWith();
    const schemas = [
      {
        agent: '../a',
        direction: 'sends',
        peer: 'b/c',
        type: 'tools/list',
        schema: { type: 'object' },
        allow: ['x'],
      },
      { agent: '__proto__', direction: 'accepts', type: '100%.', schema: false },
    ];
    writePublished(folder, schemas);
    expect(await readPublished(folder)).toEqual(schemas);
  });

  test.each([
    [{ 'a/sends/t.schema.json': {}, 'a/sends/t.schema.yaml': '{}' }, 'describe the same type'],
    [{ 'a/sends/t.schema.json': { type: 'strnig' } }, 't.schema.json: '],
    [
      { 'a/sends/t.schema.json': { 'x-agent-pact': { allow: 'x' } } },
      '/x-agent-pact/allow must be a list',
    ],
  ])('a fault is named with its file %#', async (files, message) => {
    await expect(readPublished(folderWith(files))).rejects.toThrow(message);
  });
});
