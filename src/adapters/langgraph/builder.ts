// What is used of a StateGraph, and how its nodes are joined.

export const WANTED = 'a graph of @langchain/langgraph 0.4 or later';
export const START = '__start__';

export interface Runnable {
  invoke(...args: unknown[]): Promise<unknown>;
}

export interface GraphNode {
  runnable: Runnable;
  /** The channels that it reads. */
  input?: object;
  /** Where its Commands may go. */
  ends?: string[];
}

export interface Builder {
  channels?: object;
  nodes: Record<string, GraphNode>;
  allEdges: Set<[string, string]>;
  branches: Record<string, Record<string, { path: Runnable; ends?: Record<string, string> }>>;
  compile(...args: unknown[]): unknown;
}

/** The nodes that a conditional edge of `from` may choose. One without a path map may choose any. */
export const choicesOf = ({ branches, nodes }: Builder, from: string): string[] =>
  Object.values(branches[from] ?? {}).flatMap(({ ends }) =>
    ends ? Object.values(ends) : Object.keys(nodes),
  );

/** The nodes that an edge of `from` may lead to. They are handed nothing, and read the state. */
export const successorsOf = (builder: Builder, from: string): string[] => [
  ...[...builder.allEdges].flatMap(([start, end]) => (start === from ? end : [])),
  ...choicesOf(builder, from),
];
