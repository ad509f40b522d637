import { InputError } from '../../support/input-error.ts';
import { requirePeer } from '../../support/peers.ts';
import { Adapter, type AdapterOptions } from '../adapter.ts';
import { type Builder, WANTED } from './builder.ts';
import { watchedParts, type Watcher } from './watch-graph.ts';

/** Each contract describes what the node that it names gets: a Command's update, a Send's arguments, or the state. */
export type GraphGuardOptions = AdapterOptions;

function guarding(adapter: Adapter): Watcher {
  const { mode, onViolation } = adapter.options;
  return async ({ route, kind, expected, body, threadId: conversationId }) => {
    const side = kind === 'read' ? 'receiver' : 'sender';
    const stop = await adapter.check(route, side, expected, body, {
      inMemory: true,
      conversationId,
    });
    if (stop && mode !== 'drop') throw stop;
    // Nobody else is told of what is dropped here.
    if (stop && !onViolation) process.emitWarning(stop);
    return !stop;
  };
}

/** Checks and records what the nodes hand over, write and read in the graph that is compiled from this one. */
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
    adapter.requireUse(Object.keys(nodes));
    // Only for the moment, so that compiling twice does not guard twice.
    Object.assign(builder, watchedParts(builder, adapter, guarding(adapter)));
    try {
      return compile(...args);
    } finally {
      Object.assign(builder, { nodes, branches });
    }
  };
  return graph;
}
