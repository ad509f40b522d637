import type { Message } from '../../contracts/types.ts';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject, throughJson } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import { requireList } from '../../support/options.ts';
import { requirePeer } from '../../support/peers.ts';
import type { AgentRun } from '../agent-runs/agent-run.ts';
import { checkRunOptions } from '../agent-runs/check-options.ts';
import type { AgentReport, AgentRunOptions, Outlet } from '../agent-runs/types.ts';
import { type Builder, type Runnable, START, WANTED } from './builder.ts';
import { STATE } from './handovers.ts';
import { stateMessage } from './shared-state.ts';
import { typesOf } from './state-types.ts';
import { currentCalls, type GraphTool, intercept, ToolCalls } from './tools.ts';
import { watchedParts, type Watcher, writableBy } from './watch-graph.ts';

/** The graph's input. Text stands for one message of a user, in `messages`. */
type Prompt = string | object;

export interface VerifyGraphOptions extends AgentRunOptions<Prompt> {
  /** The graph's name in routes. The default is the name that it was compiled with, and then `agent`. */
  agent?: string;
  /** The tools that nodes call themselves, outside a `ToolNode`. */
  tools?: readonly GraphTool[];
  /** As for the graph's `invoke`, such as `context`, `configurable` and `recursionLimit`. */
  runConfig?: Record<string, unknown>;
}

interface Compiled extends Runnable {
  builder: Builder;
  name?: string;
  checkpointer?: unknown;
  store?: unknown;
  config?: object;
  withConfig(config: object): Compiled;
}

const builderOf = (runnable: object): Builder | undefined =>
  (runnable as Partial<Compiled>).builder;

/** A graph and its subgraphs, each with the start of the names of its nodes. */
const graphsIn = (builder: Builder, prefix = ''): [Builder, string][] => [
  [builder, prefix],
  ...Object.entries(builder.nodes).flatMap(([name, { runnable }]) => {
    const inner = builderOf(runnable);
    return inner?.nodes ? graphsIn(inner, `${prefix}${name}.`) : [];
  }),
];

/** The chat is judged by its tool calls, so an update that holds nothing else has nothing to check. */
function withoutChat(body: unknown): unknown {
  if (!isObject(body)) return body;
  const { messages: _, ...rest } = body;
  return Object.keys(rest).length > 0 ? rest : undefined;
}

