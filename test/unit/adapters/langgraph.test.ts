import { AIMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import {
  Annotation,
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  Overwrite,
  Send,
  START,
  StateGraph,
  StateSchema,
} from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/entries/index.ts';
import { guardGraph, verifyGraph } from '../../../src/entries/langgraph.ts';
import {
  errorsOf,
  FIX,
  majorOf,
  MISSPELT,
  projectWith,
  quote,
  recording,
  Request,
} from './support.ts';

const IS_MODERN = majorOf('@langchain/langgraph') > 0;
const FIELDS = { sku: z.string().optional(), dryRun: z.boolean().optional() };
const State = z.object(FIELDS);
const toBilling = (update, more = {}) => new Command({ goto: 'billing', update, ...more });

function shop(node, state = State) {
  const billing = vi.fn(() => ({}));
  const graph = new StateGraph(state)
    .addNode('shop', node, { ends: ['billing'] })
    .addNode('billing', billing)
    .addEdge(START, 'shop');
  return { graph, got: () => billing.mock.calls.map(([input]) => input) };
}

const subgraph = (node) =>
  new StateGraph(State).addNode('inner', node).addEdge(START, 'inner').compile();

test.for([
  ['a Command', () => shop(() => toBilling(MISSPELT))],
  [
    'a Command on annotations',
    () =>
      shop(() => toBilling(MISSPELT), Annotation.Root({ sku: Annotation(), dryRun: Annotation() })),
  ],
  ...(IS_MODERN
    ? [
        [
          'a Command on a StateSchema',
          () => shop(() => toBilling(MISSPELT), new StateSchema(FIELDS)),
        ],
      ]
    : []),
  ['a list of Commands with pairs', () => shop(() => [toBilling(Object.entries(MISSPELT))])],
  [
    "a subgraph's Command",
    () => shop(subgraph(() => toBilling(MISSPELT, { graph: Command.PARENT }))),
  ],
  ["a Command's Send", () => shop(() => new Command({ goto: new Send('billing', MISSPELT) }))],
  [
    "an edge's Send",
    () => {
      const made = shop(() => ({}));
      made.graph.addConditionalEdges('shop', () => new Send('billing', MISSPELT));
      return made;
    },
  ],
])('a renamed field in %s is caught', async ([, make]) => {
  const { graph, got } = make();
  await graph.compile().invoke({});
  expect(got()).toHaveLength(1);
  await expect(guardGraph(graph).compile().invoke({})).rejects.toThrow(FIX);
  expect(got()).toHaveLength(1);

  const dropping = make();
  const onViolation = vi.fn();
  await guardGraph(dropping.graph, { mode: 'drop', onViolation }).compile().invoke({});
  expect(dropping.got()).toEqual([]);
  expect(onViolation.mock.calls).toMatchObject([[{ from: 'shop', to: 'billing' }]]);
});

test('a contract checks the values of Sends, and drop keeps the good ones', async () => {
  const { graph, got } = shop(() => ({}));
  graph.addConditionalEdges('shop', () => ['a', 2, 'c'].map((sku) => new Send('billing', { sku })));
  const options = { contracts: { billing: quote }, mode: 'drop', onViolation() {} };
  await guardGraph(graph, options).compile().invoke({});
  expect(got()).toEqual([{ sku: 'a' }, { sku: 'c' }]);
});

test('the recording replays, and compiling again records nothing twice', async () => {
  const { recorder, routes, replayed } = recording();
  const goto = ['billing', new Send('billing', MISSPELT)];
  const { graph } = shop(
    () => new Command({ goto, update: { sku: IS_MODERN ? new Overwrite('a') : 'a' } }),
    Annotation.Root({ sku: Annotation({ reducer: (_, next) => next }) }),
  );
  guardGraph(graph, { contracts: { billing: quote }, mode: 'report', onViolation() {}, recorder });
  graph.compile();
  await graph.compile().invoke({});
  expect(await routes()).toEqual([
    ['shop', 'billing', 'quote', { sku: 'a' }],
    ['shop', 'billing', 'quote', MISSPELT],
  ]);
  expect(await replayed()).toEqual({
    messages: 2,
    unmatched: 0,
    groups: ['/dry_run lookalike-field'],
  });
});

test('interrupts, streams, path maps and later nodes work as before', async () => {
  const graph = guardGraph(new StateGraph(State))
    .addNode(
      'ask',
      subgraph(() => ({ sku: interrupt('Which?') })),
    )
    .addNode('bill', () => new Command({ update: { dryRun: true } }))
    .addConditionalEdges(START, () => 'first', { first: 'ask' })
    .addEdge('ask', 'bill')
    .compile({ checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: '1' } };
  expect((await graph.invoke({}, config)).__interrupt__).toHaveLength(1);
  const updates = [];
  for await (const each of await graph.stream(new Command({ resume: 'a' }), config))
    updates.push(each);
  expect(updates).toEqual([{ ask: { sku: 'a' } }, { bill: { dryRun: true } }]);
  expect([...graph.getSubgraphs()].map(([name]) => name)).toEqual(['ask']);
});

test('wrong settings are refused before the graph runs', () => {
  const graph = () => shop(() => ({})).graph;
  expect(() => guardGraph(graph().compile())).toThrow('not yet compiled');
  expect(() => guardGraph(graph(), { recoder: {} })).toThrow('recorder');
  expect(() => guardGraph(graph(), { contracts: { biling: quote } }).compile()).toThrow('billing');
});

const stateOf = (...keys) =>
  Annotation.Root(Object.fromEntries(keys.map((key) => [key, Annotation()])));

function pipeline(update, state = State, join = (graph) => graph.addEdge('shop', 'billing')) {
  const billing = vi.fn(() => ({}));
  const graph = new StateGraph(state).addNode('shop', () => update).addNode('billing', billing);
  return { graph: join(graph.addEdge(START, 'shop')), billing };
}

test.for([
  ['a plain edge', undefined],
  ['a join', (graph) => graph.addEdge(['shop'], 'billing')],
  ['a conditional edge', (graph) => graph.addConditionalEdges('shop', () => 'billing')],
])('a contract applies to a node that %s reaches', async ([, join]) => {
  for (const [update, state, words] of [
    [MISSPELT, State, FIX],
    [MISSPELT, stateOf('sku', 'dry_run'), FIX],
    [MISSPELT, stateOf('sku'), FIX],
    [{ sku: 'a', dryRun: true }, stateOf('sku'), '/dryRun  is no key of the state'],
    [{ sku: 1 }, stateOf('sku', 'dryRun'), '/sku'],
    [{}, State, '/sku'],
  ]) {
    const { graph, billing } = pipeline(update, state, join);
    const guarded = guardGraph(graph, { contracts: { billing: quote } }).compile();
    await expect(guarded.invoke({})).rejects.toThrow(words);
    expect(billing).not.toHaveBeenCalled();
  }
});

test("writes and reads are recorded, and other nodes' keys are no part of a contract", async () => {
  const { recorder, routes } = recording();
  const { graph } = pipeline({ sku: 'a', log: 1 }, stateOf('sku', 'dryRun', 'log'));
  const contracts = [contract('billing', Request.strict())];
  await guardGraph(graph, { contracts, recorder }).compile().invoke({ dryRun: true });
  expect(await routes()).toEqual([
    ['shop', 'state', 'state', { sku: 'a', log: 1 }],
    ['shop', 'billing', 'billing', { sku: 'a', dryRun: true }],
  ]);
});

test('drop skips a node whose state breaks its contract', async () => {
  const { graph, billing } = pipeline({});
  const options = { contracts: { billing: quote }, mode: 'drop', onViolation() {} };
  await guardGraph(graph, options).compile().invoke({});
  expect(billing).not.toHaveBeenCalled();
});

test.for([
  [z.object({ skus: z.string() }), 'has no skus'],
  [z.object({ amount: z.number().optional() }), 'has no amount'],
  [z.string(), 'no object'],
])('a contract that can never apply is refused', ([schema, words]) => {
  const graph = guardGraph(pipeline({}).graph, { contracts: [contract('billing', schema)] });
  expect(() => graph.compile()).toThrow(new RegExp(`can never apply.*${words as string}`));
});

const verify = (graph, options = {}) =>
  verifyGraph(graph, { prompts: ['Quote a.'], ...projectWith().folders, ...options });

test('verifyGraph judges writes, reads and Sends, also in a subgraph and under a guard', async () => {
  const errors = async (graph, more = {}) =>
    errorsOf(await verify(graph, { prompts: [{}], ...more }));
  expect((await verify(pipeline({ sku: 'a' }).graph, { prompts: [{}] })).ok).toBe(true);
  const misspelt = guardGraph(pipeline(MISSPELT).graph).compile();
  expect(await errors(misspelt)).toEqual(['shop.update /dry_run lookalike-field']);
  const outer = new StateGraph(State).addNode('sub', misspelt).addEdge(START, 'sub');
  expect(await errors(outer)).toEqual(['sub.shop.update /dry_run lookalike-field']);
  const contracts = { billing: quote };
  expect(await errors(pipeline({ dryRun: true }).graph, { contracts })).toEqual([
    'quote /sku missing-field',
  ]);
  const sending = shop(() => new Command({ goto: new Send('billing', MISSPELT) })).graph;
  expect(await errors(sending)).toEqual(['billing.input /dry_run lookalike-field']);
  for (const state of IS_MODERN ? [State, new StateSchema(FIELDS)] : []) {
    expect(await errors(pipeline({ sku: 1 }, state).graph)).toEqual([
      'shop.update /sku wrong-type',
    ]);
    const mistyped = shop(() => new Command({ goto: new Send('billing', { sku: 1 }) }), state);
    expect(await errors(mistyped.graph)).toEqual(['billing.input /sku wrong-type']);
  }
  expect(await errors(pipeline({}).graph)).toEqual(['run  nothing-sent']);
});

/** Makes these calls in its first turn. */
function toolLoop(calls, toNode = (tools) => new ToolNode(tools)) {
  const execute = vi.fn(() => 'real');
  const tools = [tool(execute, { name: 'quote', description: '', schema: Request })];
  const heard = [];
  function think({ messages }) {
    heard.push(messages.at(-1).content);
    const made =
      messages.length > 1 ? [] : calls.map(([name, args], id) => ({ name, args, id: `${id}` }));
    return { messages: [new AIMessage({ content: '', tool_calls: made })] };
  }
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('think', think)
    .addNode('tools', toNode(tools))
    .addEdge(START, 'think')
    .addConditionalEdges('think', toolsCondition)
    .addEdge('tools', 'think')
    .compile({ checkpointer: new MemorySaver() });
  return { graph, tools, execute, heard };
}

test.for([
  [[['quote', MISSPELT]], ['quote /dry_run lookalike-field']],
  [[['quote', { sku: 1 }]], ['quote /sku wrong-type']],
  [[['quote', { sku: 'X9' }]], ['run /sku ungrounded']],
  [[['qoute', {}]], ['run  unknown-tool']],
  [[], ['run  nothing-sent']],
])('verifyGraph judges the calls %j, and runs no tool', async ([calls, errors]) => {
  const { graph, execute } = toolLoop(calls);
  const prompts = ['Quote a, or 1.'];
  const report = await verify(graph, {
    prompts,
    conversations: [{ each: 'quote', grounded: ['/sku'] }],
  });
  expect([report.ok, errorsOf(report), execute.mock.calls]).toEqual([false, errors, []]);
});

test('a tool answers what the test gives, and is itself again afterwards', async () => {
  const { graph, tools, heard } = toolLoop([['quote', { sku: 'a' }]]);
  expect((await verify(graph, { results: { quote: 'given' } })).ok).toBe(true);
  expect((await verify(graph, { execute: ['quote'] })).ok).toBe(true);
  expect(heard).toEqual(['Quote a.', 'given', 'Quote a.', 'real']);
  expect(await tools[0].invoke({ sku: 'a' })).toBe('real');
});

test('a tool that a node calls itself does not run either', async () => {
  const byHand =
    ([own]) =>
    async ({ messages }) => ({
      messages: [await own.invoke({ ...messages.at(-1).tool_calls[0], type: 'tool_call' })],
    });
  const { graph, tools, execute } = toolLoop([['quote', MISSPELT]], byHand);
  await expect(verify(graph)).rejects.toThrow('quote, which is in no ToolNode');
  expect(errorsOf(await verify(graph, { tools }))).toEqual(['quote /dry_run lookalike-field']);
  expect(execute).not.toHaveBeenCalled();
});
