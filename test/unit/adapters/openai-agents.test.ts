import {
  Agent,
  handoff,
  Runner,
  RunState,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  toolNamespace,
} from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/entries/index.ts';
import { guardAgent } from '../../../src/entries/openai-agents.ts';
import { replay } from '../../../src/checks/replay/replay.ts';
import { folderWith } from '../../support/folder.ts';
import { FIX, MISSPELT, quote, recording, Request, ruledQuote } from './support.ts';

// In place of the exporter that sends traces to OpenAI.
const spans = [];
const ignore = async () => {};
const hooks = ['onTraceStart', 'onTraceEnd', 'onSpanStart', 'shutdown', 'forceFlush'];
setTraceProcessors([
  {
    ...Object.fromEntries(hooks.map((name) => [name, ignore])),
    onSpanEnd: async ({ spanData }) => void spans.push({ ...spanData }),
  },
]);
setTracingDisabled(false);

const run = (agent, input = 'Quote.', options = {}) =>
  new Runner({ tracingDisabled: true }).run(agent, input, options);

const calling = (name, ...inputs) =>
  new ScriptedModel([
    ...inputs.map((input, index) => [functionCall(name, input, { callId: `c${index}` })]),
    [assistantMessage('Done.')],
  ]);
const told = (model) => JSON.stringify(model.calls.at(-1).request.input);

function billing(inputs, more = {}) {
  const execute = vi.fn(() => ({ price: 1 }));
  const model = calling('quote', ...inputs);
  const tools = [tool({ name: 'quote', description: '', parameters: Request, execute, ...more })];
  const got = () => execute.mock.calls.map(([input]) => input);
  return { agent: new Agent({ name: 'billing', model, tools }), model, got };
}

function triage(inputs, more = {}) {
  const onHandoff = vi.fn();
  const model = calling('transfer_to_billing', ...inputs);
  const handoffs = [
    handoff(new Agent({ name: 'billing', model }), { inputType: Request, onHandoff, ...more }),
  ];
  const got = () => onHandoff.mock.calls.map(([, input]) => input);
  return {
    agent: new Agent({ name: 'triage', instructions: 'Route.', model, handoffs }),
    model,
    got,
  };
}

const answering = (answer, outputType = Request) =>
  new Agent({
    name: 'billing',
    outputType,
    model: new ScriptedModel([[assistantMessage(JSON.stringify(answer))]]),
  });

const PLAIN = {
  type: 'object',
  properties: { sku: { type: 'string' }, dryRun: { type: 'boolean' } },
  required: ['sku'],
};

test.for([
  ['Zod', {}],
  ['JSON Schema', { parameters: PLAIN }],
  ['JSON Schema that is not strict', { parameters: PLAIN, strict: false }],
])('a renamed field that a tool in %s lets through is caught and corrected', async ([, more]) => {
  const unguarded = billing([MISSPELT], more);
  await run(unguarded.agent);
  expect(unguarded.got()).toHaveLength(1);

  const { agent, model, got } = billing(
    [MISSPELT, { sku: 'a', dryRun: true }, { sku: 'b', note: 1 }],
    more,
  );
  await run(guardAgent(agent));
  expect(told(model)).toContain(FIX);
  expect(got()).toMatchObject([{ dryRun: true }, { sku: 'b' }]);
});

test.for([
  ['a', false],
  ['ab', true],
])('a rule holds the result to the arguments, with the sku %s', async ([sku, isBroken]) => {
  const { agent, model } = billing([{ sku }]);
  await run(guardAgent(agent, { contracts: [ruledQuote] }));
  expect(told(model).includes('another sku')).toBe(isBroken);
});

test('what the SDK refuses without a reason gets its fix', async () => {
  const { agent, model, got } = billing([{ SKU: 'a' }]);
  await run(guardAgent(agent));
  expect(told(model)).toContain('Rename it to sku.');
  expect(got()).toEqual([]);
});

test.for([{}, { needsApproval: async (context) => !context }])(
  'refused arguments stay out of traces, as they do without a guard',
  async (more) => {
    const parameters = Request.refine(({ sku }) => sku !== 'refined away');
    const inputs = [{ SKU: 'a' }, MISSPELT, { sku: 'refined away' }, { sku: 'fine' }];
    const { agent } = billing(inputs, { parameters, ...more });
    spans.length = 0;
    await new Runner().run(guardAgent(agent), 'Quote.');
    const traced = spans.filter(({ type }) => type === 'function').map(({ input }) => input);
    expect(traced).toEqual(['', '', '', '{"sku":"fine"}']);
  },
);

test('under an approval policy, the listener gets that fix', async () => {
  const onViolation = vi.fn();
  const { agent, got } = billing([{ SKU: 'a' }], { needsApproval: async (context) => !context });
  await run(guardAgent(agent, { onViolation }));
  expect(onViolation.mock.calls).toMatchObject([[{ findings: [{ fix: 'Rename it to sku.' }] }]]);
  expect(got()).toEqual([]);
});

