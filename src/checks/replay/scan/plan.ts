import { isComposite } from '../../../support/json.ts';
import { groupBy, obtain, sum } from '../../../support/lists.ts';
import { foldName } from '../../../support/resemblance.ts';
import {
  isWrapperKey,
  mayBeWrapped,
  mistakableFields,
  WRAPPER_KEYS,
} from '../../../schema/lookalike-screen.ts';
import {
  childNodes,
  conjuncts,
  fieldNodes,
  isUnconstrained,
  memoized,
} from '../../../schema/nodes.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import { accepts } from '../../../schema/validate.ts';
import {
  alternativesOf,
  isMade,
  judgesWhole,
  listedAt,
  madeNode,
  NOTHING,
  type Conjuncts,
} from './alternatives.ts';
import { Literal, LiteralTable } from './literal-table.ts';
import { MAX_LITERAL_BYTES } from './memory.ts';
import { type Field, Members, type Others } from './members.ts';
import { type NumberRule, numberRule } from './numbers.ts';
import { type StringRule, stringRule, takesAnyString } from './strings.ts';

/** So many required fields are ticked off in one word, and the further ones are counted. */
const BITS = 28;
/** The mark of a key under which a whole message is often put by mistake. */
export const WRAPPER = 1 << BITS;
/** The mark of a key that shows the fields of its object to stand under no wrapper. */
export const NO_WRAPPER = 2 << BITS;
/** More are remembered where each has to be read, and held against patterns. */
const [FEW_STRAY_KEYS, MANY_STRAY_KEYS] = [48, 1000];

/** A value must meet one of the rules. Null leaves it to the validator; undefined is not made yet. */
type Rules<Rule> = Rule[] | null | undefined;

export interface ArrayRule {
  parts: ReadonlySet<SchemaNode>;
  prefix: ScanPlan[];
  items: ScanPlan;
  minItems: number;
  maxItems: number;
  isUnique: boolean;
}

export interface ObjectRule {
  parts: ReadonlySet<SchemaNode>;
  members: Members<ScanPlan>;
  /** The plan for the members that an outline need not name, if it may leave any out. */
  unnamed: ScanPlan | undefined;
  bits: number;
  furtherRequired: number;
  minKeys: number;
  maxKeys: number;
}

/** The field whose value says which object rules are worth trying. */
export interface Tag {
  name: string;
  key: Literal<true>;
  words: LiteralTable<Tagged>;
  /** What holds outside the union. It accepts nothing, and only outlines an object with another word. */
  outside: ObjectRule;
}

export interface Tagged {
  word: string;
  rules: ObjectRule[];
}

const literal = (text: string, after = ''): Buffer => Buffer.from(JSON.stringify(text) + after);

/**
 * What the scanner accepts at one place, for each kind of value. It is data that one set of
 * functions reads, so that many routes cost no more compiling than one, and no schema becomes code.
 */
export class ScanPlan {
  readonly nodes: Conjuncts;
  readonly isFree: boolean;
  readonly isForbidding: boolean;
  strings: Rules<StringRule> = undefined;
  numbers: Rules<NumberRule> = undefined;
  arrays: Rules<ArrayRule> = undefined;
  objects: Rules<ObjectRule> = undefined;
  tag: Tag | undefined = undefined;
  /** None of the rules that have been made so far judges a value as a whole. */
  hasOutline = true;
  /** The outline of its last body, and whether the one before had the same. */
  lastOutline: unknown = undefined;
  repeatsOutline = false;
  /** The first of `strings` and of `numbers`, which is nearly always the only one. */
  string: StringRule | undefined = undefined;
  number: NumberRule | undefined = undefined;
  allowsNull: boolean | undefined = undefined;
  allowsTrue: boolean | undefined = undefined;
  allowsFalse: boolean | undefined = undefined;
  readonly #planner: ScanPlanner;

  constructor(nodes: Conjuncts, planner: ScanPlanner) {
    this.nodes = nodes;
    this.isFree = nodes.length === 0;
    this.isForbidding = nodes.some(({ types }) => types?.length === 0);
    this.#planner = planner;
  }

  allows(value: unknown): boolean {
    return this.nodes.every((node) => accepts(node, value));
  }

  makeStrings(): StringRule[] | null {
    const rules = alternativesOf(this.nodes, 'string')?.map(stringRule);
    this.strings = rules?.every((rule) => rule !== undefined) ? rules : null;
    this.string = this.strings?.[0];
    return this.strings;
  }

  makeNumbers(): NumberRule[] | null {
    this.numbers = alternativesOf(this.nodes, 'number')?.map(numberRule) ?? null;
    this.number = this.numbers?.[0];
    return this.numbers;
  }

