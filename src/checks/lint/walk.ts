import { childNodes } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';

/** The children of a node but for its optional fields, at which a recursion may end. */
export function requiredChildren(node: SchemaNode): SchemaNode[] {
  if (!node.properties) return childNodes(node);
  const optional = new Map(node.properties);
  for (const key of node.required ?? []) optional.delete(key);
  const skipped = new Set(optional.values());
  return childNodes(node).filter((child) => !skipped.has(child));
}

interface WalkOptions {
  next?: (node: SchemaNode) => SchemaNode[];
  /** The nodes of `path` from `start` on are a cycle: the last leads back to the one at `start`. */
  onCycle?: (path: readonly SchemaNode[], start: number) => void;
}

interface Walked {
  /** Each node after all that it leads to, but for those that lead back to it. */
  innerFirst: SchemaNode[];
  /** The nodes that are part of a cycle. */
  cyclic: Set<SchemaNode>;
}

/** Goes depth first without recursion, since a chain of references may be thousands long. */
export function walk(
  roots: readonly SchemaNode[],
  { next = childNodes, onCycle }: WalkOptions = {},
): Walked {
  const walked: Walked = { innerFirst: [], cyclic: new Set() };
  const seen = new Set<SchemaNode>();
  const path: SchemaNode[] = [];
  const waiting = [roots.toReversed()];
  // Gabow's algorithm: `open` holds the nodes whose cycles are not all known yet, and `starts`
  // where in it each group of nodes that lead to one another begins.
  const open: SchemaNode[] = [];
  const starts: number[] = [];
  const positions = new Map<SchemaNode, { inOpen: number; inPath: number }>();

  function enter(node: SchemaNode): void {
    seen.add(node);
    starts.push(open.length);
    positions.set(node, { inOpen: open.push(node) - 1, inPath: path.push(node) - 1 });
    waiting.push(next(node).reverse());
  }

  function meetAgain(node: SchemaNode): void {
    const position = positions.get(node);
    if (!position) return;
    while ((starts.at(-1) ?? 0) > position.inOpen) starts.pop();
    if (path[position.inPath] === node) onCycle?.(path, position.inPath);
  }

  function leave(node: SchemaNode): void {
    walked.innerFirst.push(node);
    if (starts.at(-1) !== positions.get(node)?.inOpen) return;
    const group = open.splice(starts.pop() ?? 0);
    for (const member of group) {
      positions.delete(member);
      if (group.length > 1) walked.cyclic.add(member);
    }
  }

  while (waiting.length > 0) {
    const node = waiting.at(-1)?.pop();
    if (node) (seen.has(node) ? meetAgain : enter)(node);
    else if (waiting.pop() && path.length > 0) leave(path.pop() as SchemaNode);
  }
  return walked;
}
