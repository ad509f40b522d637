// Finds the messages of a graph: what its nodes hand over, write and read.

import type { Command } from '@langchain/langgraph';
import type { Message } from '../../contracts/types.ts';
import type { Route } from '../../model/route.ts';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import type { SchemaObject } from '../../schema/types.ts';
import { once, type Eventually } from '../../support/eventually.ts';
import { mapValues } from '../../support/lists.ts';
import { requirePeer } from '../../support/peers.ts';
import type { Adapter } from '../adapter.ts';
import { type Builder, choicesOf, type Runnable, START, successorsOf, WANTED } from './builder.ts';
import { type Admits, screen, screenAll, screenCommand, STATE } from './handovers.ts';
import { stateMessage, partFor, requireReadable } from './shared-state.ts';

export interface GraphMessage {
  route: Route;
  kind: 'Command' | 'Send' | 'read';
  expected: Message | undefined;
  body: unknown;
  threadId: string | undefined;
}

/** Whether a message may go on. */
export type Watcher = (message: GraphMessage) => Eventually<boolean>;

function threadIn(config: unknown): string | undefined {
  const id = asObject(asObject(config).configurable).thread_id;
  return typeof id === 'number' ? String(id) : asName(id);
}

const isSent = (config: unknown): boolean =>
  asList(asObject(asObject(config).metadata).langgraph_triggers).includes('__pregel_push');

/** A proxy, because LangGraph tells a subgraph from a function by its other members. */
function withInvoke(runnable: Runnable, invoke: Runnable['invoke']): Runnable {
  requirePeer(runnable, 'guardGraph', WANTED);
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

/** What a node may write to the state. */
export function writableBy(
  builder: Builder,
  adapter: Adapter,
  node: string,
  types?: SchemaObject,
): Message {
  const readers = successorsOf(builder, node).flatMap((to) => adapter.signature(to).input ?? []);
  return stateMessage(builder.channels ?? {}, readers, types);
}

/** The nodes and the conditional edges of a graph, with each of their messages shown to `watch`. */
export function watchedParts(
  builder: Builder,
  adapter: Adapter,
  watch: Watcher,
): Pick<Builder, 'nodes' | 'branches'> {
  const { nodes, branches, channels = {} } = builder;
  const senders = [START, ...Object.keys(nodes)].map((name) => ({
    name,
    successors: new Set(successorsOf(builder, name)),
    // A Command or a Send may go to these.
    chosen: new Set([...choicesOf(builder, name), ...(nodes[name]?.ends ?? [])]),
  }));
  const ofState = once(() => stateMessage(channels));
  const ofWrites = mapValues(nodes, (_, name) => once(() => writableBy(builder, adapter, name)));
  const ofInputs = mapValues(nodes, ({ input = channels }) => once(() => stateMessage(input)));

  function admitting(from: string, config: unknown): Admits {
    return (to, kind, body) => {
      const own = kind === 'Send' ? ofInputs[to] : to === STATE ? ofWrites[from] : undefined;
      const { type, input: expected } = adapter.signature(to, { input: (own ?? ofState)() });
      return watch({ route: { from, to, type }, kind, expected, body, threadId: threadIn(config) });
    };
  }

  /** Shows what a node reads, if an edge may have led to it. */
  function reading(to: string): (state: unknown, config: unknown) => Eventually<boolean> {
    const { type, input: expected } = adapter.signature(to);
    const before = senders.filter(({ successors, chosen }) => successors.has(to) || chosen.has(to));
    if (!before.some(({ successors }) => successors.has(to))) return () => true;
    if (expected && !before.some(({ chosen }) => chosen.has(to))) {
      requireReadable(to, expected, nodes[to]?.input ?? channels);
    }
    const from = before.length === 1 ? before[0]!.name : STATE;
    // That is the graph's input, which no node has written.
    if (from === START && !expected) return () => true;
    return (state, config) =>
      isSent(config) ||
      watch({
        route: { from, to, type },
        kind: 'read',
        expected,
        body: partFor(expected, state),
        threadId: threadIn(config),
      });
  }

  return {
    nodes: mapValues(nodes, (node, name) => {
      const mayRead = reading(name);
      const runnable = withInvoke(node.runnable, async (...args) =>
        (await mayRead(args[0], args[1]))
          ? screenNode(node.runnable.invoke(...args), admitting(name, args[1]))
          : undefined,
      );
      return { ...node, runnable };
    }),
    branches: mapValues(branches, (edges, name) =>
      mapValues(edges, (edge) => {
        const path = withInvoke(edge.path, async (...args) =>
          screenAll([await edge.path.invoke(...args)].flat(), admitting(name, args[1])),
        );
        return Object.create(edge, { path: { value: path } }) as typeof edge;
      }),
    ),
  };
}
