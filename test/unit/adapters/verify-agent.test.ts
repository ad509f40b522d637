// What all the frameworks share is tested here, with the OpenAI Agents SDK.

import { Agent, handoff, Runner, shellTool, tool, toolNamespace, Usage } from '@openai/agents';
import { assistantMessage, functionCall } from '@openai/agents/testing';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/entries/index.ts';
import { guardAgent, verifyAgent } from '../../../src/entries/openai-agents.ts';
import { formatVerifyReport } from '../../../src/entries/testing.ts';
import { startTestBroker } from '../../support/broker.ts';
import { messageOf, objectWith, pactOf } from '../../support/pacts.ts';
import { errorsOf, MISSPELT, Price, projectWith, Request } from './support.ts';

/** `script` gives the turns of a run: `[name, arguments]` for a call, and text for an answer. */
function shop(script, { parameters = Request, inputType = Request, ...more } = {}) {
  let runs = 0;
  const model = {
    requests: [],
    async getResponse(request) {
      model.requests.push(request);
      const turn = request.input.filter(({ type }) => type === 'function_call').length;
      const step = script(request.input[0].content, turn === 0 ? runs++ : runs)[turn];
      const [name, namespace] = String(step?.[0]).split('.').toReversed();
      const output = Array.isArray(step)
        ? functionCall(name, step[1], { callId: `c${turn}`, namespace })
        : assistantMessage(step ?? '{"price":1}');
      return { usage: new Usage({ totalTokens: 10 }), output: [output] };
    },
  };
  const execute = vi.fn(() => ({ price: 7 }));
  const billing = new Agent({ name: 'billing', model, outputType: Price });
  const agent = Agent.create({
    name: 'triage',
    model,
    tools: [tool({ name: 'quote', description: '', parameters, execute, ...more })],
    handoffs: [handoff(billing, { inputType, onHandoff() {} })],
  });
  const told = () => JSON.stringify(model.requests.at(-1).input);
  return { agent, billing, model, execute, told, runs: () => runs };
}

const GOOD = { sku: 'a', dryRun: null };
const WHOLE = [
  ['quote', GOOD],
  ['transfer_to_billing', GOOD],
];
const verify = (agent, options = {}) =>
  verifyAgent(agent, { prompts: ['Quote a.'], ...projectWith().folders, ...options });
const samplesOf = ({ interactions }) =>
  interactions.map(({ sender, receiver, type, samples }) => [sender, receiver, type, samples]);

test('one run gives a sample of each type, and no tool runs', async () => {
  const { agent, execute, runs } = shop(() => WHOLE);
  const report = await verify(agent, { samples: 3 });
  expect(samplesOf(report)).toEqual([
    ['triage', 'quote', 'quote', 3],
    ['triage', 'billing', 'transfer_to_billing', 3],
    ['triage', 'user', 'run', 3],
    ['billing', 'user', 'billing.output', 3],
  ]);
  expect(report).toMatchObject({ ok: true, calls: 3, tokens: 90, unreached: [] });
  expect([runs(), execute.mock.calls.length]).toEqual([3, 0]);
});

const Refined = Request.refine(({ sku }) => sku !== 'b');

test.for([
  [[['quote', MISSPELT]], 'quote /dry_run lookalike-field'],
  [[['quote', { sku: 1 }]], 'quote /sku wrong-type'],
  [[['quote', '{"sku":']], 'quote  invalid-json'],
  [[['quote', { sku: 'b' }]], 'quote  refinement'],
  [[['qoute', GOOD]], 'run  unknown-tool'],
  [[['transfer_to_billing', { sku: 1 }]], 'transfer_to_billing /sku wrong-type'],
  [[['transfer_to_billing', { sku: 'b' }]], 'transfer_to_billing  refinement'],
  [[WHOLE[1], '{"price":"1"}'], 'billing.output /price number-as-string'],
])('%j is told once, by its field', async ([turns, error]) => {
  const { agent } = shop(() => turns, { parameters: Refined, inputType: Refined });
  const recorder = { record: vi.fn() };
  // A guard would stop and record what is to be judged.
  const report = await verify(guardAgent(agent, { recorder }));
  expect([report.outcome, errorsOf(report)]).toEqual(['broken', [error]]);
  expect(formatVerifyReport(report)).not.toContain('Invalid JSON provided');
  expect(recorder.record).not.toHaveBeenCalled();
});

