import { Message } from '@a2a-js/sdk';
import { Annotation, Command, START, StateGraph } from '@langchain/langgraph';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  Agent,
  run,
  setTraceProcessors,
  setTracingDisabled,
  Usage,
  withTrace,
} from '@openai/agents';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { guardExecutor } from '../../../src/entries/a2a.ts';
import { contract, createHarness, createRecorder } from '../../../src/entries/index.ts';
import { guardGraph } from '../../../src/entries/langgraph.ts';
import { guardServer } from '../../../src/entries/mcp.ts';
import { guardAgent } from '../../../src/entries/openai-agents.ts';
import { folderWith } from '../../support/folder.ts';
import { recorded, serve, startProxy } from '../../support/recording.ts';

const CALL = { from: 'shop', to: 'billing', type: 'quote', body: {} };
const SESSION = expect.stringMatching(/^session-[\da-f]{16}$/);

async function linesOf(use: (recorder) => unknown, options = {}) {
  const dir = folderWith({});
  const recorder = createRecorder({ dir, ...options });
  await use(recorder);
  await recorder.close();
  return recorded(dir);
}
const conversationsOf = async (use: (recorder) => unknown) =>
  (await linesOf(use)).map(({ conversationId }) => conversationId);

test('a definition stays a schema, and neither it nor the conversation keeps personal data', async () => {
  const address = 'ann@corp-mail.com';
  const properties = { password: { type: 'string' }, description: { enum: ['a', 'b'] } };
  const required = ['password', 'description'];
  const to = { enum: [address], default: address, description: `Such as ${address}` };
  const definition = { properties: { ...properties, to }, required };
  const [line] = await linesOf((recorder) =>
    recorder.record({ ...CALL, body: { to: address }, conversationId: address, definition }),
  );
  expect(JSON.stringify(line)).not.toContain(address);
  expect(line.conversationId).toBe(line.body.to);
  expect(line.definition).toEqual({
    properties: { ...properties, to: { enum: [line.body.to] } },
    required,
  });
});

test('sampling keeps a conversation whole, and a call with an answer that first names one', async () => {
  const lines = await linesOf(
    (recorder) => {
      for (let n = 0; n < 100; n++) {
        recorder.record({ ...CALL, id: `talk${n}`, conversationId: `c${n}`, callId: `a${n}` });
        recorder.record({ ...CALL, id: `talk${n}`, conversationId: `c${n}`, callId: `b${n}` });
        recorder.record({ ...CALL, id: `call${n}`, callId: `d${n}` });
        recorder.record({ ...CALL, id: `call${n}`, conversationId: `e${n}`, callId: `d${n}` });
      }
    },
    { sample: 0.5 },
  );
  const kept = new Set(lines.map(({ id }) => id)).size;
  expect(lines).toHaveLength(2 * kept);
  expect(Math.abs(kept - 100)).toBeLessThan(30);
});

test('the HTTP proxy takes the conversation from a header, a context or a session', async () => {
  const parts = [{ kind: 'data', data: {} }];
  const result = { kind: 'message', contextId: 'context', parts, structuredContent: {} };
  const target = await serve((request, response) =>
    request
      .resume()
      .on('end', () => response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, result }))),
  );
  const { url, dir, stop } = await startProxy(target.url);
  const rpc = (method: string, params: object) => ({ jsonrpc: '2.0', id: 1, method, params });
  const trace = '4bf92f3577b34da6a3ce929d0e0e4736';
  const traceparent = `00-${trace}-00f067aa0ba902b7-01`;
  const calls: [Record<string, string>, object][] = [
    [{ 'x-conversation-id': 'named', traceparent }, {}],
    [{ baggage: 'a=b, gen_ai.conversation.id=carried;c', traceparent }, {}],
    [{ traceparent }, {}],
    [{}, rpc('message/send', { message: { role: 'user', contextId: 'context', parts } })],
    [{ 'mcp-session-id': 'private' }, rpc('tools/call', { name: 'quote', arguments: {} })],
  ];
  for (const [headers, body] of calls) {
    await (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).text();
  }
  await stop();
  expect(recorded(dir).map(({ conversationId }) => conversationId)).toEqual(
    ['named', 'carried', trace, 'context', SESSION].flatMap((id) => [id, id]),
  );
});

test("an A2A executor's conversation is its context", async () => {
  const userMessage = Message.fromJSON({ messageId: 'm', parts: [{ data: {} }] });
  const context = { userMessage, taskId: 'task', contextId: 'context' };
  const executor = { async execute() {}, async cancelTask() {} };
  expect(
    await conversationsOf((recorder) =>
      guardExecutor(executor, { recorder }).execute(context as never, {} as never),
    ),
  ).toEqual(['context', 'context']);
});

test("an MCP guard's conversation is its session", async () => {
  const conversations = await conversationsOf(async (recorder) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    far.sessionId = 'private';
    const server = new McpServer({ name: 'billing', version: '1' });
    server.registerTool('quote', {}, () => ({ content: [] }));
    await server.connect(guardServer(far, { recorder }));
    const client = new Client({ name: 'shop', version: '1' });
    await client.connect(near);
    await client.callTool({ name: 'quote', arguments: {} });
  });
  expect(conversations).toEqual([SESSION, SESSION]);
});

test("a harness's conversation is its caller's, also in the calls that a tool makes", async () => {
  const shape = { request: z.object({}), response: z.object({}) };
  const conversations = await conversationsOf(async (recorder) => {
    const { call } = createHarness('billing', {
      recorder,
      tools: [
        { tool: contract('inner', shape), run: () => ({}) },
        {
          tool: contract('outer', shape),
          run: (_, own) => call('inner', {}, own).then(() => ({})),
        },
      ],
    });
    await call('outer', {}, { conversationId: 'talk' });
  });
  expect(conversations).toEqual(['talk', 'talk', 'talk', 'talk']);
});

test("a graph's conversation is its thread", async () => {
  const graph = new StateGraph(Annotation.Root({ sku: Annotation() }))
    .addNode('billing', () => ({}))
    .addNode('shop', () => new Command({ goto: 'billing', update: { sku: 'a' } }), {
      ends: ['billing'],
    })
    .addEdge(START, 'shop');
  expect(
    await conversationsOf((recorder) =>
      guardGraph(graph, { recorder })
        .compile()
        .invoke({ sku: 'b' }, { configurable: { thread_id: 'thread' } }),
    ),
  ).toEqual(['thread']);
});

test("an agent's conversation is its group, or else its trace", async () => {
  setTraceProcessors([]);
  setTracingDisabled(false);
  const content = [{ type: 'output_text', text: '{"price":1}' }];
  const output = [{ type: 'message', role: 'assistant', status: 'completed', content }];
  const model = { getResponse: async () => ({ usage: new Usage(), output }) } as never;
  const outputType = z.object({ price: z.number() });
  const conversations = await conversationsOf(async (recorder) => {
    const agent = guardAgent(new Agent({ name: 'billing', model, outputType }), { recorder });
    await withTrace('grouped', () => run(agent, 'Hi'), { groupId: 'group' });
    await withTrace('alone', () => run(agent, 'Hi'), { traceId: 'trace_1' });
  });
  expect(conversations).toEqual(['group', 'trace_1']);
});
