import { isObject, type Json } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { inPlaceNodes, nodesLeadingTo } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { hasField } from '../../values.ts';
import { holds } from '../logic/holds.ts';
import type { Term, Terms } from '../logic/terms.ts';
import { otherKeys } from '../translate/constraints.ts';
import type { Translator } from '../translate/types.ts';

/** A place in a message, and a subschema that describes it. */
export interface DescribedPlace {
  node: SchemaNode;
  /** A JSON Pointer, with `*` for any item or entry. */
  path: string;
  /** Turns a statement about the place into one about the value from which it is reached. */
  lift: (term: Term) => Term;
}

/** A place directly inside a value. */
export interface MemberPlace extends DescribedPlace {
  /** What the value holds there. */
  valuesIn: (value: Json) => Json[];
}

/** The fields, entries and items that `parent` itself describes. */
export function memberPlaces(terms: Terms, parent: SchemaNode): MemberPlace[] {
  const { properties, patternProperties, additionalProperties, prefixItems = [], items } = parent;
  const places: MemberPlace[] = [];
  const addEntries = (node: SchemaNode, keys: Term): void => {
    places.push({
      node,
      path: '/*',
      lift: (term) => terms.fields(keys, term),
      valuesIn: (value) =>
        Object.entries(isObject(value) ? value : {})
          .filter(([key]) => holds(keys, key, terms.budget))
          .map(([, field]) => field),
    });
  };
  properties?.forEach((node, key) => {
    places.push({
      node,
      path: childPointer('', key),
      lift: (term) => terms.field(key, term),
      valuesIn: (value) => (isObject(value) && hasField(value, key) ? [value[key] as Json] : []),
    });
  });
  patternProperties?.forEach((node, text) => addEntries(node, terms.string('pattern', text)));
  if (additionalProperties) addEntries(additionalProperties, otherKeys(terms, parent));
  prefixItems.forEach((node, index) => {
    places.push({
      node,
      path: `/${index}`,
      lift: (term) => terms.item(index, term),
      valuesIn: (value) => (Array.isArray(value) ? value.slice(index, index + 1) : []),
    });
  });
  if (!items) return places;
  places.push({
    node: items,
    path: '/*',
    lift: (term) => terms.items(prefixItems.length, term),
    valuesIn: (value) => (Array.isArray(value) ? value.slice(prefixItems.length) : []),
  });
  return places;
}

/** A subschema that many places share is followed to this many of them. */
export const MAX_VISITS = 20;

/** A place, with the subschemas that describe it on the way to its node. */
interface Reached extends DescribedPlace {
  around: SchemaNode[];
}

/** The places that the `wanted` nodes describe, nearest first. `nodes` are those of one schema, the root first. */
export function* placesOf(
  translator: Translator,
  nodes: readonly SchemaNode[],
  wanted: ReadonlySet<SchemaNode>,
): Generator<Reached> {
  const { terms } = translator;
  const leading = nodesLeadingTo(wanted, nodes);
  const visits = new Map<SchemaNode, number>();
  const queue: (Reached & { trail: SchemaNode[] })[] = [
    { node: nodes[0] as SchemaNode, path: '', lift: (term) => term, around: [], trail: [] },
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
    for (const inner of inPlaceNodes(node)) {
      queue.push({ node: inner, path, lift, trail, around: [...around, node] });
    }
    for (const member of memberPlaces(terms, node)) {
      const place = { path: path + member.path, lift: (term: Term) => lift(member.lift(term)) };
      queue.push({ ...place, node: member.node, trail, around: [] });
    }
  }
}
