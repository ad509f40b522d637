// What a mask tells about the value that it stands for, and which constraints it hides.

import { isObject } from '../../support/json.ts';
import { childPointer, pointerKeys } from '../../support/pointer.ts';
import { ASCII_CLASSES, shapeOf } from '../mask-classes.ts';
import { fieldNodes, memoized, withInPlace } from '../nodes.ts';
import { matchesPattern } from '../pattern.ts';
import type { Loss, SchemaNode } from '../types.ts';
import { holdsPydanticRule, PYDANTIC_KEYWORD } from '../pydantic-rule/definition.ts';
import { ZOD_KEYWORD } from '../zod-rule/definition.ts';

/** At the end of a pointer: the key is masked, and not its value. No JSON Pointer ends so. */
export const KEY_MARK = '~';

/** A constraint that a mask keeps from being checked in full. */
export interface HiddenConstraint {
  /** Into the message, with `*` for indices and for keys that the schema does not declare. */
  path: string;
  /** Its keyword, such as `enum` or `pattern`. */
  constraint: string;
}

/** What is no character (a count, a group's start, an anchor), or else one character or class. */
const PATTERN_PART =
  /(\{\d+,?\d*\}|\(\?(?:<?[:=!]|<\w+>)|\\[bB]|[()|*+?^$])|\\[pPu]\{[^}]*\}|\\u.{4}|\\x..|\\c.|\\.|\[(?:\\.|[^\]\\])*\]|./gsu;
const NAMES_FOREIGN = /[^\0-\x7f]|\\[pPux]/u;

/**
 * A pattern that the mask of every match meets. It is the pattern itself if that tells no two
 * characters of a class apart, and is undefined if there is none to be had.
 */
const widened = memoized(({ pattern }: { pattern?: string }): string | undefined => {
  if (pattern === undefined || /\\[1-9k]/.test(pattern)) return undefined;
  const wider = pattern.replace(PATTERN_PART, (part, syntax?: string) => {
    if (syntax) return part;
    const matcher = new RegExp(part, 'u');
    const split = ASCII_CLASSES.filter((members) => {
      const taken = members.split('').filter((member) => matcher.test(member)).length;
      return taken > 0 && taken < members.length;
    });
    const foreign = NAMES_FOREIGN.test(part) ? '\\u{80}-\\u{10ffff}' : '';
    const more = split.join('') + foreign;
    // The two sides do not overlap, or else the matcher would try both at every character.
    return more ? `(?:[${more}]|(?![${more}])${part})` : part;
  });
  return wider !== pattern && /\(\?<?!/.test(pattern) ? undefined : wider;
});

const hidesPattern = (node: { pattern?: string }): boolean => widened(node) !== node.pattern;

/** The smallest and the largest number with the sign and the digits of this mask. */
function rangeOf(mask: number): [number, number] {
  const size = Math.abs(mask);
  const least = size < 10 ? 0 : 10 ** Math.floor(Math.log10(size));
  const most = Math.max(least, 1) * 10 - (Number.isInteger(mask) ? 1 : 0);
  return mask < 0 ? [-most, -least] : [least, most];
}

/** Whether `mask` may be the mask of `value`. */
export function mayStandFor(mask: unknown, value: unknown): boolean {
  if (typeof mask !== typeof value) return false;
  if (typeof mask === 'string') {
    return mask.length === (value as string).length && shapeOf(mask) === shapeOf(value as string);
  }
  if (typeof mask !== 'number') return true;
  const [least, most] = rangeOf(mask);
  return (value as number) >= least && (value as number) <= most;
}

/** `node` without the bounds and the pattern that the value behind this mask may have met. */
export function stillCheckable(node: SchemaNode, mask: unknown): SchemaNode {
  const { id, pointer, source, minimum, maximum, exclusiveMinimum, exclusiveMaximum } = node;
  if (typeof mask === 'number') {
    const [least, most] = rangeOf(mask);
    const isLow = most < (minimum ?? -Infinity) || most <= (exclusiveMinimum ?? -Infinity);
    const isHigh = least > (maximum ?? Infinity) || least >= (exclusiveMaximum ?? Infinity);
    const bounds = { minimum, maximum, exclusiveMinimum, exclusiveMaximum };
    return { id, pointer, source, ...((isLow || isHigh) && bounds) };
  }
  if (typeof mask !== 'string' || !hidesPattern(node)) return node;
  const wider = widened(node);
  const isBroken = wider !== undefined && !matchesPattern(wider, mask);
  return isBroken ? node : { ...node, pattern: undefined };
}

const NUMBER_BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
] as const;

const listKeyword = ({ source }: SchemaNode): string =>
  isObject(source) && 'const' in source ? 'const' : 'enum';

