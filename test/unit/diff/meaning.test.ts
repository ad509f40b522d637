import { describe, expect, test } from 'vitest';
import { diff } from '../../../src/checks/diff/diff.ts';
import { renderChanges } from '../../../src/cli/commands/diff/render.ts';

const text = { type: 'string' };
const object = (properties, keywords = {}) => ({ type: 'object', properties, ...keywords });
const closed = (properties, keywords = {}) =>
  object(properties, { additionalProperties: false, ...keywords });
const tools = (tool) => ({ tools: [{ name: 'run', inputSchema: object({}), ...tool }] });
const codes = ({ findings }) => findings.map(({ code, path }) => `${code} ${path}`);
const printed = ({ changes, findings }) => renderChanges(changes, findings).join('\n');

describe('a description', () => {
  const described = (description) => object({ value: { type: 'number', description } });

  test.each([
    ['Timeout in milliseconds', 'Timeout in seconds', 'changed-unit'],
    ['Timeout (ms), at most 30 seconds', 'Timeout (s), at most 30 seconds', 'changed-unit'],
    ['In seconds', 'In ms (it was in seconds)', 'changed-unit'],
    ['Amount in USD cents', 'Amount in USD', 'changed-unit'],
    ['Price in EUR', 'Price in USD', 'changed-unit'],
    ['A fraction of the total', 'A percentage of the total', 'changed-unit'],
    ['Page, 0-based', 'Page, starting at 1', 'changed-unit'],
    ['Rows. Defaults to 30.', 'Rows (default: 100)', 'changed-default'],
    ['Timeout in milliseconds', 'How long to wait, in ms', undefined],
    ['In seconds, up to 5 minutes', 'In seconds, up to 2 hours', undefined],
    ['At most 5 minutes', 'At most 30 seconds', undefined],
    ['The second try', 'The time in ms of the second try', undefined],
    ['Amount in cents', 'Amount in US dollars, as cents', undefined],
    ['Rows. Defaults to 30.', 'How many rows (default 30)', undefined],
  ])('from "%s" to "%s" gives %s', (before, after, code) => {
    const result = diff(described(before), described(after));
    expect(codes(result)).toEqual(code ? [`${code} /value`] : []);
    expect(result.changes).toMatchObject([
      {
        deployFirst: code === 'changed-unit' ? 'neither' : 'either',
        edits: [{ path: '/value', keyword: 'description', before, after }],
      },
    ]);
    expect(result.ok).toBe(true);
  });
});

test('a default is followed through references, lists and recursion, and is told once', () => {
  const tree = (limit) =>
    object(
      { nodes: { items: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] } } },
      { $defs: { node: object({ limit: { default: limit }, next: { $ref: '#/$defs/node' } }) } },
    );
  const result = diff(tree(10), tree(null));
  expect(codes(result)).toEqual(['changed-default /nodes/*/limit']);
  expect(printed(result)).toContain('from 10 to null');
  expect(printed(result)).not.toContain('either order');
});

test('a first default is a warning, unless the field was required or the default is empty', () => {
  const flag = (keywords, required: string[] = []) => object({ hidden: keywords }, { required });
  expect(codes(diff(flag({}), flag({ default: true })))).toEqual(['changed-default /hidden']);
  expect(codes(diff(flag({}), flag({ default: false })))).toEqual([]);
  expect(codes(diff(flag({}, ['hidden']), flag({ default: true })))).toEqual([
    'missing-field /hidden',
  ]);
});

test.each([
  [
    { readOnlyHint: true },
    { destructiveHint: true },
    'read-only, non-destructive, or safe to repeat',
  ],
  [{ readOnlyHint: true }, undefined, 'read-only'],
  [{ destructiveHint: false }, {}, 'non-destructive'],
  [{ idempotentHint: true }, { idempotentHint: false }, 'safe to repeat'],
  [{ openWorldHint: false }, { openWorldHint: true }, 'confined'],
  [{ destructiveHint: false }, { readOnlyHint: true }, undefined],
  [{ title: 'Run' }, { title: 'Run it' }, undefined],
])('the hints %j and then %j lose: %s', (before, after, lost) => {
  const result = diff(tools({ annotations: before }), tools({ annotations: after }));
  expect(codes(result)).toEqual(lost ? ['lost-safety-hint '] : []);
  expect(printed(result)).toContain(lost ? `no longer marked as ${lost}` : 'annotations.');
});

test('a hint that is only spelt out is no change', () => {
  expect(diff(tools({}), tools({ annotations: { readOnlyHint: false } })).changes).toEqual([]);
});

test('a new optional argument breaks no old receiver, but a new field of an output may', () => {
  const [old, grown] = [closed({ id: text }), closed({ id: text, note: text })];
  const result = diff(tools({ inputSchema: old }), tools({ inputSchema: grown }));
  expect(result).toEqual({
    ok: true,
    findings: [],
    changes: [{ subject: 'run', change: 'changed', deployFirst: 'receivers' }],
  });
  const stricter = closed({ id: { ...text, minLength: 1 }, note: text });
  expect(diff(old, stricter).changes[0]?.deployFirst).toBe('senders');
  expect(diff(old, { ...grown, required: ['note'] }).changes[0]?.deployFirst).toBe('neither');
  expect(diff(old, closed({ note: text })).changes[0]?.deployFirst).toBe('neither');
  expect(diff(tools({ outputSchema: old }), tools({ outputSchema: grown })).ok).toBe(false);
});

test.each([
  [{ properties: { id: text } }, { id: text }],
  [{ $ref: '#' }, { id: text }],
  [text, { id: text, inner: object({ extra: text }) }],
])('other fields that gain the schema %j break old senders', (others, fields) => {
  expect(diff(object(fields), object(fields, { additionalProperties: others })).ok).toBe(false);
});

test('a new optional field breaks nobody, however strict it is inside', () => {
  const list = { type: 'array', items: closed({ id: text }, { required: ['id'] }) };
  for (const added of [list, closed({ id: text })])
    expect(diff(object({ id: text }), object({ id: text, added })).ok).toBe(true);
});

test('errors come first, and a repeated warning takes one line', () => {
  const list = (inputSchema, last) => ({
    tools: [...['a', 'b', 'c'].map((name) => ({ name, inputSchema })), ...last],
  });
  const result = diff(
    list(object({ id: text }), [{ name: 'z' }]),
    list(object({ id: text, note: text }), []),
  );
  const lines = printed(result).split('\n');
  expect(lines[0]).toMatch(/^z: removed/);
  expect(lines.filter((line) => line.includes('/note'))).toEqual([
    expect.stringMatching(/^3 warnings: .* a \/note, b \/note, c \/note\.$/),
  ]);
});
