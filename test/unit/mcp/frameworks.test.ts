import { createMCPClient } from '@ai-sdk/mcp';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { Agent, getAllMcpTools, MCPServerStreamableHttp, Runner } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { generateText } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { guardTools } from '../../../src/entries/ai-sdk.ts';
import { guardAgent } from '../../../src/entries/openai-agents.ts';
import { serve } from '../../support/http-server.ts';
import { FIX, MISSPELT, quote, recording, Request } from '../adapters/support.ts';

const text = (words: string) => ({ type: 'text', text: words });
const RESULTS = {
  both: { content: [text('{"price":5}')], structuredContent: { price: 5 } },
  prose: { content: [text('It costs five.')], structuredContent: { price: 5 } },
  blocks: { content: [text('It costs'), text('five.')], structuredContent: { price: 5 } },
  bare: { content: [], structuredContent: { price: 5 } },
  text: { content: [text('{"price":5}')] },
  wrong: { content: [text('{"price":5}')], structuredContent: { cost: 5 } },
  failed: { content: [text('No such sku.')], isError: true },
};

function serveBilling() {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'billing', version: '1' });
    const inputSchema = Request.extend({ box: z.strictObject({}).optional() });
    server.registerTool('quote', { inputSchema }, ({ sku }) => RESULTS[sku]);
    return server;
  });
  return serve(getRequestListener(handler.fetch, { overrideGlobalObjects: false }));
}

async function askOpenAi(input, options, attach = async (server) => ({ mcpServers: [server] })) {
  const server = new MCPServerStreamableHttp({ name: 'billing', url: await serveBilling() });
  await server.connect();
  onTestFinished(() => server.close());
  const steps = [[functionCall('quote', input, { callId: 'c' })], [assistantMessage('Done.')]];
  const model = new ScriptedModel(steps);
  const agent = new Agent({ name: 'shop', model, ...(await attach(server)) });
  await new Runner({ tracingDisabled: true }).run(guardAgent(agent, options), 'Quote.');
}

async function askAiSdk(input, options) {
  const client = await createMCPClient({ transport: { type: 'http', url: await serveBilling() } });
  onTestFinished(() => client.close());
  const call = { type: 'tool-call', toolCallId: 'c', toolName: 'quote' };
  const model = new MockLanguageModelV4({
    doGenerate: {
      content: [{ ...call, input: JSON.stringify(input) }],
      finishReason: { unified: 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    },
  });
  await generateText({ model, tools: guardTools(await client.tools(), options), prompt: 'Quote.' });
}

async function observe(ask, input, contracts = [quote]) {
  const { recorder, lines } = recording();
  const faults: string[] = [];
  const onViolation = ({ findings }) => void faults.push(...findings.map((f) => f.path + f.fix));
  await ask(input, { contracts, recorder, onViolation });
  const { type, body } = (await lines()).at(-1);
  return { faults, type, body };
}

const PRICED = { faults: [], type: 'quote.result', body: { price: 5 } };

describe.each([
  ['OpenAI Agents', askOpenAi],
  ['the AI SDK', askAiSdk],
])('an MCP tool in %s', (_name, ask) => {
  test.each(['both', 'prose', 'blocks', 'bare', 'text'])('is unwrapped: %s', async (sku) => {
    expect(await observe(ask, { sku })).toEqual(PRICED);
  });

  test('is judged by its structured content', async () => {
    expect((await observe(ask, { sku: 'wrong' })).faults.join()).toContain('/price');
  });

  test('fails in its own words, which no contract judges', async () => {
    const failure = { faults: [], type: 'quote.error', body: 'No such sku.' };
    expect(await observe(ask, { sku: 'failed' })).toEqual(failure);
  });

  test('takes the further arguments that its server takes, but for look-alikes', async () => {
    expect(await observe(ask, { sku: 'both', note: 'x' }, [])).toEqual(PRICED);
    expect((await observe(ask, MISSPELT, [])).faults.join()).toContain(FIX);
    expect((await observe(ask, { sku: 'both', box: { a: 1 } }, [])).faults.join()).toContain(
      '/box',
    );
  });
});

test('MCP tools that an OpenAI agent has as its own are unwrapped too', async () => {
  const attach = async (server) => ({ tools: await getAllMcpTools([server]) });
  const ask = (input, options) => askOpenAi(input, options, attach);
  expect(await observe(ask, { sku: 'both' })).toEqual(PRICED);
});
