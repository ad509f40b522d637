import { obtain } from '../../../support/lists.ts';
import { conjuncts, fieldNodes, isUnconstrained } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { ANYTHING, lazy, not, type Term } from '../logic/terms.ts';
import { otherKeys } from './constraints.ts';
import type { Translator } from './types.ts';
import { sidesOf } from './unions.ts';

/** The sides of a union or a condition: when each applies, and the nodes that then describe the value. */
type GuardedBranches = { guard: Term; nodes: SchemaNode[] }[];

function choicesOf(translator: Translator, node: SchemaNode): GuardedBranches[] {
  const { anyOf, oneOf, condition, dependentSchemas = [] } = node;
  const eitherWay = (guard: Term, met: SchemaNode[], unmet?: SchemaNode): GuardedBranches => [
    { guard, nodes: met },
    { guard: not(guard), nodes: unmet ? [unmet] : [] },
  ];
  const choices = [anyOf, oneOf]
    .filter((union) => union !== undefined)
    .map((union) => sidesOf(translator, union).map(([side, guard]) => ({ guard, nodes: [side] })));
  if (condition) {
    const { when, met, unmet } = condition;
    choices.push(eitherWay(translator.termOf(when), met ? [met] : [], unmet));
  }
  for (const [key, needed] of dependentSchemas)
    choices.push(eitherWay(translator.terms.field(key), [needed]));
  return choices;
}

function mentionedKeys({
  properties,
  required = [],
  dependentRequired,
  dependentSchemas,
  condition,
}: SchemaNode): string[] {
  const maps = [properties, dependentSchemas, condition?.when.properties];
  return [
    ...maps.flatMap((map) => [...(map?.keys() ?? [])]),
    ...required,
    ...[...(dependentRequired ?? [])].flat(2),
  ];
}

/**
 * True of a value that holds no undeclared field, at any depth. An object that lists some `properties`
 * and gives other fields no schema is taken to have no others. Records and free-form objects stay open.
 */
export function onlyDeclared(translator: Translator, root: SchemaNode, closesEmpty = false): Term {
  const { terms } = translator;
  const made = new Map<string, Term>();

  function closed(nodes: readonly SchemaNode[]): Term {
    const parts = [...new Set(nodes.flatMap(conjuncts))];
    if (!parts.some(describesMembers)) return ANYTHING;
    const key = parts.map(({ id }) => id).join();
    const choices = (): GuardedBranches[] => parts.flatMap((part) => choicesOf(translator, part));
    return obtain(made, key, () => lazy(() => decide(parts, choices())));
  }

  function decide(parts: readonly SchemaNode[], [choice, ...rest]: GuardedBranches[]): Term {
    if (!choice) return terms.and([...closedFields(parts), ...closedItems(parts)]);
    const sides = choice.map(({ guard, nodes }) => {
      const added = nodes.flatMap(conjuncts).filter((node) => !parts.includes(node));
      const further = added.flatMap((part) => choicesOf(translator, part));
      return terms.and([guard, lazy(() => decide([...parts, ...added], [...rest, ...further]))]);
    });
    return terms.or(sides);
  }

  function closedFields(parts: readonly SchemaNode[]): Term[] {
    const keys = [...new Set(parts.flatMap(mentionedKeys))];
    const found = keys.map((key) => {
      const nodes = parts.flatMap((part) => fieldNodes(part, key));
      return not(terms.field(key, not(closed(nodes))));
    });
    const unnamed = not(terms.among(keys));
    const patterned = parts.flatMap(({ patternProperties = [] }) => [...patternProperties]);
    const others = parts.flatMap(
      (part) => part.additionalProperties ?? part.unevaluatedProperties ?? [],
    );
    const unmatched = terms.and([unnamed, ...parts.map((part) => otherKeys(terms, part))]);
    const listsFields = ({ properties }: SchemaNode): boolean =>
      !!properties && (closesEmpty || properties.size > 0);
    const isClosed = others.every(isUnconstrained) && parts.some(listsFields);
    found.push(not(terms.fields(unmatched, isClosed ? ANYTHING : not(closed(others)))));
    // Where several nodes may describe one entry, each knows only some of its fields.
    const [only] = patterned;
    if (only && patterned.length === 1 && others.every(({ types }) => types?.length === 0)) {
      const matched = terms.and([unnamed, terms.string('pattern', only[0])]);
      found.push(not(terms.fields(matched, not(closed([only[1]])))));
    }
    return found;
  }

  function closedItems(parts: readonly SchemaNode[]): Term[] {
    const breakingAt = (index: number): Term =>
      not(closed(parts.flatMap((part) => part.prefixItems?.[index] ?? part.items ?? [])));
    // What `contains` declares holds for some items only, so such a list stays as it is.
    if (parts.some(({ contains }) => contains && conjuncts(contains).some(describesMembers)))
      return [];
    const length = Math.max(0, ...parts.map(({ prefixItems = [] }) => prefixItems.length));
    const leading = Array.from({ length }, (_, index) => not(terms.item(index, breakingAt(index))));
    return [...leading, not(terms.items(length, breakingAt(length)))];
  }

  return closed([root]);
}

function describesMembers(node: SchemaNode): boolean {
  const fields = node.properties ?? node.patternProperties ?? node.additionalProperties;
  const choice = node.anyOf ?? node.oneOf ?? node.condition ?? node.dependentSchemas;
  return !!(fields ?? node.items ?? node.prefixItems ?? choice);
}