test('a tool answers what the test gives, and runs only if the test says so', async () => {
  const { agent, execute, told, model } = shop(() => [WHOLE[0]], {
    outputSchema: Price,
    needsApproval: true,
  });
  const shell = { run: vi.fn() };
  agent.tools.push(shellTool({ shell }));
  const { notices, ok } = await verify(agent, { results: { quote: ({ sku }) => `No ${sku}.` } });
  expect([ok, told(), notices[1]]).toEqual([
    true,
    expect.stringContaining('No a.'),
    expect.stringContaining('not offered shell'),
  ]);
  expect(model.requests[0].tools).toHaveLength(1);
  expect(execute).not.toHaveBeenCalled();
  expect((await verify(agent, { execute: ['quote'] })).ok).toBe(true);
  expect([execute.mock.calls.length, told()]).toEqual([1, expect.stringContaining('7')]);
});

test("a runner's provider gives the model, and a namespace is part of a name", async () => {
  const { agent, model } = shop(() => [['crm.quote', MISSPELT]]);
  agent.tools = toolNamespace({ name: 'crm', description: 'Sales.', tools: agent.tools });
  agent.model = 'some-model';
  const runner = new Runner({ tracingDisabled: true, modelProvider: { getModel: () => model } });
  expect(errorsOf(await verify(agent, { runner }))).toEqual(['crm.quote /dry_run lookalike-field']);
});

test('a prompt on which nothing is sent is no pass, also later, and what was not reached is named', async () => {
  const { agent } = shop((prompt) => (prompt === 'Hello.' ? ['Hi.'] : [WHOLE[0]]));
  const { folders, inputs } = projectWith();
  for (let times = 0; times < 2; times++) {
    const report = await verify(agent, { prompts: ['Quote.', 'Hello.'], ...folders, inputs });
    expect([report.outcome, errorsOf(report)]).toEqual(['undecided', ['run  nothing-sent']]);
    expect(report.unreached.map(({ type }) => type)).toEqual([
      'transfer_to_billing',
      'billing.output',
    ]);
    expect(formatVerifyReport(report)).toContain("No run reached triage's transfer_to_billing");
  }
});

test("receivers' pacts are held against the same samples, and one that is not reached is undecided", async () => {
  const sku = { type: 'string', minLength: 2 };
  const { folders } = projectWith({
    'pacts/a.json': pactOf('billing', 'triage', [messageOf('order', objectWith({ sku }))]),
    'pacts/b.json': pactOf('prices', 'triage', [messageOf('quote', true)]),
    'pacts/c.json': pactOf('app', 'billing', [
      messageOf('billing.output', objectWith({ total: {} })),
    ]),
  });
  const contracts = { transfer_to_billing: contract('order', Request) };
  const { agent, runs } = shop(() => [WHOLE[1]]);
  expect(errorsOf(await verify(agent, { ...folders, contracts }))).toEqual([
    'order /sku too-short',
    'quote  not-reached',
    'billing.output /total missing-field',
  ]);
  expect(runs()).toBe(1);
});

test('a null that may be a value is one for a receiver that needs the field', async () => {
  const note = { type: ['string', 'null'] };
  const pact = pactOf('prices', 'triage', [messageOf('quote', objectWith({ note }))]);
  const parameters = z.object({ note: z.string().nullable() });
  const { agent } = shop(() => [['quote', { note: null }]], { parameters });
  expect((await verify(agent, projectWith({ 'pacts/a.json': pact }).folders)).ok).toBe(true);
});

test('each run is held to the conversation rules, and a broken one is inherited', async () => {
  const conversations = [
    { each: 'quote', grounded: ['/sku'] },
    { each: 'quote', atMost: 1, by: '/sku' },
  ];
  const quoting = (sku) => ['quote', { sku }];
  const { folders, inputs } = projectWith();
  const options = { prompts: ['Quote X1.'], samples: 2, conversations, ...folders, inputs };
  const given = shop(() => [WHOLE[1], quoting('X1'), quoting('X2'), quoting('X3')]);
  given.billing.tools = given.agent.tools;
  given.billing.instructions = 'Offer X3.';
  expect((await verify(given.agent, { ...options, results: { quote: { see: 'X2' } } })).ok).toBe(
    true,
  );

  const { agent, runs } = shop(() => [quoting('X9')]);
  const first = await verify(agent, options);
  expect(first.conversations).toMatchObject([{ code: 'ungrounded', from: 'triage', count: 2 }]);
  for (const report of [first, await verify(agent, options)]) {
    expect([report.outcome, errorsOf(report)]).toEqual(['broken', ['run /sku ungrounded']]);
  }
  expect(runs()).toBe(2);
});

