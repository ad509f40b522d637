// Each adapter is driven at the hook by which its framework calls it, unless a case says otherwise.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { times } from '../inputs.js';
import { orderOf, toolsOf, zodOrder } from '../verify/inputs.js';

/** Counts what a guard records, which shows that it saw the messages. */
function counter() {
  const recorder = { seen: 0, record: () => recorder.seen++ };
  return recorder;
}

async function orderCall() {
  const { contract } = await import('../../dist/index.js');
  const order = await zodOrder();
  return contract('order', { request: order, response: order });
}

/** A guarded client and a guarded server that echoes. Gives a function that makes one call. */
async function mcpConnection(tools) {
  const { guardClient, guardServer } = await import('../../dist/mcp.js');
  const { InMemoryTransport } = await import('@modelcontextprotocol/sdk/inMemory.js');
  const [near, far] = InMemoryTransport.createLinkedPair();
  const recorder = counter();
  const [client, server] = [guardClient(near, { recorder }), guardServer(far, { recorder })];
  server.onmessage = ({ id, method, params }) => {
    const result = method === 'tools/list' ? { tools } : { structuredContent: params.arguments };
    void server.send({ jsonrpc: '2.0', id, result });
  };
  return async (name, input) => {
    const expected = recorder.seen + 4;
    const answered = new Promise((resolve) => (client.onmessage = resolve));
    const params = { name, arguments: input };
    await client.send({ jsonrpc: '2.0', id: expected, method: 'tools/call', params });
    assert.ok((await answered).result.structuredContent);
    assert.equal(recorder.seen, expected);
  };
}

const dataParts = (value) => [{ content: { $case: 'data', value } }];

async function guardedAgent(tools, recorder) {
  const { guardAgent } = await import('../../dist/openai-agents.js');
  const { Agent, RunContext, tool } = await import('@openai/agents');
  const schemas = await Promise.all(times(tools, zodOrder));
  const toTool = (parameters, n) =>
    tool({ name: `order_${n}`, description: '', parameters, execute() {} });
  const agent = new Agent({ name: 'billing', tools: schemas.map(toTool) });
  return () =>
    guardAgent(agent, { recorder })
      .getAllTools(new RunContext())
      .then((all) => ({ agent, all }));
}

/** As strict mode has a model write it. */
function strictOrder(size) {
  const order = orderOf(size);
  const lines = order.lines.map((line) => ({ ...line, note: null }));
  return JSON.stringify({ ...order, lines, remark0: null });
}

async function passesGuardrail(agent, tool, text) {
  const toolCall = { callId: 'c', arguments: text };
  const { behavior } = await tool.inputGuardrails[0].run({ agent, toolCall });
  assert.equal(behavior.type, 'allow');
}

