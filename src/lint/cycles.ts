import { inPlaceNodes, innerNodes } from '../schema/nodes.ts';
import type { SchemaNode } from '../schema/types.ts';

export const childrenOf = (node: SchemaNode): SchemaNode[] => [
  ...inPlaceNodes(node),
  ...innerNodes(node),
];

/** Calls `visit` with a path of nodes round each cycle that `next` leads through. The last refers to the first. */
export function forEachCycle(
  nodes: readonly SchemaNode[],
  next: (node: SchemaNode) => SchemaNode[],
  visit: (cycle: SchemaNode[]) => void,
): void {
  const seen = new Set<SchemaNode>();
  const path: SchemaNode[] = [];
  const positions = new Map<SchemaNode, number>();
  const waiting = [nodes.toReversed()];
  while (waiting.length > 0) {
    const node = waiting.at(-1)?.pop();
    if (!node) {
      waiting.pop();
      positions.delete(path.pop() as SchemaNode);
    } else if (positions.has(node)) visit(path.slice(positions.get(node)));
    else if (!seen.has(node)) {
      seen.add(node);
      positions.set(node, path.push(node) - 1);
      waiting.push(next(node).reverse());
    }
  }
}