/** The keywords of `node` itself that the mask of its value hides. */
function hiddenKeywords(node: SchemaNode): string[] {
  // Zod gives every integer the bounds of a safe integer, which nobody asked for.
  const keywords: string[] = NUMBER_BOUNDS.filter(
    (bound) => node[bound] !== undefined && Math.abs(node[bound]) !== Number.MAX_SAFE_INTEGER,
  );
  if (node.values) keywords.push(listKeyword(node));
  if (hidesPattern(node)) keywords.push('pattern');
  if (node.format === 'int32') keywords.push('format');
  if (node.zod) keywords.push(holdsPydanticRule(node.source) ? PYDANTIC_KEYWORD : ZOD_KEYWORD);
  if (node.uniqueItems) keywords.push('uniqueItems');
  return keywords;
}

const present = (nodes: (SchemaNode | undefined)[]): SchemaNode[] => nodes.filter((node) => !!node);

function nodesAt(node: SchemaNode, key: string): SchemaNode[] {
  const { prefixItems, items, contains, unevaluatedItems, unevaluatedProperties } = node;
  const ofField = fieldNodes(node, key);
  const item = prefixItems?.[Number(key)] ?? items ?? unevaluatedItems;
  return present([
    ...(ofField.length > 0 ? ofField : [unevaluatedProperties]),
    ...(/^\d+$/.test(key) ? [item, contains] : []),
  ]);
}

/** Each member that `node` speaks of, by its key or by `*`. */
function membersOf(node: SchemaNode): [key: string, node: SchemaNode][] {
  const { properties = [], patternProperties, prefixItems = [], items, contains } = node;
  const rest = [node.additionalProperties, node.unevaluatedProperties, node.unevaluatedItems];
  const unnamed = [...(patternProperties?.values() ?? []), ...prefixItems, items, contains];
  return [
    ...properties,
    ...present([...unnamed, ...rest]).map((member): [string, SchemaNode] => ['*', member]),
  ];
}

/** The keywords of `node` that the mask of one of its value's keys hides. */
function keywordsHiddenByKey(node: SchemaNode, mask: string): string[] {
  const { propertyNames, properties, required = [] } = node;
  const keywords: string[] = [];
  if (propertyNames && hiddenByMask(propertyNames, '').length > 0) keywords.push('propertyNames');
  if (hasHiddenKeyPattern(node)) keywords.push('patternProperties');
  const declared = [...(properties?.keys() ?? []), ...required];
  if (declared.some((key) => mayStandFor(mask, key))) keywords.push('properties');
  return keywords;
}

const hidesAnyKey = memoized((patterns: ReadonlyMap<string, SchemaNode>): boolean =>
  [...patterns.keys()].some((pattern) => hidesPattern({ pattern })),
);

/** Whether a masked key may meet other patterns than the key that was sent. */
export const hasHiddenKeyPattern = (node: SchemaNode): boolean =>
  !!node.patternProperties && hidesAnyKey(node.patternProperties);

/**
 * The constraints of `root` that a mask at `pointer` may hide, in any branch of its unions. `losses`
 * are the rules that only its contract's own validator applies.
 */
export function hiddenByMask(
  root: SchemaNode,
  pointer: string,
  losses: readonly Loss[] = [],
): HiddenConstraint[] {
  const hidden: HiddenConstraint[] = [];
  const keys = pointerKeys(pointer);
  let [nodes, path] = [withInPlace([root]), ''];
  for (const [index, key] of keys.entries()) {
    for (const node of nodes.filter(({ values }) =>
      values?.some((value) => typeof value === 'object' && value),
    )) {
      hidden.push({ path, constraint: listKeyword(node) });
    }
    if (index === keys.length - 1 && pointer.endsWith(KEY_MARK)) {
      const keywords = nodes.flatMap((node) => keywordsHiddenByKey(node, key.slice(0, -1)));
      return [...hidden, ...keywords.map((constraint) => ({ path, constraint }))];
    }
    path = childPointer(path, nodes.some(({ properties }) => properties?.has(key)) ? key : '*');
    nodes = withInPlace(nodes.flatMap((node) => nodesAt(node, key)));
  }
  // All that a masked object or list holds is masked too. A Map visits what is added on the way.
  const paths = new Map(nodes.map((node) => [node, path]));
  for (const [node, at] of paths) {
    const rules = losses.filter((loss) => loss.path === node.pointer).map(({ kind }) => kind);
    hidden.push(
      ...[...hiddenKeywords(node), ...rules].map((constraint) => ({ path: at, constraint })),
    );
    for (const [key, member] of membersOf(node)) {
      for (const inner of withInPlace([member])) {
        if (!paths.has(inner)) paths.set(inner, childPointer(at, key));
      }
    }
  }
  return hidden;
}
