import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { lint, lintRules } from '../../../src/entries/tools.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const faults = (schema, options?) =>
  lint(schema, options).findings.map(({ code, path }) => `${code} ${path}`);

test.each(lintRules.map((rule) => [rule.id, rule]))(
  '%s tells its fixtures apart',
  (id, { profile, severity, failing, passing }) => {
    expect(lint(failing, { profile }).findings).toContainEqual(
      expect.objectContaining({ code: id, severity }),
    );
    expect(
      lint(passing, { profile }).findings.filter(
        (found) => found.code === id || found.severity === 'error',
      ),
    ).toEqual([]);
  },
);

test.each([
  [{ properties: { a: {}, b: {} }, oneOf: [{ required: ['a'] }, { required: ['b'] }] }, []],
  [
    {
      allOf: [{ $ref: '#/$defs/base' }, { required: ['a'] }],
      $defs: { base: { properties: { a: {} } } },
    },
    [],
  ],
  [{ properties: { gone: false, never: { not: {} } }, not: { required: ['x'] } }, []],
  [
    { allOf: [{ properties: { a: {} } }], required: ['a'], additionalProperties: false },
    ['required-undeclared /required/0'],
  ],
  [
    { type: 'object', properties: { n: { minimum: 5, maximum: 1 } }, required: ['n'] },
    ['unsatisfiable /properties/n/minimum'],
  ],
  [{ type: 'string', pattern: '^\\d{5}$', maxLength: 4 }, ['unsatisfiable ']],
  [{ type: 'string', pattern: '^\\d{5}$', minLength: 6 }, ['unsatisfiable ']],
  [{ type: 'string', anyOf: [{ type: 'number' }, { type: 'null' }] }, ['unsatisfiable ']],
  [{ oneOf: [{ enum: [1, 2] }, { enum: [2, 3] }] }, ['overlapping-one-of /oneOf']],
  [{ type: 'string', enum: [1] }, ['unsatisfiable ']],
  [{ type: 'object', properties: { next: { $ref: '#' } }, required: ['next'] }, ['unsatisfiable ']],
  [
    { type: 'object', requried: [], properties: { at: { format: 'datetime' } } },
    ['misspelt-keyword /requried', 'misspelt-keyword /properties/at/format'],
  ],
])('the general rules find what is wrong and nothing else (%#)', (schema, expected) => {
  expect(faults(schema)).toEqual(expected);
});

test('a large union needs no search when its referenced branches have a tag', () => {
  const names = Array.from({ length: 100 }, (_, n) => `n${n}`);
  const union = (required) => ({
    oneOf: names.map((name) => ({ $ref: `#/$defs/${name}` })),
    $defs: Object.fromEntries(
      names.map((name) => [
        name,
        { type: 'object', properties: { kind: { const: name } }, required },
      ]),
    ),
  });
  expect(faults(union(['kind']))).toEqual([]);
  expect(faults(union([]))).toEqual(['overlapping-one-of /oneOf']);
});

test('a union with too many branches to compare is not passed in silence', () => {
  const range = (_, n) => ({ type: 'number', minimum: n, exclusiveMaximum: n + 1 });
  expect(faults({ oneOf: Array.from({ length: 70 }, range) })).toEqual(['search-limit ']);
});

test('a field that is named like a keyword is no keyword', () => {
  const properties = { oneOf: { type: 'string' }, minimum: { type: 'string' } };
  const schema = {
    type: 'object',
    properties,
    required: ['oneOf', 'minimum'],
    additionalProperties: false,
  };
  expect(faults(schema, { profile: ['openai', 'anthropic', 'gemini', 'flat'] })).toEqual([]);
});

test('a contract is linted in both directions, with what its export loses', () => {
  const call = contract('t', {
    request: z.object({ n: z.preprocess(Number, z.number()), m: z.coerce.number() }),
    response: z.string().refine(Boolean),
  });
  expect(lint(call)).toMatchObject({
    ok: true,
    findings: [
      { code: 'export-loss', type: 't', path: '/properties/n' },
      { code: 'export-loss', type: 't.result', path: '' },
    ],
  });
});

describe('the command', () => {
  const files = {
    'good.schema.yaml':
      'type: object\r\nproperties: { a: { type: string, maxLength: 3 } }\r\nrequired: [a]\r\nadditionalProperties: false',
    'more/open.schema.json': { type: 'object', properties: {} },
    'empty/notes.txt': '',
    'node_modules/other/its.schema.json': { type: 'object' },
    'bad.json': { type: 'strnig' },
    'tools.json': { tools: [] },
  };
  const run = (...args: string[]) => agentPact(['lint', ...args], { cwd: folderWith(files) });

  test('names the file, the place, the fix and the rule', async () => {
    const { status, stdout } = await run('.', '--profile', 'openai');
    expect(stdout).toContain(
      'more/open.schema.json\n  (root)  is an open object. Set additionalProperties to false. [openai-open-object]',
    );
    expect([status, stdout.split('\n').at(-2)]).toEqual([
      1,
      '2 schemas linted: 1 error, 1 warning.',
    ]);
  });

  test('holds in spite of a warning, unless warnings are denied', async () => {
    const args = ['good.schema.yaml', '--profile', 'openai', '--json'];
    expect(await run(...args)).toMatchObject({
      status: 0,
      json: { ok: true, findings: [{ path: '/properties/a/maxLength', file: 'good.schema.yaml' }] },
    });
    expect(await run(...args, '--deny-warnings')).toMatchObject({ status: 1, json: { ok: false } });
    expect((await run(...args, '--skip', 'openai-uncertain')).json.findings).toEqual([]);
  });

  test.each([
    [['empty'], 3, ''],
    [['bad.json'], 2, 'bad.json: is not a valid JSON Schema'],
    [['tools.json'], 3, ''],
    [['absent.json'], 2, 'absent.json: no such file'],
    [['.', '--profile', 'openia'], 2, 'Did you mean openai?'],
  ])('%j is no pass', async (args, status, reason) => {
    expect(await run(...args)).toMatchObject({ status, stderr: expect.stringContaining(reason) });
  });
});

test('skip may be one rule, as profile may be one profile', () => {
  const schema = { type: 'object' };
  expect(faults(schema, { profile: 'flat' })).toEqual(['flat-open-object ']);
  expect(faults(schema, { profile: 'flat', skip: 'flat-open-object' })).toEqual([]);
});