export default [
  {
    name: 'guardClient and guardServer, one call',
    covers: ['guardClient', 'guardServer'],
    size: 10,
    unit: 'items',
    calls: 200,
    async prepare(size) {
      const [call, order] = [await mcpConnection(toolsOf(1)), orderOf(size)];
      return () => call('order.0', order);
    },
  },
  {
    name: 'guardClient and guardServer, a first call of each',
    covers: ['guardClient', 'guardServer'],
    size: 10,
    unit: 'tools',
    async prepare(size) {
      const tools = toolsOf(size);
      const call = await mcpConnection(tools);
      return async () => {
        for (const { name } of tools) await call(name, orderOf(2));
      };
    },
  },
  {
    name: 'expectTools',
    size: 5,
    unit: 'tools',
    async prepare(size, folder) {
      const { expectTools } = await import('../../dist/mcp.js');
      const { receiver } = await import('../../dist/testing.js');
      const { readPacts } = await import('../../dist/tools.js');
      const pacts = join(folder, 'pacts');
      const toolList = { tools: toolsOf(size) };
      return async () => {
        const assistant = receiver('assistant', { pacts, autosave: false });
        await expectTools(assistant, { server: 'shop', toolList });
        await assistant.save();
        assert.equal(readPacts(pacts)[0].interactions.length, size);
      };
    },
  },
  {
    name: 'guardInterceptor, one call with a chain',
    covers: ['guardInterceptor', 'withChain', 'chainOf'],
    size: 10,
    unit: 'items',
    calls: 200,
    async prepare(size) {
      const { chainOf, guardInterceptor, withChain } = await import('../../dist/a2a.js');
      const recorder = counter();
      const interceptor = guardInterceptor({ contracts: [await orderCall()], recorder });
      const message = { messageId: 'm', parts: dataParts(orderOf(size)) };
      return async () => {
        const expected = recorder.seen + 2;
        const value = withChain({ message }, 'planner');
        const args = { agentCard: { name: 'shop' }, input: { method: 'sendMessage', value } };
        await interceptor.before(args);
        await interceptor.after({ ...args, result: { method: 'sendMessage', value: message } });
        assert.equal(chainOf({ userMessage: value.message }), 'planner');
        assert.equal(recorder.seen, expected);
      };
    },
  },
  {
    name: 'guardExecutor, one stream',
    covers: ['guardExecutor'],
    size: 100,
    unit: 'events',
    calls: 3,
    async prepare(size) {
      const { guardExecutor } = await import('../../dist/a2a.js');
      const parts = dataParts(orderOf(2));
      const data = { taskId: 't', append: true, artifact: { artifactId: 'a', parts } };
      const execute = (_, bus) => times(size, () => bus.publish({ kind: 'artifactUpdate', data }));
      const recorder = counter();
      const executor = guardExecutor({ execute }, { contracts: [await orderCall()], recorder });
      return async () => {
        // Beside the events: the request, and that the task ended with no final state.
        const expected = recorder.seen + size + 2;
        await executor.execute({ userMessage: { messageId: 'm', parts } }, { publish() {} });
        assert.equal(recorder.seen, expected);
      };
    },
  },
  {
    name: 'guardAgent, one strict call',
    covers: ['guardAgent'],
    size: 10,
    unit: 'items',
    calls: 300,
    async prepare(size) {
      const recorder = counter();
      const { agent, all } = await (await guardedAgent(1, recorder))();
      const text = strictOrder(size);
      return async () => {
        const expected = recorder.seen + 1;
        await passesGuardrail(agent, all[0], text);
        assert.equal(recorder.seen, expected);
      };
    },
  },
  {
    name: 'guardAgent, a first call of each',
    covers: ['guardAgent'],
    size: 5,
    unit: 'tools',
    async prepare(size) {
      const recorder = counter();
      const guard = await guardedAgent(size, recorder);
      return async () => {
        const { agent, all } = await guard();
        for (const tool of all) await passesGuardrail(agent, tool, strictOrder(2));
        assert.equal(recorder.seen, size);
      };
    },
  },
  {
    name: 'guardTools, guarded anew for one call',
    covers: ['guardTools'],
    size: 10,
    unit: 'tools and items',
    calls: 100,
    async prepare(size) {
      const { guardTools } = await import('../../dist/ai-sdk.js');
      const schema = await zodOrder();
      const tool = { inputSchema: schema, outputSchema: schema, execute: (input) => input };
      const tools = Object.fromEntries(times(size, (n) => [`order_${n}`, { ...tool }]));
      const order = orderOf(size);
      return async () => {
        const recorder = counter();
        const { inputSchema, onInputAvailable, execute } = guardTools(tools, { recorder }).order_0;
        const { value: input } = await inputSchema.validate(order);
        await onInputAvailable({ input, toolCallId: 'c' });
        await execute(input, { toolCallId: 'c' });
        assert.equal(recorder.seen, 2);
      };
    },
  },
  {
    name: 'guardGraph, LangGraph included',
    covers: ['guardGraph'],
    size: 5,
    unit: 'Sends',
    async prepare(size) {
      const { guardGraph } = await import('../../dist/langgraph.js');
      const { Send, START, StateGraph } = await import('@langchain/langgraph');
      const graph = new StateGraph(await zodOrder())
        .addNode('order', () => ({}))
        .addConditionalEdges(START, () => times(size, () => new Send('order', orderOf(2))));
      const [recorder, contracts] = [counter(), [await orderCall()]];
      return async () => {
        await guardGraph(graph, { contracts, recorder }).compile().invoke(orderOf(1));
        assert.equal(recorder.seen, size);
      };
    },
  },
  {
    name: 'verifyAgent, the AI SDK included',
    covers: ['verifyAgent'],
    size: 5,
    unit: 'prompts',
    async prepare(size, folder) {
      const { verifyAgent } = await import('../../dist/ai-sdk.js');
      const { MockLanguageModelV4 } = await import('ai/test');
      const input = JSON.stringify(orderOf(2));
      const content = [{ type: 'tool-call', toolCallId: 'c', toolName: 'order', input }];
      const usage = { inputTokens: {}, outputTokens: {} };
      const doGenerate = { content, finishReason: { unified: 'tool-calls' }, usage, warnings: [] };
      const tools = { order: { inputSchema: await zodOrder() } };
      const options = { prompts: times(size, (n) => `Order ${n}.`), pacts: folder };
      return async () => {
        const model = new MockLanguageModelV4({ doGenerate });
        assert.ok((await verifyAgent({ model, tools }, options)).ok);
      };
    },
  },
  {
    name: 'verifyGraph, LangGraph included',
    covers: ['verifyGraph'],
    size: 5,
    unit: 'prompts',
    async prepare(size, folder) {
      const { verifyGraph } = await import('../../dist/langgraph.js');
      const { START, StateGraph } = await import('@langchain/langgraph');
      const graph = new StateGraph(await zodOrder())
        .addNode('order', () => orderOf(2))
        .addEdge(START, 'order');
      const options = { prompts: times(size, () => orderOf(1)), pacts: folder };
      return async () => assert.ok((await verifyGraph(graph, options)).ok);
    },
  },
  {
    name: 'Adapter, one refused call',
    covers: ['refusalText'],
    size: 10,
    unit: 'items',
    calls: 100,
    async prepare(size) {
      const { Adapter, refusalText } = await import('../../dist/adapter.js');
      const adapter = new Adapter('guardOrders', { contracts: [await orderCall()] });
      const place = { caller: 'model', callee: 'shop', end: 'server' };
      const order = { ...orderOf(size), lines: times(size, () => 'wrong') };
      return () => {
        const stop = adapter.call(adapter.signature('order'), place).request(order);
        assert.match(refusalText('order', 'request', stop), /was not run/);
      };
    },
  },
];
