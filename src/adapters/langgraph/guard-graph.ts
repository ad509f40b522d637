import type { Command } from '@langchain/langgraph';
import { schemaMessage } from '../../contracts/schema-message.ts';
import type { Message } from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import { mapValues } from '../../support/lists.ts';
import { memoized } from '../../schema/nodes.ts';
import { asName, asObject } from '../../protocols/fields.ts';
import { type Admits, screen, screenAll, screenCommand } from './handovers.ts';
import { requirePeer } from '../../support/peers.ts';
import { Adapter, type AdapterOptions } from '../adapter.ts';

/** Each contract describes what the node that it names is handed: a Command's update, or a Send's arguments. */
export type GraphGuardOptions = AdapterOptions;

const WANTED = 'a graph of @langchain/langgraph 0.4 or later';

interface Runnable {
  invoke(...args: unknown[]): Promise<unknown>;
}

/** What is used of a StateGraph. */
interface Builder {
  channels?: object;
  nodes: Record<string, { runnable: Runnable; input?: object }>;
  branches: Record<string, Record<string, { path: Runnable }>>;
  compile(...args: unknown[]): unknown;
}

/** LangGraph checks the values of the keys that it knows, and loses the other keys in silence. */
const namesOf = memoized((channels: object): Message => {
  const properties = mapValues(channels as Record<string, unknown>, () => true);
  return schemaMessage('', { schema: { properties } });
});

function threadIn(config: unknown): string | undefined {
  const id = asObject(asObject(config).configurable).thread_id;
  return typeof id === 'number' ? String(id) : asName(id);
}

/** A proxy, because LangGraph tells a subgraph from a function by its other members. */
function intercepted(
  runnable: Runnable,
  after: (output: Promise<unknown>, threadId: string | undefined) => Promise<unknown>,
): Runnable {
  requirePeer(runnable, 'guardGraph', WANTED);
  const invoke: Runnable['invoke'] = (...args) =>
    after(runnable.invoke(...args), threadIn(args[1]));
  return new Proxy(runnable, {
    get: (target, key): unknown => (key === 'invoke' ? invoke : Reflect.get(target, key)),
  });
}

async function screenNode(running: Promise<unknown>, admits: Admits): Promise<unknown> {
  const output = await running.catch(async (error: unknown) => {
    // This is how a subgraph hands its parent a command.
    const thrown = asObject(error);
    if (thrown.name === 'ParentCommand') {
      thrown.command = await screenCommand(thrown.command as Command, admits);
    }
    throw error;
  });
  return screen(output, admits);
}

function guardedParts(
  { nodes, branches, channels = {} }: Builder,
  adapter: Adapter,
): Pick<Builder, 'nodes' | 'branches'> {
  adapter.requireUse(Object.keys(nodes));
  const { options } = adapter;

  function admitting(from: string, conversationId: string | undefined): Admits {
    return async (to, kind, body) => {
      const own = namesOf((kind === 'Send' && nodes[to]?.input) || channels);
      const { type, input } = adapter.signature(to, { input: own });
      const stop = await adapter.check({ from, to, type }, 'sender', input, body, {
        inMemory: true,
        conversationId,
      });
      if (stop && options.mode !== 'drop') throw stop;
      // Nobody else is told of what is dropped here.
      if (stop && !options.onViolation) process.emitWarning(stop);
      return !stop;
    };
  }

  return {
    nodes: mapValues(nodes, (node, name) => {
      return {
        ...node,
        runnable: intercepted(node.runnable, (output, thread) =>
          screenNode(output, admitting(name, thread)),
        ),
      };
    }),
    branches: mapValues(branches, (edges, name) => {
      return mapValues(edges, (edge) => {
        const path = intercepted(edge.path, async (output, thread) =>
          screenAll([await output].flat(), admitting(name, thread)),
        );
        return Object.create(edge, { path: { value: path } }) as typeof edge;
      });
    }),
  };
}

/** Checks and records the Commands and Sends of the graph that is compiled from this one. */
export function guardGraph<Graph extends { compile(...args: never[]): unknown }>(
  graph: Graph,
  options: GraphGuardOptions = {},
): Graph {
  const adapter = new Adapter('guardGraph', options);
  if (typeof graph.compile !== 'function') {
    throw new InputError(
      'guardGraph needs a graph that is not yet compiled: guardGraph(graph).compile().',
    );
  }
  const builder = graph as unknown as Builder;
  requirePeer(builder.nodes && builder.branches, 'guardGraph', WANTED);
  const compile = builder.compile.bind(builder);
  builder.compile = (...args) => {
    const { nodes, branches } = builder;
    // Only for the moment, so that compiling twice does not guard twice.
    Object.assign(builder, guardedParts(builder, adapter));
    try {
      return compile(...args);
    } finally {
      Object.assign(builder, { nodes, branches });
    }
  };
  return graph;
}
