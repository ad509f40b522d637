import type { Json } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { inPlaceNodes, nodesLeadingTo } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import type { Term, Terms } from '../logic/terms.ts';
import { otherKeys } from '../translate/constraints.ts';
import type { Translator } from '../translate/types.ts';
import { type MemberStep, toEntries, toField, toItem, toItems } from '../logic/member-steps.ts';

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
  const add = (node: SchemaNode, { name, lift, membersOf }: MemberStep): void => {
    const valuesIn = (value: Json): Json[] => membersOf(value).map(([, member]) => member);
    places.push({ node, path: childPointer('', name), lift, valuesIn });
  };
  properties?.forEach((node, key) => add(node, toField(terms, key)));
  patternProperties?.forEach((node, text) =>
    add(node, toEntries(terms, terms.string('pattern', text))),
  );
  if (additionalProperties) add(additionalProperties, toEntries(terms, otherKeys(terms, parent)));
  prefixItems.forEach((node, index) => add(node, toItem(terms, index)));
  if (items) add(items, toItems(terms, prefixItems.length));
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
