import { lookalikeScreen } from '../../../schema/lookalike-screen.ts';
import { conjuncts, listedValues, memoized, possibleTypes } from '../../../schema/nodes.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import { unionTag } from '../../../schema/union-tag.ts';

export type ValueKind = 'string' | 'number' | 'array' | 'object';

/** Subschemas that must all hold. Their unions are settled: one branch of each is among them. */
export type Conjuncts = readonly SchemaNode[];

const MAX_ALTERNATIVES = 4096;
const MAX_COMBINATIONS = 2 ** 18;

/** Conditions have no tag, so each of their cases may cost a pass over the object. */
const MAX_CASES = 16;

/** What the scanner leaves to the validator. */
const UNSCANNED: Record<ValueKind, (keyof SchemaNode)[]> = {
  string: [],
  number: [],
  array: ['values', 'contains', 'unevaluatedItems'],
  object: ['values'],
};

export const screenOf = memoized(lookalikeScreen);

let lastId = 0;

/** A node that stands in no document. */
export function madeNode(keywords: Partial<SchemaNode>): SchemaNode {
  return { id: --lastId, pointer: '', source: {}, ...keywords };
}

export const isMade = ({ id }: SchemaNode): boolean => id < 0;

export const NOTHING = madeNode({ types: [] });

function mayBe(node: SchemaNode, kind: ValueKind): boolean {
  const types = possibleTypes(node);
  return types.includes(kind) || (kind === 'number' && types.includes('integer'));
}

/** A list that holds every plain value which `parts` allow for a field, if they have one. */
export function listedAt(parts: Conjuncts, key: string): readonly unknown[] | undefined {
  for (const { properties } of parts) {
    const field = properties?.get(key);
    const values = field !== NOTHING && field && plainValues(field);
    if (values) return values;
  }
  return undefined;
}

const plainValues = memoized((node: SchemaNode): readonly unknown[] | undefined => {
  const values = listedValues(node);
  return values?.every((value) => typeof value !== 'object' || !value) ? values : undefined;
});

function shareNothing(
  a: readonly unknown[] | undefined,
  b: readonly unknown[] | undefined,
): boolean {
  return !!a && !!b && !a.some((value) => b.includes(value));
}

function typesAt(parts: Conjuncts, key: string): readonly string[] | undefined {
  const field = parts.find(({ properties }) => properties?.has(key))?.properties?.get(key);
  return field && field !== NOTHING ? possibleTypes(field) : undefined;
}

const requires = (parts: Conjuncts, key: string): boolean =>
  parts.some(({ required }) => required?.includes(key));

function forbidsWhatIsNeeded(parts: Conjuncts, needy: Conjuncts): boolean {
  return parts.some(({ properties, patternProperties, additionalProperties }) => {
    const otherwise = patternProperties ? undefined : additionalProperties;
    const isForbidden = (key: string): boolean =>
      (properties?.get(key) ?? otherwise)?.types?.length === 0;
    return needy.some(({ required }) => required?.some(isForbidden));
  });
}

/** The keys that an object of `a` must hold so that it is surely none of `b`. Undefined if none do. */
function keysThatSeparate(a: Conjuncts, b: Conjuncts): string[] | undefined {
  if (forbidsWhatIsNeeded(a, b) || forbidsWhatIsNeeded(b, a)) return [];
  const tags = a
    .flatMap(({ properties }) => [...(properties?.keys() ?? [])])
    .filter(
      (key) =>
        shareNothing(listedAt(a, key), listedAt(b, key)) ||
        shareNothing(typesAt(a, key), typesAt(b, key)),
    );
  if (tags.some((key) => requires(a, key) || requires(b, key))) return [];
  return tags.length > 0 ? tags.slice(0, 1) : undefined;
}

/** A key that `needy` requires and `parts` do not know. An object without it is none of `needy`. */
function foreignKey(parts: Conjuncts, needy: Conjuncts): string | undefined {
  return needy
    .flatMap(({ required = [] }) => required)
    .find((key) => !requires(parts, key) && !typesAt(parts, key));
}

/** `branch`, narrowed where needed so that none of its values meets one of `others`. */
function setApart(branch: SchemaNode, others: Conjuncts, kind: ValueKind): SchemaNode | undefined {
  if (kind !== 'object') {
    const isApart = others.every((other) => shareNothing(plainValues(branch), plainValues(other)));
    return isApart ? branch : undefined;
  }
  const required = new Set<string>();
  const absent = new Map<string, SchemaNode>();
  for (const other of others) {
    const keys = keysThatSeparate(conjuncts(branch), conjuncts(other));
    const foreign = keys ? undefined : foreignKey(conjuncts(branch), conjuncts(other));
    if (foreign !== undefined) absent.set(foreign, NOTHING);
    else if (keys) for (const key of keys) required.add(key);
    else return undefined;
  }
  if (required.size + absent.size === 0) return branch;
  return madeNode({ allOf: [branch], required: [...required], properties: absent });
}

/** The other branches, but for those that a tag which `branch` requires rules out. */
function rivalsOf(branch: SchemaNode, branches: Conjuncts, kind: ValueKind): Conjuncts {
  const parts = conjuncts(branch);
  const tag = kind === 'object' ? unionTag(branches) : undefined;
  const words = tag && requires(parts, tag.key) && listedAt(parts, tag.key);
  const rivals = words
    ? [...new Set([...words.flatMap((word) => tag.tagged.get(word) ?? []), ...tag.untagged])]
    : branches;
  return rivals.filter((rival) => rival !== branch);
}

