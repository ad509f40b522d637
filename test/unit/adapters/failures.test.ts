// A guarded call that fails, or that answers with text, leaves a line like any other.
import { Message } from '@a2a-js/sdk';
import { AgentEvent } from '@a2a-js/sdk/server';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { tool } from 'ai';
import { expect, test } from 'vitest';
import { guardExecutor } from '../../../src/entries/a2a.ts';
import { guardTools } from '../../../src/entries/ai-sdk.ts';
import { createAgent, createHarness } from '../../../src/entries/index.ts';
import { guardClient, guardServer } from '../../../src/entries/mcp.ts';
import { quote, recording, Request } from './support.ts';

const CALL = { sku: 'a' };
const FAILURE = new Error('No stock');
const throwing = () => {
  throw FAILURE;
};

/** The answers that were recorded, each of which must follow its own request. */
async function answersIn({ lines }: ReturnType<typeof recording>) {
  const all = await lines();
  const answers = all.filter((_, index) => index % 2 === 1);
  const asked = all.filter((_, index) => index % 2 === 0);
  expect(answers.map(({ callId, from }) => [callId, from])).toEqual(
    asked.map(({ callId, to }) => [callId, to]),
  );
  return answers.map(({ type, body }) => [type, body]);
}

test.each(['receives', 'sends'])('%s() records a call that throws, and throws on', async (side) => {
  const kept = recording();
  const agent = createAgent('billing', { recorder: kept.recorder });
  const guarded = (handler) =>
    agent[side](quote, { [side === 'sends' ? 'to' : 'from']: 'shop' }, handler);
  expect(() => guarded(throwing)(CALL)).toThrow(FAILURE);
  await expect(guarded(async () => throwing())(CALL)).rejects.toBe(FAILURE);
  expect(() => guarded(() => ({}))(CALL)).toThrow('/price');
  expect(await answersIn(kept)).toEqual([
    ['quote.error', 'No stock'],
    ['quote.error', 'No stock'],
    side === 'sends' ? ['quote.result', {}] : ['quote.error', expect.stringContaining('/price')],
  ]);
});

test('a harness records its refusals of calls that it has recorded', async () => {
  const kept = recording();
  const { call } = createHarness('billing', {
    recorder: kept.recorder,
    tools: [{ tool: quote, run: throwing, authorise: ({ sku }) => sku === 'a' }],
  });
  for (const input of [CALL, { sku: 'b' }, '{']) await call('quote', input);
  expect(await answersIn(kept)).toEqual([
    ['quote.error', expect.stringContaining('failed')],
    ['quote.error', expect.stringContaining('not permitted')],
  ]);
});

test.each(['client', 'server'])('an MCP guard at the %s records text and errors', async (end) => {
  const kept = recording();
  const options = { recorder: kept.recorder };
  const server = new McpServer({ name: 'billing', version: '1' });
  server.registerTool('text', {}, () => ({ content: [{ type: 'text', text: '{"price":1}' }] }));
  server.registerTool('fail', {}, throwing);
  const client = new Client({ name: 'shop', version: '1' });
  server.registerTool('quit', {}, () => client.close().then(() => new Promise(() => {})));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(end === 'server' ? guardServer(far, options) : far);
  await client.connect(end === 'client' ? guardClient(near, options) : near);
  for (const name of ['text', 'fail']) await client.callTool({ name });
  await expect(client.callTool({ name: 'quit' })).rejects.toThrow('closed');
  expect(await answersIn(kept)).toEqual([
    ['text.result', { price: 1 }],
    ['fail.error', 'No stock'],
    ['quit.error', 'the connection closed first'],
  ]);
});

test('an A2A executor that answers with text, or throws, is recorded', async () => {
  const kept = recording();
  const saying = (part: object) => Message.fromJSON({ messageId: 'm', parts: [part] });
  const execute = (run) =>
    guardExecutor({ execute: run }, { contracts: [quote], recorder: kept.recorder }).execute(
      { userMessage: saying({ data: CALL }) },
      { publish() {} },
    );
  await execute((_, bus) => bus.publish(AgentEvent.message(saying({ text: 'One euro' }))));
  await expect(execute(throwing)).rejects.toBe(FAILURE);
  expect(await answersIn(kept)).toEqual([
    ['quote.result', 'One euro'],
    ['quote.error', 'No stock'],
  ]);
});

test('an AI SDK tool that throws, or returns nothing, is recorded', async () => {
  const kept = recording();
  for (const [index, execute] of [throwing, async () => throwing(), () => {}].entries()) {
    const tools = { quote: tool({ inputSchema: Request, execute }) };
    const guarded = guardTools(tools, { recorder: kept.recorder }).quote;
    const call = { toolCallId: `c${index}`, input: CALL };
    await guarded.onInputAvailable(call);
    await (async () => guarded.execute(CALL, call))().catch(() => {});
  }
  expect(await answersIn(kept)).toEqual([
    ['quote.error', 'No stock'],
    ['quote.error', 'No stock'],
    ['quote.result', null],
  ]);
});
