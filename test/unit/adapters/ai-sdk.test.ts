import {
  Experimental_Agent as Agent,
  generateText,
  jsonSchema,
  Output,
  simulateReadableStream,
  stepCountIs,
  streamText,
  tool,
  zodSchema,
} from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { createAgent } from '../../../src/entries/index.ts';
import { guardTools, verifyAgent } from '../../../src/entries/ai-sdk.ts';
import {
  errorsOf,
  FIX,
  majorOf,
  MISSPELT,
  Price,
  projectWith,
  quote,
  recording,
  Request,
  ruledQuote,
} from './support.ts';

const MAJOR = majorOf('ai');
const usage = { inputTokens: {}, outputTokens: {} };

/** Calls the tool `quote` with each input in turn, and then stops. */
function modelCalling(inputs, text) {
  let step = 0;
  function next() {
    const input = JSON.stringify(inputs[step++]);
    const content = input
      ? [{ type: 'tool-call', toolCallId: `c${step}`, toolName: 'quote', input }]
      : text
        ? [{ type: 'text', text }]
        : [];
    const unified = input ? 'tool-calls' : 'stop';
    return { content, finishReason: MAJOR > 5 ? { unified } : unified, usage, warnings: [] };
  }
  const requests = [];
  // The SDK's own mock has another name in each version.
  return {
    specificationVersion: `v${MAJOR - 3}`,
    provider: 'test',
    modelId: 'test',
    supportedUrls: {},
    requests,
    async doGenerate(request) {
      requests.push(request);
      return next();
    },
    async doStream(request) {
      const { content, finishReason } = await this.doGenerate(request);
      const chunks = [...content, { type: 'finish', finishReason, usage }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  };
}

const toolsWith = (execute, more = {}) => ({
  quote: tool({ inputSchema: Request, execute, ...more }),
});

describe.for(['generateText', 'streamText'])('%s', (method) => {
  /** Gives the model's last request. */
  async function run(tools, ...inputs) {
    const model = modelCalling(inputs);
    const settings = { model, tools, prompt: 'Quote.', stopWhen: stepCountIs(5) };
    await (method === 'generateText' ? generateText(settings) : streamText(settings).steps);
    return model.requests.at(-1);
  }
  const told = async (tools, ...inputs) => JSON.stringify((await run(tools, ...inputs)).prompt);

  test('a rule holds a result to its call', async () => {
    const tools = guardTools(
      toolsWith(() => ({ price: 1 })),
      { contracts: [ruledQuote] },
    );
    expect(await told(tools, { sku: 'a' })).not.toContain('another sku');
    expect(await told(tools, { sku: 'ab' })).toContain('another sku');
  });

  test.for([
    ['Zod', Request],
    ['Zod 3', z3.object({ sku: z3.string(), dryRun: z3.boolean().optional() })],
    ['zodSchema()', zodSchema(Request)],
    ['JSON Schema', jsonSchema({ type: 'object', properties: { sku: {}, dryRun: {} } })],
  ])(
    'a renamed field that %s lets through is caught, and the model corrects it',
    async ([, inputSchema]) => {
      const execute = vi.fn(() => ({ price: 1 }));
      const tools = toolsWith(execute, { inputSchema });
      const unguarded = await run(tools, MISSPELT);
      expect(execute).toHaveBeenCalledOnce();

      execute.mockClear();
      const guarded = await run(guardTools(tools), MISSPELT, { sku: 'a', dryRun: true, note: 1 });
      expect(JSON.stringify(guarded.prompt)).toContain(FIX);
      expect(execute.mock.calls).toMatchObject([[{ dryRun: true }, {}]]);
      expect(guarded.tools).toEqual(unguarded.tools);
    },
  );

  test('the recording holds each call once, as it was written, and replays', async () => {
    const { recorder, lines, replayed } = recording();
    const tools = guardTools(
      toolsWith(() => ({ price: 1 })),
      { agent: 'billing', recorder },
    );
    await run(tools, MISSPELT, { sku: 'a', note: 1 });
    expect(await lines()).toMatchObject([
      { from: 'model', to: 'billing', type: 'quote', body: MISSPELT },
      { body: { sku: 'a', note: 1 }, callId: 'c2' },
      { from: 'billing', to: 'model', type: 'quote.result', body: { price: 1 }, callId: 'c2' },
    ]);
    expect(await replayed()).toEqual({
      messages: 3,
      unmatched: 0,
      groups: ['/dry_run lookalike-field'],
    });
  });

  test('a result is held to the outputSchema or the contract, and a stream by its last value', async () => {
    const bad = () => ({ price: '1' });
    async function* progress() {
      yield { status: 'working' };
      yield { price: 7 };
    }
    const options = { contracts: [quote] };
    const call = { sku: 'a' };
    expect(await told(guardTools(toolsWith(bad, { outputSchema: Price })), call)).toContain(
      'without quotes',
    );
    expect(await told(guardTools(toolsWith(bad), options), call)).toContain('quote ran, but');
    expect(await told(guardTools(toolsWith(progress), options), call)).toContain('"price":7');
    const endsBadly = async function* () {
      yield bad();
    };
    expect(await told(guardTools(toolsWith(endsBadly), options), call)).toContain('without quotes');
  });

  test('the tool still gets what its own schema parses, and may return dates', async () => {
    const execute = vi.fn(() => ({ at: new Date(0) }));
    const inputSchema = z.object({ count: z.coerce.number(), unit: z.string().default('kg') });
    const tools = toolsWith(execute, { inputSchema, outputSchema: z.object({ at: z.date() }) });
    expect(await told(guardTools(tools), { count: '2' })).toContain('1970-01-01');
    expect(execute.mock.calls[0][0]).toEqual({ count: 2, unit: 'kg' });
  });

  test('report lets the call through', async () => {
    const [execute, onViolation] = [vi.fn(), vi.fn()];
    await run(guardTools(toolsWith(execute), { mode: 'report', onViolation }), MISSPELT);
    expect(execute).toHaveBeenCalledOnce();
    expect(onViolation).toHaveBeenCalledOnce();
  });
});

test.runIf(MAJOR > 5)('a call that waits for approval is recorded once', async () => {
  const { recorder, routes } = recording();
  const tools = guardTools(
    toolsWith(() => ({ price: 1 }), { needsApproval: true }),
    { recorder },
  );
  const model = modelCalling([{ sku: 'a' }]);
  const asked = await generateText({ model, tools, prompt: 'Quote.' });
  const { approvalId } = asked.content.find(({ type }) => type === 'tool-approval-request');
  const approval = { type: 'tool-approval-response', approvalId, approved: true };
  const messages = [
    ...(asked.responseMessages ?? asked.response.messages),
    { role: 'tool', content: [approval] },
  ];
  await generateText({ model, tools, messages });
  expect((await routes()).map(([, , type]) => type)).toEqual(['quote', 'quote.result']);
});

test('wrong settings are refused at once', () => {
  const tools = toolsWith(() => {});
  expect(() => guardTools(tools, { contract: quote })).toThrow('contracts');
  expect(() => guardTools(tools, { mode: 'warn' })).toThrow('mode is warn');
  expect(() => guardTools(tools, { contracts: [Request] })).toThrow('contract()');
  expect(() => guardTools(tools, { contracts: { qoute: quote } })).toThrow('nothing named qoute');
  expect(() => guardTools({ other: tools.quote }, { contracts: [quote] })).toThrow(
    'nothing named quote',
  );
});

test('a guard records the conversation that it is given', async () => {
  for (const conversationId of ['chat', () => 'chat']) {
    const { recorder, lines } = recording();
    const tools = guardTools(
      toolsWith(() => 1),
      { recorder, conversationId },
    );
    await generateText({ model: modelCalling([{ sku: 'a' }]), tools, prompt: 'Quote.' });
    const shop = createAgent('shop', { recorder, conversationId });
    shop.sends(quote, { to: 'billing' }, () => ({ price: 1 }))({ sku: 'a' });
    expect((await lines()).map((line) => line.conversationId)).toEqual(Array(4).fill('chat'));
  }
});

describe.for([
  ['settings', (settings) => settings],
  ['an agent', (settings) => new Agent(settings)],
])('verifyAgent on %s', ([, make]) => {
  const schema = Price.refine(({ price }) => price > 0, { path: ['price'] });
  const output = { [MAJOR > 5 ? 'output' : 'experimental_output']: Output.object({ schema }) };
  function verify(model, tools, options = {}, more = {}) {
    const agent = make({ model, tools, ...output, stopWhen: stepCountIs(5), ...more });
    return verifyAgent(agent, { prompts: ['Quote a.'], ...projectWith().folders, ...options });
  }

  test.for([
    [{ sku: 'a' }, '{"price":1,"more":2}', []],
    [MISSPELT, '{"price":1}', ['quote /dry_run lookalike-field']],
    [
      { sku: 1 },
      '{"price":"1"}',
      ['quote /sku wrong-type', 'agent.output /price number-as-string'],
    ],
    [{ sku: 'a' }, '{"price":0}', ['agent.output /price refinement']],
  ])('judges %j and %s as they were written, and runs no tool', async ([input, text, errors]) => {
    const execute = vi.fn();
    const report = await verify(modelCalling([input], text), toolsWith(execute));
    expect([report.ok, errorsOf(report)]).toEqual([errors.length === 0, errors]);
    expect(execute).not.toHaveBeenCalled();
  });

  test('gives results, or executes, as the test says', async () => {
    for (const [options, told] of [
      [{ results: { quote: 'given' } }, 'given'],
      [{ execute: ['*'] }, 'real'],
    ]) {
      const model = modelCalling([{ sku: 'a' }], '{"price":1}');
      expect(
        (
          await verify(
            model,
            toolsWith(() => 'real'),
            options,
          )
        ).ok,
      ).toBe(true);
      expect(JSON.stringify(model.requests[1].prompt)).toContain(told);
    }
  });
});

test.skipIf(MAJOR < 6)('the tools that prepareCall brings do not run either', async () => {
  const execute = vi.fn();
  const prepareCall = (call) => ({ ...call, tools: toolsWith(execute) });
  const agent = new Agent({
    model: modelCalling([MISSPELT]),
    tools: toolsWith(execute),
    prepareCall,
  });
  const report = await verifyAgent(agent, { prompts: ['Quote.'], ...projectWith().folders });
  expect([errorsOf(report), execute.mock.calls]).toEqual([['quote /dry_run lookalike-field'], []]);
});
