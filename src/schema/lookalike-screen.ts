import { isObject } from '../support/json.ts';
import { obtain } from '../support/lists.ts';
import { foldName } from '../support/resemblance.ts';
import { isUnconstrained, nodesLeadingTo, reachableNodes } from './nodes.ts';
import { onceForEachValue } from './once-for-each-value.ts';
import type { SchemaNode } from './types.ts';
import { branchesFor } from './union-tag.ts';

/** False when a valid message surely holds no look-alike field or wrapper. The diagnosis settles the rest. */
export type LookalikeScreen = (value: unknown) => boolean;

const REMEMBERED_KEYS = 64;

/** The keys under which models and frameworks put a whole message by mistake. */
export const WRAPPER_KEYS = [
  ...'input inputs arguments args kwargs parameters params properties'.split(' '),
  ...'tool_input tool_args tool_arguments action_input'.split(' '),
];
const WRAPPER_FOLDS = new Set(WRAPPER_KEYS.map(foldName));

export const isWrapperKey = (key: string): boolean => WRAPPER_FOLDS.has(foldName(key));

/** An undeclared key that folds to one of these may stand in place of the `mistakable` fields. */
function suspectFolds(mistakable: readonly string[]): Set<string> {
  return new Set(mistakable.length > 0 ? [...mistakable.map(foldName), ...WRAPPER_FOLDS] : []);
}

/** The fields that a valid object can lack while it holds an undeclared key in their place. */
export function mistakableFields(node: SchemaNode): string[] {
  const { properties, required, additionalProperties } = node;
  if (!properties || (additionalProperties && !isUnconstrained(additionalProperties))) return [];
  const needed = new Set(required);
  return [...properties.keys()].filter((key) => !needed.has(key));
}

/** Whether a valid object can hold all of its fields under one unknown key, and so lack them. */
export const mayBeWrapped = (node: SchemaNode): boolean =>
  !node.required?.length && mistakableFields(node).length > 0;

function keyScreen(node: SchemaNode, mistakable: string[]): LookalikeScreen {
  const folds = suspectFolds(mistakable);
  // Messages of one sender list their keys in one order, so most keys cost a single comparison.
  const harmless: string[] = [];
  const isWrappable = mayBeWrapped(node);
  return (value) => {
    if (!isObject(value)) return false;
    let position = 0;
    let key = '';
    for (key in value) {
      if (key !== harmless[position]) {
        if (!node.properties?.has(key) && folds.has(foldName(key))) return true;
        if (position < REMEMBERED_KEYS) harmless[position] = key;
      }
      position++;
    }
    return isWrappable && position === 1 && !node.properties?.has(key);
  };
}

function anyOfScreens(screens: LookalikeScreen[]): LookalikeScreen {
  const [first] = screens;
  if (first && screens.length === 1) return first;
  return (value) => {
    for (const screen of screens) if (screen(value)) return true;
    return false;
  };
}

/** The screen for messages of `root`, or undefined when no valid one can hold a look-alike. */
export function lookalikeScreen(root: SchemaNode): LookalikeScreen | undefined {
  const nodes = [...reachableNodes(root)];
  const worth = nodesLeadingTo(
    nodes.filter((node) => mistakableFields(node).length > 0),
    nodes,
  );
  const built = new Map<SchemaNode, LookalikeScreen>();
  const isWorth = (node: SchemaNode | undefined): node is SchemaNode => !!node && worth.has(node);

  function screenNow(node: SchemaNode): LookalikeScreen {
    return obtain(built, node, () => {
      const screen = anyOfScreens(partsOf(node));
      return node.isReferenced ? onceForEachValue(screen) : screen;
    });
  }

  function screenOf(node: SchemaNode): LookalikeScreen {
    if (!node.isReferenced) return screenNow(node);
    let screen: LookalikeScreen | undefined;
    return (value) => (screen ??= screenNow(node))(value);
  }

  function unionScreen(branches: readonly SchemaNode[]): LookalikeScreen {
    const screens = new Map(branches.filter(isWorth).map((branch) => [branch, screenOf(branch)]));
    return (value) => {
      for (const branch of isObject(value) ? branchesFor(branches, value) : branches) {
        if (screens.get(branch)?.(value)) return true;
      }
      return false;
    };
  }

  function partsOf(node: SchemaNode): LookalikeScreen[] {
    const { properties, patternProperties, condition, dependentSchemas } = node;
    const mistakable = mistakableFields(node);
    const parts = mistakable.length > 0 ? [keyScreen(node, mistakable)] : [];
    for (const [key, field] of properties ?? []) {
      if (!isWorth(field)) continue;
      const screen = screenOf(field);
      parts.push((value) => isObject(value) && screen(value[key]));
    }
    const items = [...(node.prefixItems ?? []), node.items, node.unevaluatedItems];
    for (const screen of items.filter(isWorth).map(screenOf)) {
      parts.push((value) => Array.isArray(value) && value.some(screen));
    }
    const others = [node.additionalProperties, node.unevaluatedProperties];
    for (const other of [...(patternProperties?.values() ?? []), ...others].filter(isWorth)) {
      const screen = screenOf(other);
      parts.push((value) => isObject(value) && Object.values(value).some(screen));
    }
    for (const union of [node.anyOf, node.oneOf]) {
      if (union?.some(isWorth)) parts.push(unionScreen(union));
    }
    const conditional = [condition?.met, condition?.unmet, ...(dependentSchemas?.values() ?? [])];
    return [...parts, ...[...(node.allOf ?? []), ...conditional].filter(isWorth).map(screenOf)];
  }

  return worth.has(root) ? screenOf(root) : undefined;
}