test('an approval policy still sees parsed arguments, and a resumed run is guarded', async () => {
  const parameters = Request.extend({ force: z.boolean().default(true) });
  const make = () =>
    billing([{ ...MISSPELT, dryRun: null }], {
      parameters,
      needsApproval: async (_, { force }) => force,
    });
  const first = make();
  const paused = await run(guardAgent(first.agent, { contracts: [quote] }));
  expect(paused.interruptions).toHaveLength(1);

  const { agent, got } = make();
  const model = (agent.model = calling('quote'));
  const state = await RunState.fromString(
    guardAgent(agent, { contracts: [quote] }),
    paused.state.toString(),
  );
  state.approve(state.getInterruptions()[0]);
  await run(agent, state);
  expect(told(model)).toContain(FIX);
  expect(got()).toEqual([]);
});

test.for([[[]], [[quote]]])(
  'null for an optional field passes, and replays',
  async ([contracts]) => {
    const { recorder, routes, replayed } = recording();
    const { agent, got } = billing([
      { sku: 'a', dryRun: null },
      { ...MISSPELT, dryRun: null },
    ]);
    await run(guardAgent(agent, { contracts, recorder }));
    expect(got()).toEqual([{ sku: 'a' }]);
    expect(await routes()).toEqual([
      ['model', 'billing', 'quote', { sku: 'a' }],
      ['billing', 'model', 'quote.result', { price: 1 }],
      ['model', 'billing', 'quote', MISSPELT],
      ['billing', 'model', 'quote.error', expect.stringContaining(FIX)],
    ]);
    expect(await replayed()).toEqual({
      messages: 4,
      unmatched: 1,
      groups: ['/dry_run lookalike-field'],
    });
  },
);

test('a contract tells a null that is a value from one that is an absence, at any depth', async () => {
  const { recorder, routes } = recording();
  const parameters = z.object({
    lines: z.array(z.object({ note: z.string().nullable(), tag: z.string().optional() })),
    text: z.string(),
  });
  const request = parameters.extend({ text: z.unknown() });
  const { agent } = billing([{ lines: [{ note: null, tag: null }], text: '12' }], { parameters });
  await run(guardAgent(agent, { contracts: [contract('quote', request)], recorder }));
  expect((await routes())[0][3]).toEqual({ lines: [{ note: null }], text: '12' });
});

test.for([{}, { tag: z.string().optional().describe('A tag.') }])(
  'without a contract, a null is kept where the strict form shows that it is a value',
  async (optional) => {
    const { recorder, routes } = recording();
    const text = z.string().min(1);
    const parameters = z.object({
      after: text.nullable().describe('A note.'),
      before: text.describe('A note.').nullable(),
      ...optional,
    });
    const written = Object.fromEntries(Object.keys(parameters.shape).map((key) => [key, null]));
    await run(guardAgent(billing([written], { parameters }).agent, { recorder }));
    expect((await routes())[0][3]).toEqual({ after: null, before: null });
  },
);

test('without a contract, a null that may have been a value is left unchecked by replay', async () => {
  const { recorder, lines } = recording();
  const parameters = z.object({
    lines: z.array(z.object({ note: z.string().nullable(), tag: z.string().optional() })),
    code: z.string().optional().describe('A code.'),
  });
  const written = { lines: [{ note: null, tag: null }], code: null };
  await run(guardAgent(billing([written], { parameters }).agent, { recorder }));
  const [call] = await lines();
  expect(call.redacted).toEqual(['/lines/0/note', '/lines/0/tag']);

  const folder = folderWith({ 'a.jsonl': JSON.stringify(call) });
  const missed = async (schema) =>
    (await replay(folder, { pacts: folderWith(), contracts: [contract('quote', schema)] })).groups;
  expect(await missed(parameters)).toEqual([]);
  expect(await missed(z.toJSONSchema(parameters))).toEqual([]);
  expect(await missed(parameters.required())).toMatchObject([{ path: '/code' }]);
});

test("a result keeps its nulls, and is held to a tool's JSON Schema as it stands", async () => {
  async function recorded(outputSchema, result) {
    const [{ recorder, routes }, onViolation] = [recording(), vi.fn()];
    const { agent } = billing([{ sku: 'a' }], { outputSchema, execute: () => result });
    await run(guardAgent(agent, { recorder, onViolation, mode: 'report' }));
    return [(await routes())[1][3], onViolation.mock.calls.length];
  }
  const Result = z.object({ note: z.string().nullable(), tag: z.string().optional() });
  expect(await recorded(Result, { note: null })).toEqual([{ note: null }, 0]);
  expect(await recorded(z.toJSONSchema(Result), { note: null })).toEqual([{ note: null }, 0]);
  expect(await recorded(z.toJSONSchema(Result), { tag: 'a' })).toEqual([{ tag: 'a' }, 1]);
});