test('sampling stops when every type is settled, or one is broken', async () => {
  const options = { prompts: ['Quote.', 'Bill.'], maxFailureRate: 0.2 };
  const { agent } = shop((prompt) => [WHOLE[Number(prompt === 'Bill.')]]);
  const { ok, calls, interactions } = await verify(agent, options);
  expect(ok).toBe(true);
  expect(calls).toBeLessThanOrEqual(36);
  expect(
    Math.min(...interactions.map(({ passRateBound }) => passRateBound)),
  ).toBeGreaterThanOrEqual(0.8);

  const bad = await verify(shop(() => [['quote', MISSPELT]]).agent, { maxFailureRate: 0.01 });
  expect([bad.outcome, bad.calls]).toEqual(['broken', 2]);
  const cut = await verify(agent, { prompts: options.prompts, maxCalls: 1 });
  expect(cut.interactions.map(({ outcome }) => outcome)).toEqual(['undecided', 'undecided']);
});

test('an outage is retried, a timeout is no pass, and an agent that only throws could not run', async () => {
  const failing = (error, times) =>
    shop((_, run) => {
      if (run < times) throw error;
      return [WHOLE[0]];
    }).agent;
  const busy = Object.assign(new Error('Busy.'), { status: 429 });
  expect(await verify(failing(busy, 1), { retryDelay: 1 })).toMatchObject({ ok: true, calls: 2 });
  await expect(verify(failing(new Error('No.'), 9))).rejects.toThrow('could not run');
  const results = { quote: () => new Promise(() => {}) };
  const slow = await verify(shop(() => WHOLE).agent, { timeout: 300, results });
  expect([slow.outcome, errorsOf(slow).at(-1)]).toEqual(['undecided', 'run  sender-timeout']);
});

test('results and samples go to the broker, from which a later version inherits them', async () => {
  const broker = await startTestBroker();
  const expecting = (schema) => pactOf('app', 'billing', [messageOf('billing.output', schema)]);
  const publish = (version, schema) =>
    broker.request(
      'PUT',
      `/pacts/provider/billing/consumer/app/version/${version}`,
      expecting(schema),
    );
  const mayDeploy = async (app, billing) => {
    const query = `q[][pacticipant]=app&q[][version]=${app}&q[][pacticipant]=billing&q[][version]=${billing}`;
    return (await broker.request('GET', `/matrix?${query}&latestby=cvpv`)).body.summary.deployable;
  };
  const { agent, runs } = shop(() => WHOLE);
  const { inputs } = projectWith();
  const verifyAs = (version, options = {}) =>
    verify(agent, {
      inputs,
      pacts: undefined,
      ...options,
      broker: {
        baseUrl: broker.url,
        publish: true,
        version,
        branch: 'main',
        selectors: [{ latest: true }],
      },
    });

  await publish('1', objectWith({ price: { type: 'number' } }));
  expect(await verifyAs('1')).toMatchObject({ ok: true, calls: 1 });
  expect(await verifyAs('2')).toMatchObject({ ok: true, calls: 0 });
  expect(await mayDeploy('1', '2')).toBe(true);
  await publish('2', objectWith({ price: { type: 'string' } }));
  expect(await mayDeploy('2', '2')).toBe(false);
  expect([(await verifyAs('3')).outcome, runs()]).toEqual(['broken', 1]);
  expect((await verifyAs('4', { prompts: ['Another.'] })).calls).toBe(1);
  expect((await verifyAs('5', { context: { tier: 'gold' } })).calls).toBe(1);
});

test('wrong settings are refused before the model is called', async () => {
  const { agent, runs } = shop(() => WHOLE);
  for (const [options, words] of [
    [{ prompts: [] }, 'at least one prompt'],
    [{ sample: 2 }, 'samples'],
    [{ results: { qoute: 1 } }, 'no tool named qoute'],
    [{ execute: ['quotes'] }, 'no tool named quotes'],
    [{ execute: ['quote'], results: { quote: 1 } }, 'both'],
    [{ contracts: { qoute: contract('quote', Request) } }, 'nothing named qoute'],
  ]) {
    await expect(verify(agent, options)).rejects.toThrow(words);
  }
  expect(runs()).toBe(0);
});