/** Runs a graph on some inputs, and verifies its tool calls and what its nodes hand over, write and read. */
export async function verifyGraph(
  graph: object,
  options: VerifyGraphOptions,
): Promise<AgentReport> {
  const adapter = checkRunOptions('verifyGraph', options, ['agent', 'tools', 'runConfig']);
  const compiled = Object(graph) as Partial<Compiled>;
  const top = compiled.builder ?? (compiled as Builder);
  requirePeer(top.nodes && top.branches, 'verifyGraph', WANTED);
  const { tools: given = [], runConfig = {} } = options;
  requireList('The option tools', given);
  const from =
    options.agent ?? ((compiled.name !== 'LangGraph' && asName(compiled.name)) || 'agent');
  if (
    !('messages' in (top.channels ?? {})) &&
    options.prompts.some((each) => typeof each === 'string')
  ) {
    throw new InputError(
      "This graph's state has no messages. Give each prompt as its input, an object.",
    );
  }

  const graphs = graphsIn(top);
  const nodes = graphs.flatMap(([builder]) => Object.entries(builder.nodes));
  const ofNodes = nodes.flatMap(
    ([, { runnable }]) => asList(asObject(runnable).tools) as GraphTool[],
  );
  const tools = [...new Set([...ofNodes, ...given])];
  tools.forEach(intercept);

  const outlets = new Map<string, Outlet>();
  function add(
    kind: Outlet['kind'],
    name: string,
    to: string,
    type: string,
    expected?: Message,
  ): void {
    outlets.set(name, { kind, from, to, type, name, expected });
  }
  for (const { name, schema } of tools) {
    const { type, input } = adapter.signature(name, { input: schema });
    add('tool', name, name, type, input);
  }
  const notices: string[] = [];
  for (const [builder, prefix] of graphs) {
    const types = await typesOf(builder);
    if (!types) {
      notices.push(
        `LangGraph cannot export the state of ${prefix.slice(0, -1) || from}, so only the keys of a Send were checked. Give its node a contract.`,
      );
    }
    for (const [node, { input = builder.channels ?? {} }] of Object.entries(builder.nodes)) {
      const [updates, inputs] = [`${prefix}${node}.update`, `${prefix}${node}.input`];
      add('state', updates, STATE, updates, writableBy(builder, adapter, node, types));
      const { type, input: contracted } = adapter.signature(node);
      if (contracted) add('node', inputs, node, type, contracted);
      else add('state', inputs, node, inputs, stateMessage(input, [], types));
    }
  }
  const output = adapter.signature(`${from}.output`);
  add('state', `${from}.output`, 'user', output.type, output.input);
  adapter.requireUse([
    ...tools.map(({ name }) => name),
    ...nodes.map(([name]) => name),
    `${from}.output`,
  ]);

  const watching =
    (prefix: string): Watcher =>
    ({ route, kind, body }) => {
      const calls = currentCalls.getStore()!;
      // A later node may change what it is given.
      const send = (name: string, message: unknown): void => {
        if (message !== undefined)
          calls.run.send(from, prefix + name, { body: throughJson(message) });
      };
      const inputs = `${route.to}.input`;
      const hasContract = outlets.get(prefix + inputs)?.kind === 'node';
      if (hasContract) send(inputs, body);
      else if (kind === 'Send' && outlets.has(prefix + inputs)) send(inputs, withoutChat(body));
      if (kind !== 'Command' || route.from === START) return true;
      if (tools.length > 0) calls.noteUpdate(body);
      if (!hasContract) send(`${route.from}.update`, withoutChat(body));
      return true;
    };

  /** A copy without any guard, so that nothing is stopped or recorded. */
  function copyOf(
    of: Partial<Compiled>,
    builder: Builder,
    prefix: string,
    checkpointer: unknown,
  ): Compiled {
    const ownNodes = mapValues(builder.nodes, (node, name) => {
      const [inner, subgraph] = [builderOf(node.runnable), node.runnable as Compiled];
      if (!inner?.nodes) return node;
      return {
        ...node,
        runnable: copyOf(
          subgraph,
          inner,
          `${prefix}${name}.`,
          !!subgraph.checkpointer || subgraph.checkpointer,
        ),
      };
    });
    const copy = Object.assign(Object.create(builder) as Builder, { nodes: ownNodes });
    Object.assign(
      copy,
      watchedParts(
        { ...builder, allEdges: builder.allEdges, nodes: ownNodes },
        adapter,
        watching(prefix),
      ),
    );
    const unguarded = Object.getPrototypeOf(builder) as Builder;
    const made = unguarded.compile.call(copy, {
      checkpointer,
      store: of.store,
      name: of.name,
    }) as Compiled;
    return made.withConfig(of.config ?? {});
  }
  // Test runs must leave no threads in a real checkpointer.
  const saver = compiled.checkpointer && new (await import('@langchain/langgraph')).MemorySaver();
  const copy = copyOf(compiled, top, '', saver);

  async function runOnce(prompt: Prompt, run: AgentRun): Promise<void> {
    const input =
      typeof prompt === 'string' ? { messages: [{ role: 'user', content: prompt }] } : prompt;
    const calls = new ToolCalls(from, run, input);
    const config = {
      ...runConfig,
      configurable: { ...asObject(runConfig.configurable), thread_id: crypto.randomUUID() },
      callbacks: [...asList(runConfig.callbacks), calls.callbacks],
      signal: run.signal,
    };
    const state = await currentCalls
      .run(calls, () => copy.invoke(input, config))
      .finally(() => {
        // Even if a node has caught it.
        if (calls.stray) throw calls.stray;
      });
    const body = output.input ? state : withoutChat(state);
    const isPaused = '__interrupt__' in asObject(state);
    // Without a contract, the input that comes back unchanged shows nothing.
    if (body !== undefined && !isPaused && (output.input ?? run.sent.length > 0)) {
      run.send(from, `${from}.output`, { body: throughJson(body) });
    }
  }

  const { verifyRuns } = await import('../agent-runs/verify-runs.ts');
  return verifyRuns<Prompt>(
    {
      name: from,
      outlets: [...outlets.values()],
      hasUnseenTools: true,
      identity: tools.map(({ description }) => description),
      settings: runConfig,
      notices,
      run: runOnce,
      isRefusal: ({ name, message }) =>
        name.endsWith('ZodError') || message.startsWith('Validation failed'),
    },
    options,
  );
}