  makeArrays(): ArrayRule[] | null {
    const alternatives = alternativesOf(this.nodes, 'array');
    if (alternatives?.flat().some(judgesWhole)) this.hasOutline = false;
    return (this.arrays = alternatives?.map((parts) => arrayRule(parts, this.#planner)) ?? null);
  }

  makeObjects(): ObjectRule[] | null {
    const alternatives = alternativesOf(this.nodes, 'object');
    if (!alternatives) return (this.objects = null);
    if (alternatives.flat().some(judgesWhole)) this.hasOutline = false;
    const rules = alternatives.map((parts) => objectRule(parts, this.#planner));
    const tag = rules.length > 1 && tagOf(alternatives, rules);
    if (tag) {
      const parts = [...new Set(this.nodes.flatMap(conjuncts))];
      this.tag = { ...tag, outside: objectRule(parts, this.#planner) };
    }
    return (this.objects = rules);
  }
}

/** Equal subschemas for plain values have one name, so that all routes share their plan. */
const nameOf = memoized((node: SchemaNode): string => {
  const { id, types, values, zod } = node;
  const isPlain = types
    ? !types.includes('object') && !types.includes('array')
    : values && !values.some(isComposite);
  if (!isPlain || zod || childNodes(node).length > 0) return String(id);
  const text = JSON.stringify({ ...node, id: 0, pointer: '', source: '' });
  // A number that overflows is written as null too.
  return /[:,[]null/.test(text) ? String(id) : text;
});

/** Makes each plan once, which also closes the loops of a recursive schema. */
export class ScanPlanner {
  readonly #plans = new Map<string, ScanPlan>();
  readonly #unions = new Map<string, SchemaNode>();

  /** For a value that must meet all of `nodes`. */
  plan(nodes: Conjuncts): ScanPlan {
    const binding = [...new Set(nodes)].filter((node) => node.types ?? !isUnconstrained(node));
    const key = binding.map(nameOf).sort().join();
    return obtain(this.#plans, key, () => new ScanPlan(binding, this));
  }

  /** For a value that must meet one node of each list. */
  planOfChoices(lists: readonly Conjuncts[]): ScanPlan {
    const nodes = lists.flatMap((anyOf) => {
      if (anyOf.length === 1) return anyOf;
      const key = anyOf.map(({ id }) => id).join();
      return [obtain(this.#unions, key, () => madeNode({ anyOf }))];
    });
    return this.plan(nodes);
  }
}

function arrayRule(parts: Conjuncts, planner: ScanPlanner): ArrayRule {
  const planAt = (index: number): ScanPlan =>
    planner.plan(parts.flatMap(({ prefixItems, items }) => prefixItems?.[index] ?? items ?? []));
  const length = Math.max(0, ...parts.map(({ prefixItems = [] }) => prefixItems.length));
  const prefix: ScanPlan[] = [];
  for (let index = 0; index < length; index++) prefix.push(planAt(index));
  return {
    parts: new Set(parts),
    prefix,
    items: planAt(length),
    minItems: Math.max(0, ...parts.map(({ minItems = 0 }) => minItems)),
    maxItems: Math.min(2 ** 30, ...parts.map(({ maxItems = Infinity }) => maxItems)),
    isUnique: parts.some(({ uniqueItems }) => uniqueItems),
  };
}

function takesAnyName({ propertyNames }: SchemaNode): boolean {
  if (!propertyNames) return true;
  const rules = alternativesOf([propertyNames], 'string')?.map(stringRule) ?? [];
  return rules.some((rule) => rule && takesAnyString(rule));
}

/** What `unevaluatedProperties` asks of a key, unless a part that surely applies below it `takes` the key. */
function unevaluatedNodes(parts: Conjuncts, takes: (part: SchemaNode) => boolean): SchemaNode[] {
  const isTaken = (part: SchemaNode): boolean => {
    const { allOf = [], anyOf = [], oneOf = [], condition } = part;
    // A side of an `if` that something refers to may be among the parts for that reason alone.
    const sides = [condition?.when, condition?.met, condition?.unmet].filter(
      (side) => !side?.isReferenced,
    );
    const below = [...allOf, ...anyOf, ...oneOf, ...sides];
    return takes(part) || below.some((inner) => inner && parts.includes(inner) && isTaken(inner));
  };
  return parts.flatMap((part) =>
    part.unevaluatedProperties && !isTaken(part) ? part.unevaluatedProperties : [],
  );
}

const foldsOf = memoized((part: SchemaNode) => new Set(mistakableFields(part).map(foldName)));

/** Gives the plan for the value under any key. */
function keyPlanner(
  parts: Conjuncts,
  planner: ScanPlanner,
  ofOtherKeys: ScanPlan,
): (key: string) => ScanPlan {
  const isDoubtful = (key: string): boolean =>
    parts.some(
      (part) =>
        (!part.properties?.has(key) && !isMade(part) && foldsOf(part).has(foldName(key))) ||
        (part.propertyNames && !accepts(part.propertyNames, key)),
    );
  return (key) => {
    if (isDoubtful(key)) return planner.plan([NOTHING]);
    const isNamed = parts.some((part) => part.patternProperties ?? part.properties?.has(key));
    if (!isNamed) return ofOtherKeys;
    const unevaluated = unevaluatedNodes(parts, (part) => fieldNodes(part, key).length > 0);
    return planner.plan([...parts.flatMap((part) => fieldNodes(part, key)), ...unevaluated]);
  };
}

function objectRule(parts: Conjuncts, planner: ScanPlanner): ObjectRule {
  const required = [...new Set(parts.flatMap((part) => part.required ?? []))];
  const ofOtherKeys = planner.plan([
    ...parts.flatMap((part) => part.additionalProperties ?? []),
    ...unevaluatedNodes(parts, (part) => !!part.additionalProperties),
  ]);
  const planOf = keyPlanner(parts, planner, ofOtherKeys);
  const wrappable = parts.filter((part) => !isMade(part) && mayBeWrapped(part));
  const bitOf = new Map(required.slice(0, BITS).map((key, index) => [key, 1 << index]));
  const seenOf = new Map(required.slice(BITS).map((key) => [key, { object: 0 }]));
  const fieldOf = (key: string): Field<ScanPlan> => {
    const isRead = wrappable.every(({ properties }) => properties?.has(key));
    const bit = (bitOf.get(key) ?? 0) | (isRead ? NO_WRAPPER : isWrapperKey(key) ? WRAPPER : 0);
    return { key, plan: planOf(key), bit, seen: seenOf.get(key) };
  };
  const named = required.length + sum(parts, ({ properties }) => properties?.size ?? 0);
  const others: Others<ScanPlan> | undefined = parts.every(
    (part) => !part.patternProperties && takesAnyName(part),
  )
    ? {
        names: () => [
          ...WRAPPER_KEYS,
          ...required,
          ...parts.flatMap(({ properties }) => [...(properties?.keys() ?? [])]),
        ],
        field: {
          key: '',
          plan: ofOtherKeys,
          bit: wrappable.length === 0 ? NO_WRAPPER : 0,
          seen: undefined,
        },
      }
    : undefined;
  // All keys are alike to a record, so it does not read them.
  const isRecord = others && named === 0;
  const remembered = named + (others ? FEW_STRAY_KEYS : MANY_STRAY_KEYS);
  const isSized = parts.some((part) => (part.minProperties ?? part.maxProperties) !== undefined);
  return {
    parts: new Set(parts),
    unnamed: others && !isSized ? ofOtherKeys : undefined,
    members: new Members(fieldOf, isRecord ? 0 : remembered, others),
    bits: (1 << bitOf.size) - 1,
    furtherRequired: seenOf.size,
    minKeys: Math.max(0, ...parts.map(({ minProperties = 0 }) => minProperties)),
    maxKeys: Math.min(2 ** 30, ...parts.map(({ maxProperties = Infinity }) => maxProperties)),
  };
}

/** Only a hint: the rules that it picks check the field again. */
function tagOf(
  alternatives: readonly Conjuncts[],
  rules: readonly ObjectRule[],
): Omit<Tag, 'outside'> | undefined {
  const keys = alternatives[0]?.flatMap(({ properties }) => [...(properties?.keys() ?? [])]) ?? [];
  for (const key of keys.filter((name) => literal(name).length < MAX_LITERAL_BYTES)) {
    const lists = alternatives.map((parts) => listedAt(parts, key));
    if (!lists.every((list) => list !== undefined)) continue;
    const picks = groupBy(
      rules.flatMap((rule, index) => [...new Set(lists[index])].map((word) => ({ word, rule }))),
      ({ word }) => word,
    );
    if ([...picks.values()].every((picked) => picked.length === rules.length)) continue;
    const tag = {
      name: key,
      key: new Literal<true>(true, literal(key, ':')),
      words: new LiteralTable<Tagged>(),
    };
    for (const [word, picked] of picks) {
      if (typeof word !== 'string') continue;
      tag.words.add(literal(word), { word, rules: picked.map(({ rule }) => rule) });
    }
    return tag;
  }
  return undefined;
}
