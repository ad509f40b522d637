import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { lint } from '../../../src/checks/lint/lint.ts';
import { contract } from '../../../src/contracts/contract.ts';
import { createHarness } from '../../../src/entries/index.ts';
import { wireBody } from '../../../src/checks/verify/wire-body.ts';
import { verifySender } from '../../../src/checks/verify/verify-sender.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { warningsOn } from '../../../src/schema/diagnosis/diagnose.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';
import { line, pactWith, replayOf } from '../replay/support.ts';

const Search = z.object({
  query: z.string().optional(),
  limit: z.number().optional(),
  since: z.iso.datetime({ offset: true }).optional(),
});
const search = contract('search', Search);
const schema = {
  type: 'object',
  properties: {
    query: { type: 'string' },
    limit: { type: 'number' },
    since: { type: 'string', format: 'date-time' },
  },
};
const checker = createChecker({ schema });
const harness = createHarness('tools', {
  tools: [{ tool: { name: 'search', inputSchema: schema }, run: () => 1 }],
});
const replayed = (body) =>
  replayOf(line(body), {}, { 'pacts/billing-shop.json': pactWith(schema) });
const words = ({ code, message, fix }) => ({ code, message, fix });
const guarded = (body) => search.message.receive(body).findings;

describe('text that should be JSON', () => {
  test.each([
    ['{"query": "ca', 'cut off before'],
    ['{"query": "a", "limit": 1', 'cut off before'],
    ['{"query": [tru', 'cut off before'],
    ['{"limit": 1.', 'cut off before'],
    ['{"que', 'cut off before'],
    ['{"query"=>"a"}', 'Ruby'],
    ['{\\"query\\":\\"a\\"}', 'quotes are escaped'],
    ['```json\n{"query":', 'cut off before'],
    ['<think>Use {"query": 1}, or', 'cut off inside a <think>'],
    ['<think>Use {"query": 1}</think>\n{"query": "a"}', 'has a <think> block'],
    ['So.</think>{"query": "a"}', 'has a <think> block'],
    ['starting\n{}', 'prose or other text before'],
    ['Sure! {"query": "a"}', 'prose or other text before'],
    ['{"query": "a"} I hope that "helps', 'prose or other text after'],
    ['```json\n{"query": "a"}\n```', 'code fence'],
    ['<tool_call>{"query": "a"}</tool_call>', 'has a tag'],
    ['{"query": "a"}{"query": "b"}', 'more than one JSON value'],
    ['{"query": "a"}}', 'closes more brackets'],
    ["{'query': 'a'}", 'single quotes as in Python'],
    ['{"query": None}', "Python's True, False or None"],
    ['{"query": undefined}', "another language's literal"],
    ['{"limit": NaN}', 'no NaN'],
    ['{query: "a"}', 'a key is without double quotes'],
    ['{"query": "a",}', 'a comma follows the last item'],
    ['{"query": "a" // why\n}', 'no comments'],
    ['{"query": "a\nb"}', 'line break'],
    ['{"query": "say "hi" now"}', 'double quote that is not escaped'],
    ['I cannot help with that.', 'is prose'],
  ])('%j gets one diagnosis everywhere: %s', async (text, cause) => {
    expect(() => JSON.parse(text)).toThrow(SyntaxError);
    const found = checker.check(text).map(words);
    expect(found).toMatchObject([{ message: expect.stringContaining(cause) }]);
    expect(guarded(text).map(words)).toEqual(found);
    expect((await harness.call('search', text)).findings.map(words)).toEqual(found);
    expect([words(wireBody({ bytes: Buffer.from(text) }).fault)]).toEqual(found);
  });

  test('so do check and replay', async () => {
    const text = '{"query": "ca';
    const found = checker.check(text).map(words);
    const cwd = folderWith({ 's.json': schema });
    const checked = await agentPact(['check', '--schema', 's.json', '-', '--json'], {
      cwd,
      input: text,
    });
    expect(checked).toMatchObject({ status: 1, json: { findings: found } });
    expect((await replayed(text)).groups).toMatchObject(found);
  });

  test('a sentence with brackets, where a list belongs, is one value', () => {
    const list = createChecker({ schema: { type: 'array', items: { type: 'string' } } });
    expect(list.check('see [1] and {name}')).toMatchObject([{ code: 'value-for-list' }]);
  });
});

