import { childPointer } from '../../finding/pointer.ts';
import { inPlaceNodes, nodesLeadingTo } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import type { Term, Terms } from '../logic/terms.ts';
import { otherKeys } from '../translate/constraints.ts';
import type { Translator } from '../translate/types.ts';

/** A place in a message, and a subschema that describes it. */
export interface Place {
  node: SchemaNode;
  /** A JSON Pointer, with `*` for any item or entry. */
  path: string;
  /** Turns a statement about the place into one about the value from which it is reached. */
  lift: (term: Term) => Term;
}

/** The fields, entries and items that `parent` itself describes. */
export function memberPlaces(terms: Terms, parent: SchemaNode): Place[] {
  const { properties = [], patternProperties = [], prefixItems = [] } = parent;
  const places: Place[] = [];
  const add = (node: SchemaNode | undefined, key: string | number, lift: Place['lift']): void => {
    if (node) places.push({ node, path: childPointer('', key), lift });
  };
  for (const [key, node] of properties) add(node, key, (term) => terms.field(key, term));
  for (const [pattern, node] of patternProperties) {
    add(node, '*', (term) => terms.fields(terms.string('pattern', pattern), term));
  }
  add(parent.additionalProperties, '*', (term) => terms.fields(otherKeys(terms, parent), term));
  for (const [index, node] of prefixItems.entries())
    add(node, index, (term) => terms.item(index, term));
  add(parent.items, '*', (term) => terms.items(prefixItems.length, term));
  return places;
}

/** A subschema that many places share is followed to this many of them. */
const MAX_VISITS = 20;

/**
 * The places that the `wanted` nodes describe, nearest first. `nodes` are all those of one schema, the
 * root first. `around` lists the subschemas that describe the same place on the way to the node.
 */
export function* placesOf(
  translator: Translator,
  nodes: readonly SchemaNode[],
  wanted: ReadonlySet<SchemaNode>,
): Generator<Place & { around: SchemaNode[] }> {
  const { terms } = translator;
  const leading = nodesLeadingTo(wanted, nodes);
  const visits = new Map<SchemaNode, number>();
  const queue = [
    {
      node: nodes[0] as SchemaNode,
      path: '',
      lift: (term: Term) => term,
      trail: [] as SchemaNode[],
      around: [] as SchemaNode[],
    },
  ];
  for (const { node, path, lift: outer, trail: before, around } of queue) {
    const visited = visits.get(node) ?? 0;
    if (!leading.has(node) || before.includes(node) || visited === MAX_VISITS) continue;
    visits.set(node, visited + 1);
    const meeting = (term: Term): Term => outer(terms.and([translator.termOf(node), term]));
    if (wanted.has(node)) yield { node, path, lift: meeting, around };
    // A branch describes only the values that meet it.
    const isBranch = around.length > 0 && !around.at(-1)?.allOf?.includes(node);
    const lift = isBranch ? meeting : outer;
    const trail = [...before, node];
    for (const inner of inPlaceNodes(node))
      queue.push({ node: inner, path, lift, trail, around: [...around, node] });
    for (const member of memberPlaces(terms, node)) {
      queue.push({
        node: member.node,
        path: path + member.path,
        lift: (term) => lift(member.lift(term)),
        trail,
        around: [],
      });
    }
  }
}
