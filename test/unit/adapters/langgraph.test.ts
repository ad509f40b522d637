import {
  Annotation,
  Command,
  interrupt,
  MemorySaver,
  Overwrite,
  Send,
  START,
  StateGraph,
  StateSchema,
} from '@langchain/langgraph';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { guardGraph } from '../../../src/entries/langgraph.ts';
import { FIX, majorOf, MISSPELT, quote, recording } from './support.ts';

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