describe('wrapped fields', () => {
  const wrapped = [
    { code: 'wrapped-fields', path: '/input', fix: expect.stringContaining('up a level') },
  ];

  test.each([{ query: 'a' }, '{"query":"a"}'])(
    '%j under input fails, though every field is optional',
    async (input) => {
      expect(Search.parse({ input })).toEqual({});
      expect(checker.check({ input })).toMatchObject(wrapped);
      expect(guarded({ input })).toMatchObject(wrapped);
      expect((await harness.call('search', { input })).findings).toMatchObject(wrapped);
      expect((await replayed({ input })).groups).toMatchObject(wrapped);
    },
  );

  test.each([{ query: 'a' }, '{"query":"a"}', { query: 'a', limit: 1, other: 1 }])(
    "%j fails under the tool's name too",
    async (inner) => {
      const body = { search: inner };
      const found = [{ ...wrapped[0], path: '/search' }];
      expect(checker.check(body)).toMatchObject(found);
      expect(guarded(body)).toMatchObject(found);
      expect((await harness.call('search', body)).findings).toMatchObject(found);
      expect((await replayed(body)).groups).toMatchObject(found);
    },
  );

  test.each([
    { trace: { query: 'a', span: 1 } },
    { trace: { query: 'a' }, user: 1 },
    { trace: { query: 'a' }, limit: 1 },
    { trace: {} },
    { trace: 'query' },
  ])('%j may be data that the receiver does not read', async (body) => {
    expect(checker.check(body)).toEqual([]);
    expect((await replayed(body)).groups).toEqual([]);
  });

  test('a missing field is told to move up, whatever wraps it', () => {
    const { message } = contract('search', Search.required().pick({ query: true }));
    const fix = expect.stringContaining('up a level');
    expect(message.receive({ input: { query: 'a' } }).findings).toMatchObject(wrapped);
    expect(message.receive({ search: { query: 'a' } }).findings).toMatchObject([
      { code: 'missing-field', fix },
    ]);
  });

  test('a key that is declared, allowed, beside the fields or of other content is no wrapper', () => {
    const input = { query: 'a' };
    const declared = { properties: { ...schema.properties, input: {} } };
    expect(createChecker({ schema: declared }).check({ input })).toEqual([]);
    expect(createChecker({ schema, allow: ['input'] }).check({ input })).toEqual([]);
    expect(checker.check({ input, limit: 1 })).toEqual([]);
    expect(checker.check({ input: { other: 1 } })).toEqual([]);
  });

  test.each(['input', 'search'])('a proof finds the sender that wraps in %s', (key) => {
    const sender = objectWith({ [key]: schema }, { additionalProperties: false });
    expect(proveParties({ schema: sender }, { schema })).toMatchObject({
      ok: false,
      findings: [{ ...wrapped[0], path: `/${key}` }],
    });
  });
});

test.each(['', 'null', 'N/A', 'None'])(
  'an optional field that fails with %j is to be left out',
  (none) => {
    for (const body of [{ limit: none }, { since: none }]) {
      for (const [{ fix }] of [checker.check(body), guarded(body)])
        expect(fix).toMatch(/^Leave it out/);
    }
    expect(checker.check({ query: none })).toEqual([]);
    const [needed] = createChecker({ schema: objectWith(schema.properties) }).check({
      query: '',
      limit: none,
    });
    expect(needed.fix).not.toMatch(/Leave it out/);
  },
);

describe('times', () => {
  test.each(['2027-01-31T09:30:00', '2027-01-31T09:30:00.123456'])('%s has no zone', (since) => {
    for (const [found] of [checker.check({ since }), guarded({ since })]) {
      expect(found).toMatchObject({
        code: 'wrong-format',
        message: 'is a time without a time zone.',
      });
    }
  });

  test.each(['T09:30:00+0000', 'T09:30:00-05', ' 09:30:00Z', 'T09:30:00+00:00', 'T09:30:00Z'])(
    '%j is warned of if Zod refuses it',
    (time) => {
      const body = { since: `2027-01-31${time}` };
      expect(checker.check(body)).toEqual([]);
      expect(warningsOn(checker.root, body).length === 0).toBe(Search.safeParse(body).success);
    },
  );

  test('replay counts the warnings', async () => {
    const traffic = ['+0000', 'Z', '+0100'].map((zone) =>
      line({ since: `2027-01-31T09:30:00${zone}` }),
    );
    expect(
      await replayOf(traffic.join(''), {}, { 'pacts/billing-shop.json': pactWith(schema) }),
    ).toMatchObject({
      outcome: 'holds',
      groups: [{ code: 'loose-time', severity: 'warning', count: 2 }],
    });
  });

  test('replay warns whichever schema of a pact the message meets, and whatever its sender publishes', async () => {
    const interactions = [objectWith({ other: { type: 'number' } }), schema].map((each, index) =>
      messageOf('order', each, { description: `order ${index}` }),
    );
    const { groups } = await replayOf(
      line({ since: '2027-01-31T09:30:00+0000' }),
      {},
      {
        'pacts/billing-shop.json': pactOf('billing', 'shop', interactions),
        'schemas/shop/sends/order.schema.json': objectWith({ id: { type: 'string' } }),
      },
    );
    expect(groups.map(({ code }) => code)).toContain('loose-time');
  });

  test('a guard warns once, and lets the message through', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    for (const zone of ['Z', '+0000', '+0100'])
      expect((await harness.call('search', { since: `2027-01-31T09:30:00${zone}` })).ok).toBe(true);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('/since'), { code: 'loose-time' }]]);
  });

  test('the warning fails nothing', async () => {
    const body = { since: '2027-01-31T09:30:00+0000' };
    const findings = [{ code: 'loose-time', severity: 'warning', path: '/since' }];
    const { cwd, folders } = shopProject([messageOf('search', schema)], {
      's.json': schema,
      'm.json': body,
    });
    expect(
      await agentPact(['check', '--schema', 's.json', 'm.json', '--json'], { cwd }),
    ).toMatchObject({ status: 0, json: { ok: true, findings } });
    expect(await verifySender('shop', { ...folders, sends: { search: () => body } })).toMatchObject(
      { outcome: 'holds', interactions: [{ findings }] },
    );
  });
});

