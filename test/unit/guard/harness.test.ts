import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { createHarness } from '../../../src/entries/index.ts';

const edit = contract('files.edit', {
  request: z.object({
    path: z.string(),
    dryRun: z.boolean().optional(),
    data: z.unknown().optional(),
  }),
  response: z.object({ changed: z.boolean() }),
});
const done = () => ({ changed: true });
const summary = (outcome) =>
  outcome.ok ? 'ok' : `${outcome.stage} ${outcome.findings.map(({ code }) => code).join()}`;

test('the steps run in their order, each on what the last one gave', async () => {
  const seen = [];
  const step = (name, give) => async (input, call) => (
    seen.push(`${name} ${input.path} ${call.context}`),
    give(input)
  );
  const harness = createHarness('coder', {
    authorise: step('authorise all', () => true),
    normalise: step('normalise all', (input) => ({ path: input.path.trim() })),
    tools: [
      {
        run: step('run', done),
        authorise: step('authorise', () => true),
        normalise: step('normalise', ({ path }) => ({ path: `/${path}` })),
        tool: edit,
      },
    ],
  });
  expect(await harness.call('files.edit', '{"path":" a "}', { context: 'ann' })).toEqual({
    ok: true,
    value: done(),
  });
  expect(seen).toEqual([
    'normalise all  a  ann',
    'normalise a ann',
    'authorise all /a ann',
    'authorise /a ann',
    'run /a ann',
  ]);
});

describe('no step of the user runs after a refusal', () => {
  const cyclic = { path: 'a' };
  cyclic.data = cyclic;
  const doubling = Array.from({ length: 7 }).reduce((inner) => Array(50).fill(inner), 1);
  test.each([
    [{ path: 'a', dry_run: true }, 'schema lookalike-field'],
    ['{"path":', 'structure invalid-json'],
    ['```json\n{"path":"a"}\n```', 'structure fenced-json'],
    [undefined, 'schema missing-field'],
    [{ path: 'é'.repeat(50) }, 'structure too-large'],
    [JSON.stringify({ path: 'a'.repeat(100) }), 'structure too-large'],
    [{ path: 'a', data: doubling }, 'structure too-large'],
    [{ path: 'a', data: [[[[[[[[1]]]]]]]] }, 'structure too-deep'],
    [cyclic, 'structure too-deep'],
  ])('%#', async (input, expected) => {
    const step = vi.fn();
    const harness = createHarness('coder', {
      limits: { maxBytes: 100, maxNesting: 8 },
      tools: [{ tool: edit, normalise: step, authorise: step, run: step }],
    });
    expect(summary(await harness.call('files.edit', input))).toBe(expected);
    expect(step).not.toHaveBeenCalled();
  });
});

test('a refusal is data that names the fix', async () => {
  const onRefusal = vi.fn();
  const harness = createHarness('coder', { onRefusal, tools: [{ tool: edit, run: done }] });
  const refusal = await harness.call('files.edit', { path: 'a', dry_run: true });
  expect(refusal.text).toBe(
    'files.edit was not run. Correct its arguments and call it again:\n  /dry_run  is not a field that coder reads. Rename it to dryRun.',
  );
  expect(onRefusal).toHaveBeenCalledWith(refusal);
  expect((await harness.call('files.edti', {})).text).toContain('Did you mean files.edit?');
  expect(summary(await harness.call('__proto__', {}))).toBe('structure unknown-tool');
});

test.each([
  [() => 'Stay inside /work.', 'authorise not-authorised'],
  [() => undefined, 'authorise not-authorised'],
  [() => 1, 'authorise not-authorised'],
  [() => Promise.reject(new Error('down')), 'authorise step-failed'],
])('only true authorises (%#)', async (authorise, expected) => {
  const run = vi.fn();
  expect(
    summary(
      await createHarness('coder', { tools: [{ tool: edit, authorise, run }] }).call('files.edit', {
        path: 'a',
      }),
    ),
  ).toBe(expected);
  expect(run).not.toHaveBeenCalled();
});

test("a tool's error stays out of what the model reads, and a faulty result is withheld", async () => {
  const cause = new Error('password=hunter2');
  const call = (run) =>
    createHarness('coder', { tools: [{ tool: edit, run }] }).call('files.edit', { path: 'a' });
  const failed = await call(() => Promise.reject(cause));
  expect([summary(failed), failed.cause]).toEqual(['tool step-failed', cause]);
  expect(JSON.stringify(failed)).not.toContain('hunter2');
  expect(summary(await call(() => ({ changed: 'true' })))).toBe('result boolean-as-string');
});

