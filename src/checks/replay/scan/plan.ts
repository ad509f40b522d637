import { groupBy, obtain, sum } from '../../../support/lists.ts';
import { foldName } from '../../../support/resemblance.ts';
import { mayBeWrapped, mistakableFields, suspectFolds } from '../../../schema/lookalike-screen.ts';
import { conjuncts, fieldNodes, isUnconstrained } from '../../../schema/nodes.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import { accepts } from '../../../schema/validate.ts';
import { alternativesOf, listedAt, madeNode, type Conjuncts } from './alternatives.ts';
import { Literal, LiteralTable } from './literal-table.ts';
import { MAX_LITERAL_BYTES } from './memory.ts';
import { type Field, Members } from './members.ts';
import { type NumberRule, numberRule } from './numbers.ts';
import { type StringRule, stringRule, takesAnyString } from './strings.ts';

/** So many required fields are ticked off in one word, and the further ones are counted. */
const BITS = 30;
const REMEMBERED_STRAY_KEYS = 48;
const NOTHING = madeNode({ types: [] });

/** A value must meet one of the rules. Null leaves it to the validator; undefined is not made yet. */
type Rules<Rule> = Rule[] | null | undefined;

export interface ArrayRule {
  parts: ReadonlySet<SchemaNode>;
  prefix: ScanPlan[];
  items: ScanPlan;
  minItems: number;
  maxItems: number;
}

export interface ObjectRule {
  parts: ReadonlySet<SchemaNode>;
  /** All keys are alike to it, so it does not read them. */
  isRecord: boolean;
  members: Members<ScanPlan>;
  bits: number;
  furtherRequired: number;
  /** The parts that a body meets even with all of its fields under one unknown key. */
  wrappable: Conjuncts;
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
  strings: Rules<StringRule> = undefined;
  numbers: Rules<NumberRule> = undefined;
  arrays: Rules<ArrayRule> = undefined;
  objects: Rules<ObjectRule> = undefined;
  tag: Tag | undefined = undefined;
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
    return (this.arrays = alternatives?.map((parts) => arrayRule(parts, this.#planner)) ?? null);
  }

  makeObjects(): ObjectRule[] | null {
    const alternatives = alternativesOf(this.nodes, 'object');
    if (!alternatives) return (this.objects = null);
    const rules = alternatives.map((parts) => objectRule(parts, this.#planner));
    const tag = rules.length > 1 && tagOf(alternatives, rules);
    if (tag) {
      const parts = [...new Set(this.nodes.flatMap(conjuncts))];
      this.tag = { ...tag, outside: objectRule(parts, this.#planner, false) };
    }
    return (this.objects = rules);
  }
}

/** Makes each plan once, which also closes the loops of a recursive schema. */
export class ScanPlanner {
  readonly #plans = new Map<string, ScanPlan>();
  readonly #unions = new Map<string, SchemaNode>();

  /** For a value that must meet all of `nodes`. */
  plan(nodes: Conjuncts): ScanPlan {
    const binding = [...new Set(nodes)].filter((node) => !isUnconstrained(node));
    const key = binding
      .map(({ id }) => id)
      .sort((a, b) => a - b)
      .join();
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
  };
}

function takesAnyName({ propertyNames }: SchemaNode): boolean {
  if (!propertyNames) return true;
  const rules = alternativesOf([propertyNames], 'string')?.map(stringRule) ?? [];
  return rules.some((rule) => rule && takesAnyString(rule));
}

/** Gives the plan for the value under any key. */
function keyPlanner(parts: Conjuncts, planner: ScanPlanner): (key: string) => ScanPlan {
  const folds = parts.map((part) => suspectFolds(mistakableFields(part)));
  const mayBeMistaken = (key: string, fields?: ReadonlySet<string>): boolean =>
    !!fields?.size && fields.has(foldName(key));
  const isDoubtful = (key: string): boolean =>
    parts.some(
      ({ properties, propertyNames }, index) =>
        (!properties?.has(key) && mayBeMistaken(key, folds[index])) ||
        (propertyNames && !accepts(propertyNames, key)),
    );
  const ofOtherKeys = planner.plan(parts.flatMap((part) => part.additionalProperties ?? []));
  return (key) => {
    if (isDoubtful(key)) return planner.plan([NOTHING]);
    const isNamed = parts.some((part) => part.patternProperties ?? part.properties?.has(key));
    return isNamed ? planner.plan(parts.flatMap((part) => fieldNodes(part, key))) : ofOtherKeys;
  };
}

function objectRule(parts: Conjuncts, planner: ScanPlanner, mayBeRecord = true): ObjectRule {
  const required = [...new Set(parts.flatMap((part) => part.required ?? []))];
  const bitOf = new Map(required.slice(0, BITS).map((key, index) => [key, 1 << index]));
  const seenOf = new Map(required.slice(BITS).map((key) => [key, { object: 0 }]));
  const planOf = keyPlanner(parts, planner);
  const fieldOf = (key: string): Field<ScanPlan> => {
    return { key, plan: planOf(key), bit: bitOf.get(key) ?? 0, seen: seenOf.get(key) };
  };
  const named = required.length + sum(parts, ({ properties }) => properties?.size ?? 0);
  const isRecord =
    mayBeRecord &&
    named === 0 &&
    parts.every((part) => !part.patternProperties && takesAnyName(part));
  return {
    parts: new Set(parts),
    isRecord,
    members: new Members(fieldOf, isRecord ? 0 : named + REMEMBERED_STRAY_KEYS),
    bits: (1 << bitOf.size) - 1,
    furtherRequired: seenOf.size,
    wrappable: parts.filter(mayBeWrapped),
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