/** Branches such that meeting one settles the union. Undefined where that cannot be had. */
function settlingBranches(
  union: Conjuncts,
  isExclusive: boolean,
  kind: ValueKind,
): Conjuncts | undefined {
  const branches = union.filter((branch) => mayBe(branch, kind));
  // A second branch that is met spoils a oneOf, and in an anyOf it may see a look-alike field.
  const holdsFields = kind === 'object' || kind === 'array';
  if (!isExclusive && !(holdsFields && branches.some(screenOf))) return branches;
  if (new Set(branches).size < branches.length) return undefined;
  const apart = branches.map((branch) => setApart(branch, rivalsOf(branch, branches, kind), kind));
  return apart.every((branch) => branch !== undefined) ? apart : undefined;
}

const withField = (key: string, field: SchemaNode, required = [key]): SchemaNode =>
  madeNode({ properties: new Map([[key, field]]), required });

const without = (key: string): SchemaNode => withField(key, NOTHING, []);

const NEGATED = new Set([
  'id',
  'pointer',
  'source',
  'isReferenced',
  'allOf',
  'types',
  'properties',
  'required',
]);

/** The ways in which a value fails `node`. Undefined unless it only names fields of an object. */
function waysToFail(node: SchemaNode, kind: ValueKind): SchemaNode[] | undefined {
  if (!mayBe(node, kind)) return [madeNode({})];
  const parts = conjuncts(node);
  if (kind !== 'object' || !parts.flatMap(Object.keys).every((keyword) => NEGATED.has(keyword)))
    return undefined;
  return parts.flatMap(({ properties = [], required = [] }) => [
    ...[...properties].map(([key, not]) => withField(key, madeNode({ not }))),
    ...required.map(without),
  ]);
}

const both = (one: SchemaNode, other?: SchemaNode): SchemaNode =>
  other ? madeNode({ allOf: [one, other] }) : one;

/** `not`, `if` and dependencies, each as cases of which one must hold. Undefined if one has no such form. */
function casesOf(part: SchemaNode, kind: ValueKind): (Conjuncts | undefined)[] {
  const { not, condition, dependentRequired = [], dependentSchemas = [] } = part;
  const cases: (Conjuncts | undefined)[] = not ? [waysToFail(not, kind)] : [];
  if (condition) {
    const failing = waysToFail(condition.when, kind)?.map((way) => both(way, condition.unmet));
    cases.push(failing && [both(condition.when, condition.met), ...failing]);
  }
  if (kind !== 'object') return cases;
  for (const [key, required] of dependentRequired)
    cases.push([madeNode({ required }), without(key)]);
  for (const [key, needed] of dependentSchemas) cases.push([needed, without(key)]);
  return cases;
}

/** Whether a part asks more of a value than each of its members can show. */
export const judgesWhole = (part: SchemaNode): boolean =>
  !!(
    part.not ??
    part.condition ??
    part.dependentSchemas ??
    part.unevaluatedProperties ??
    part.uniqueItems
  );

/** A key may stand twice, so the bytes show only that there is one, or that the required ones are there. */
const needsManyKeys = ({ minProperties = 0, required = [] }: SchemaNode): boolean =>
  minProperties > Math.max(1, required.length);

/** All that must hold. A Zod rule is met by its plain cases, and undefined if it has none of this kind. */
function withPlainCases(nodes: Conjuncts, kind: ValueKind): Conjuncts | undefined {
  const parts = new Set(nodes.flatMap(conjuncts));
  for (const { zod } of parts) {
    if (!zod) continue;
    if (!zod.surely || kind === 'object' || kind === 'array' || !mayBe(zod.surely, kind))
      return undefined;
    for (const part of conjuncts(zod.surely)) parts.add(part);
  }
  return [...parts];
}

/**
 * The ways in which a value of one kind can meet all of `nodes`. Some may be missing, since the
 * scanner only ever accepts. Null where the validator has to be asked.
 */
export function alternativesOf(nodes: Conjuncts, kind: ValueKind): Conjuncts[] | null {
  if (!nodes.every((node) => mayBe(node, kind))) return [];
  const parts = withPlainCases(nodes, kind);
  if (!parts || parts.some((part) => UNSCANNED[kind].some((key) => part[key] !== undefined)))
    return null;
  if (kind === 'object' && parts.some(needsManyKeys)) return null;
  // Each of the listed texts is put to the validator once.
  const isListed = kind === 'string' && parts.some(({ values }) => values);
  const cases = isListed ? [] : parts.flatMap((part) => casesOf(part, kind));
  const unions = parts.flatMap(({ anyOf, oneOf }) =>
    [anyOf, oneOf].flatMap((union) =>
      union ? [settlingBranches(union, union === oneOf, kind)] : [],
    ),
  );

  let alternatives: Conjuncts[] = [parts];
  for (const branches of [...unions, ...cases]) {
    const ways = branches?.map((branch) => alternativesOf([branch], kind));
    if (!ways?.every((way) => way !== null)) return null;
    const allWays = ways.flat();
    if (alternatives.length * allWays.length > MAX_COMBINATIONS) return null;
    alternatives = alternatives.flatMap((chosen) =>
      allWays
        .filter((way) => kind !== 'object' || !keysThatSeparate(chosen, way))
        .map((way) => [...new Set([...chosen, ...way])]),
    );
    if (alternatives.length > (cases.length > 0 ? MAX_CASES : MAX_ALTERNATIVES)) return null;
  }
  return alternatives;
}