test('nothing can be changed once it is made', async () => {
  const tool = { tool: edit, authorise: () => false, run: done };
  const options = { tools: [tool] };
  const harness = createHarness('coder', options);
  tool.authorise = () => true;
  options.tools.length = 0;
  expect(Object.isFrozen(harness)).toBe(true);
  expect(summary(await harness.call('files.edit', { path: 'a' }))).toBe('authorise not-authorised');
});

test.each([
  [{ tools: [{ tool: edit, run: done, authorize: done }] }, 'Did you mean authorise?'],
  [{ tools: [], normalize: done }, 'Did you mean normalise?'],
  [
    {
      tools: [
        { tool: edit, run: done },
        { tool: edit, run: done },
      ],
    },
    'two tools named files.edit',
  ],
  [
    { tools: [{ tool: { name: 't', inputSchema: { type: 'objct' } }, run: done }] },
    'tools[0]: t: is not a valid JSON Schema',
  ],
  [{ tools: [], limits: { maxBytes: NaN } }, 'limits.maxBytes'],
])('a mistake in the options is refused (%#)', (options, reason) => {
  expect(() => createHarness('coder', options)).toThrow(reason);
});

test('the chain of peer calls is carried across agents, and ends at its limit', async () => {
  const [ask, delegate] = [{ name: 'ask' }, { name: 'delegate' }];
  const chains = [];
  const agents = {};
  for (const [name, peer] of [
    ['a, é', 'b'],
    ['b', 'a, é'],
  ]) {
    agents[name] = createHarness(name, {
      limits: { maxChain: 3 },
      tools: [
        { tool: ask, run: (input, call) => agents[name].call('delegate', input, call) },
        {
          tool: delegate,
          peer,
          run: (input, { chain }) => (
            chains.push(chain),
            agents[peer].call('ask', input, { chain: new Headers({ chain }).get('chain') })
          ),
        },
      ],
    });
  }
  expect(JSON.stringify(await agents.b.call('ask', {}))).toContain('chain-too-long');
  expect(chains).toEqual(['b', 'b,a%2C%20%C3%A9', 'b,a%2C%20%C3%A9,b']);
});

const draft07 = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: { at: { type: 'array', items: [{ type: 'number' }] } },
};
test.each([
  { name: 'move', inputSchema: draft07 },
  { name: 'move', input_schema: draft07 },
  { name: 'move', parametersJsonSchema: draft07 },
  { type: 'function', name: 'move', parameters: draft07 },
  { type: 'function', function: { name: 'move', parameters: draft07 } },
])('a tool may be a definition in any format (%#)', async (tool) => {
  const harness = createHarness('coder', { tools: [{ tool, run: ({ at }) => at }] });
  expect(await harness.call('move', { at: [1] })).toEqual({ ok: true, value: [1] });
  expect(summary(await harness.call('move', { at: ['1'] }))).toBe('schema number-as-string');
  expect(harness.definitions()).toEqual([{ name: 'move', inputSchema: draft07 }]);
});

test("OpenAI's strict mode needs every field, allows no other, and takes null for an absent one", async () => {
  const lines = [];
  const run = vi.fn(done);
  const harness = createHarness('coder', {
    strict: 'openai',
    recorder: { record: (line) => lines.push(line) },
    tools: [{ tool: edit, run }],
  });
  expect(harness.definitions()).toMatchObject([
    {
      type: 'function',
      name: 'files_edit',
      strict: true,
      parameters: { required: ['path', 'dryRun', 'data'] },
    },
  ]);
  expect(summary(await harness.call('files_edit', { path: 'a', data: null, x: 1 }))).toBe(
    'schema extra-field,missing-field',
  );
  expect(
    summary(await harness.call('files_edit', { path: 'a', dryRun: null, data: '{"k":1}' })),
  ).toBe('ok');
  expect(run.mock.calls[0][0]).toEqual({ path: 'a', data: { k: 1 } });
  expect(lines).toMatchObject([
    { from: 'model', to: 'coder', type: 'files.edit' },
    { type: 'files.edit.result', callId: lines[0].callId },
  ]);
});