describe('tools', () => {
  const parameters = {
    type: 'OBJECT',
    properties: {
      type: { type: 'STRING', format: 'enum', enum: ['OBJECT'], nullable: true },
      ids: { type: 'ARRAY', min_items: '1', items: { type: 'INTEGER', enum: ['1', '2'] } },
    },
  };

  test("the harness reads Gemini's dialect", async () => {
    const gemini = createHarness('tools', {
      tools: [{ tool: { name: 'find', parameters }, run: () => 1 }],
    });
    const calls = [
      { type: 'OBJECT', ids: [1] },
      { type: null },
      { type: 'object' },
      { ids: [] },
      { ids: [3] },
    ];
    const outcomes = await Promise.all(calls.map((input) => gemini.call('find', input)));
    expect(outcomes.map(({ ok }) => ok)).toEqual([true, true, false, false, false]);
    expect(
      lint([{ functionDeclarations: [{ name: 'find', parameters }] }], { profile: 'gemini' }).ok,
    ).toBe(true);
  });

  test.each([
    { type: 'object', properties: { ids: { type: 'ARRAY' } } },
    { anyOf: [{ type: 'OBJECT', properties: { ids: { type: 'ARRAY' } } }] },
  ])("it finds Gemini's types below the root of %j", async (mixed) => {
    const gemini = createHarness('tools', {
      tools: [{ tool: { name: 'find', parameters: mixed }, run: () => 1 }],
    });
    const outcomes = await Promise.all([[], 1].map((ids) => gemini.call('find', { ids })));
    expect(outcomes.map(({ ok }) => ok)).toEqual([true, false]);
  });

  test.each([{ input: { input: { query: 'a' } } }, { action_input: '{"args":{"query":"a"}}' }])(
    'the harness refuses the two wrappers of %j',
    async (input) => {
      expect((await harness.call('search', input)).findings).toMatchObject([
        { code: 'wrapped-fields' },
      ]);
    },
  );

  const closed = objectWith({ a: { type: 'string' } }, { additionalProperties: false });
  const union = { anyOf: [closed] };
  test.each([
    [{ tools: [{ name: 'a', inputSchema: union, outputSchema: schema }] }, '/tools/0/inputSchema'],
    [{ result: { tools: [{ name: 'a', inputSchema: union }] } }, '/result/tools/0/inputSchema'],
    [
      [{ type: 'web_search' }, { type: 'function', function: { name: 'a', parameters: union } }],
      '/1/function/parameters',
    ],
    [{ name: 'a', input_schema: union }, '/input_schema'],
  ])('lint reads %j, and Anthropic takes no union at the root', (tools, at) => {
    expect(lint(tools, { profile: 'anthropic' }).findings).toMatchObject([
      { code: 'anthropic-root', type: 'a', path: `${at}/anyOf` },
    ]);
  });
});

test.each([
  ['m.json', () => `[${'{},'.repeat(3e6)}{}]`],
  ['m.yaml', () => '- a\n'.repeat(1e6)],
])('%s, which would fill the heap, is refused', async (name, content) => {
  const cwd = folderWith({ 's.json': {}, [name]: content() });
  const env = { NODE_OPTIONS: '--max-old-space-size=96' };
  expect(await agentPact(['check', '--schema', 's.json', name], { cwd, env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${name}: is too large for the memory limit`),
  });
});

test('replay tells of a missing recording, and not of missing pacts', async () => {
  expect(await agentPact(['replay', 'gone.jsonl'], { cwd: folderWith() })).toMatchObject({
    status: 2,
    stderr: 'error: gone.jsonl: no such file or directory\n',
  });
});