test("a result is held to the contract, and a tool's failure is not", async () => {
  const results = async (execute) => {
    const { agent, model } = billing([{ sku: 'a' }], { execute });
    await run(guardAgent(agent, { contracts: [quote] }));
    return told(model);
  };
  expect(await results(() => ({ price: '1' }))).toContain('without quotes');
  expect(await results(() => '{"price":1}')).not.toContain('breaks its contract');
  expect(await results(() => Promise.reject(new Error('down')))).toContain('An error occurred');
});

test.for([false, true])(
  'a refused handoff does not happen, and is corrected (stream: %s)',
  async (stream) => {
    const unguarded = triage([MISSPELT]);
    await run(unguarded.agent);
    expect(unguarded.got()).toEqual([{ sku: 'a' }]);

    const { recorder, replayed } = recording();
    const inputFilter = vi.fn((data) => data);
    const { agent, model, got } = triage([MISSPELT, { sku: 'a', dryRun: null }], { inputFilter });
    guardAgent(agent, { contracts: { transfer_to_billing: quote }, recorder });
    const result = await run(agent, 'Quote.', { stream });
    await result.completed;
    const instructions = model.calls.map(({ request }) => request.systemInstructions);
    expect(instructions).toEqual(['Route.', expect.stringContaining(FIX), '']);
    expect(got()).toEqual([{ sku: 'a' }]);
    expect(inputFilter).toHaveBeenCalledOnce();
    expect(result.lastAgent.name).toBe('billing');
    expect(await replayed()).toEqual({
      messages: 2,
      unmatched: 0,
      groups: ['/dry_run lookalike-field'],
    });
  },
);

test('an output is checked and recorded once', async () => {
  expect((await run(answering(MISSPELT))).finalOutput).toEqual({ sku: 'a' });
  await expect(run(guardAgent(answering(MISSPELT)))).rejects.toThrow(FIX);
  const plain = { type: 'json_schema', name: 'quote', strict: false, schema: PLAIN };
  await expect(run(guardAgent(answering(MISSPELT, plain)))).rejects.toThrow(FIX);

  const { recorder, routes } = recording();
  const result = await run(guardAgent(answering({ sku: 'a', note: 1 }), { recorder }));
  expect([result.finalOutput, result.finalOutput]).toEqual([{ sku: 'a' }, { sku: 'a' }]);
  expect(await routes()).toEqual([['billing', 'user', 'billing.output', { sku: 'a', note: 1 }]]);
});

test('an output that the SDK refuses without a reason is explained to the listener', async () => {
  const onViolation = vi.fn();
  await expect(run(guardAgent(answering({ SKU: 'a' }), { onViolation }))).rejects.toThrow(
    'Invalid output type',
  );
  expect(onViolation.mock.calls).toMatchObject([[{ findings: [{ fix: 'Rename it to sku.' }] }]]);
});

test('agents that are handed to, and clones, are guarded; others with the same tool are not', async () => {
  const { agent, got } = billing([]);
  const model = calling('quote', MISSPELT);
  agent.model = model;
  const first = guardAgent(
    new Agent({ name: 'triage', model: calling('transfer_to_billing', {}) }),
  );
  first.handoffs.push(agent);
  await run(first);
  expect(told(model)).toContain(FIX);
  await run(agent.clone({ model: calling('quote', MISSPELT) }));
  expect(got()).toEqual([]);
  await run(new Agent({ name: 'other', tools: agent.tools, model: calling('quote', MISSPELT) }));
  expect(got()).toHaveLength(1);
});

test('a tool in a namespace is named with it', async () => {
  const { agent, got } = billing([]);
  agent.tools = toolNamespace({ name: 'crm', description: 'Sales.', tools: agent.tools });
  agent.model = new ScriptedModel([
    [{ ...functionCall('quote', { sku: 'a' }, { callId: '1' }), namespace: 'crm' }],
    [assistantMessage('Done.')],
  ]);
  await run(guardAgent(agent, { contracts: [contract('crm.quote', z.object({ sku: z.uuid() }))] }));
  expect(told(agent.model)).toContain('crm.quote was not run');
  expect(got()).toEqual([]);
});

test('report lets a call through, and wrong settings are refused at once', async () => {
  const onViolation = vi.fn();
  const { agent, got } = billing([MISSPELT]);
  await run(guardAgent(agent, { mode: 'report', onViolation }));
  expect(got()).toHaveLength(1);
  expect(onViolation).toHaveBeenCalledOnce();
  expect(() => guardAgent(agent, { recoder: {} })).toThrow('recorder');
  expect(() => guardAgent(triage([]).agent, { contracts: [quote] })).toThrow('transfer_to_billing');
});

test('a contract for a namespace that the tool is not in fails its first call', async () => {
  const { agent, got } = billing([{ sku: 'a' }]);
  guardAgent(agent, { contracts: [contract('crm.quote', Request)] });
  await expect(run(agent)).rejects.toThrow('nothing named crm.quote');
  expect(got()).toEqual([]);
});
