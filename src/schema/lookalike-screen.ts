import { isObject } from '../support/json.ts';
import { obtain } from '../support/lists.ts';
import { foldName } from '../support/resemblance.ts';
import { isUnconstrained, nodesLeadingTo, reachableNodes } from './nodes.ts';
import { onceForEachValue } from './once-for-each-value.ts';
import type { SchemaNode } from './types.ts';
import { branchesFor, unionTag } from './union-tag.ts';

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

/** A node's screen, if it needs one. It is built when a message first reaches it, which ends a schema's cycles. */
type ScreenOf = (node: SchemaNode | undefined) => LookalikeScreen | undefined;

const SUSPECT: LookalikeScreen = () => true;

/** Looks at an object's keys, and into its declared fields. */
function objectScreen(node: SchemaNode, screenOf: ScreenOf): LookalikeScreen {
  const folds = suspectFolds(mistakableFields(node));
  const isWrappable = mayBeWrapped(node);
  let declared: Map<string, LookalikeScreen | null> | undefined;
  /** Null where nothing under that key is of concern. */
  function screenAt(key: string): LookalikeScreen | null {
    declared ??= new Map(
      Array.from(node.properties ?? [], ([name, field]) => [name, screenOf(field) ?? null]),
    );
    const screen = declared.get(key);
    if (screen !== undefined) return screen;
    return folds.size > 0 && folds.has(foldName(key)) ? SUSPECT : null;
  }
  // Messages of one sender list their keys in one order, so most keys cost a single comparison.
  const keys: string[] = [];
  const screens: (LookalikeScreen | null | undefined)[] = [];
  return (value) => {
    if (!isObject(value)) return false;
    let position = 0;
    let key = '';
    for (key in value) {
      const isKnown = key === keys[position];
      const screen = isKnown ? screens[position] : screenAt(key);
      if (!isKnown && position < REMEMBERED_KEYS) {
        keys[position] = key;
        screens[position] = screen;
      }
      if (screen?.(value[key])) return true;
      position++;
    }
    return isWrappable && position === 1 && !node.properties?.has(key);
  };
}

/** Looks into each item of a list. */
function listScreen(item: SchemaNode, screenOf: ScreenOf): LookalikeScreen {
  let screen: LookalikeScreen | undefined;
  return (value) => {
    if (!Array.isArray(value)) return false;
    screen ??= screenOf(item);
    for (let index = 0; index < value.length; index++) if (screen?.(value[index])) return true;
    return false;
  };
}

/** Several screens of one value may each look into the same member, so their answers are remembered. */
function anyOfScreens(screens: readonly LookalikeScreen[]): LookalikeScreen {
  const [first = () => false] = screens;
  if (screens.length <= 1) return first;
  return onceForEachValue((value) => screens.some((screen) => screen(value)));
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

  const build = (node: SchemaNode): LookalikeScreen =>
    obtain(built, node, () => anyOfScreens(partsOf(node)));
  const screenOf: ScreenOf = (node) => (isWorth(node) ? build(node) : undefined);

  function unionScreen(branches: readonly SchemaNode[]): LookalikeScreen {
    const screenOfAny = (some: readonly SchemaNode[]): LookalikeScreen =>
      anyOfScreens(some.filter(isWorth).map(build));
    const ofAll = screenOfAny(branches);
    const tag = unionTag(branches);
    if (!tag) return ofAll;
    const { key, values } = tag;
    const byTag = new Map(
      values.map((value) => [value, screenOfAny(branchesFor(branches, { [key]: value }))]),
    );
    return (value) => ((isObject(value) && byTag.get(value[key])) || ofAll)(value);
  }

  function partsOf(node: SchemaNode): LookalikeScreen[] {
    const { properties, patternProperties, condition, dependentSchemas } = node;
    const hasOwn =
      mistakableFields(node).length > 0 || [...(properties?.values() ?? [])].some(isWorth);
    const parts = hasOwn ? [objectScreen(node, screenOf)] : [];
    const items = [...(node.prefixItems ?? []), node.items, node.unevaluatedItems];
    for (const item of items.filter(isWorth)) parts.push(listScreen(item, screenOf));
    const others = [node.additionalProperties, node.unevaluatedProperties];
    for (const other of [...(patternProperties?.values() ?? []), ...others].filter(isWorth)) {
      const screen = listScreen(other, screenOf);
      parts.push((value) => isObject(value) && screen(Object.values(value)));
    }
    for (const union of [node.anyOf, node.oneOf]) {
      if (union?.some(isWorth)) parts.push(unionScreen(union));
    }
    const conditional = [condition?.met, condition?.unmet, ...(dependentSchemas?.values() ?? [])];
    return [...parts, ...[...(node.allOf ?? []), ...conditional].filter(isWorth).map(build)];
  }

  return screenOf(root);
}
