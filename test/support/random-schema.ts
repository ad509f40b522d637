import fc from 'fast-check';
import type { Json } from '../../src/support/json.ts';
import type { JsonSchema } from '../../src/schema/types.ts';

// Few keys, numbers and letters, so that random schemas and values often meet.
const KEYS = ['a', 'b', 'c', 'ab'];
const NUMBERS = [-1, 0, 0.1, 0.3, 0.5, 1, 1.5, 2, 3, 4, 6];
const TEXTS = [
  '',
  'a',
  'b',
  'c',
  'ab',
  'ba',
  'aa',
  'aba',
  'a1',
  '1',
  'A',
  'a\n',
  '😀',
  'a b',
  '2027-01-31',
];
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const PATTERNS = [
  '^a',
  'a$',
  'b',
  '^[ab]*$',
  '^.$',
  '^a+$',
  '\\d',
  '^(?!a)',
  '^(ab?|b){1,2}$',
  '\\bb',
  '^(.)\\1',
  '^\\S+$',
];
const GROUPS = {
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['minLength', 'maxLength', 'pattern', 'pattern', 'format'],
  array:
    'items items prefixItems minItems maxItems contains minContains maxContains uniqueItems unevaluatedItems'.split(
      ' ',
    ),
  object: `properties properties properties required required additionalProperties patternProperties
    propertyNames minProperties maxProperties dependentRequired dependentSchemas unevaluatedProperties`.split(
    /\s+/,
  ),
};
const GENERAL = ['type', 'enum', 'const', 'anyOf', 'oneOf', 'allOf', 'not', 'if'];

type Group = keyof typeof GROUPS;

/** Makes schemas and values from a seed. It is far quicker than composed arbitraries. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  below(limit: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % limit;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  some<Item>(least: number, most: number, make: () => Item): Item[] {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }

  group(): Group {
    return this.pick(['number', 'string', 'array', 'object', 'object']);
  }

  value(depth = 2, group: Group | undefined = this.below(5) > 0 ? this.group() : undefined): Json {
    if (group === 'number') return this.pick(NUMBERS);
    if (group === 'string') return this.pick(TEXTS);
    if (!group || depth === 0) return this.pick([null, true, false, 1, 'a']);
    if (group === 'array') return this.some(0, 3, () => this.value(depth - 1));
    return Object.fromEntries(this.some(0, 3, () => [this.pick(KEYS), this.value(depth - 1)]));
  }

  /** `isInside` says that the schema describes a member, so that it may refer to the root. */
  schema(depth = 2, group = this.group(), isInside = false): JsonSchema {
    if (this.below(12) === 0) return this.below(2) === 0;
    if (isInside && this.below(12) === 0) return { $ref: '#' };
    const keywords = this.some(1, 3, () => this.pick(this.below(4) > 0 ? GROUPS[group] : GENERAL));
    const parts = keywords.map((keyword) => this.#keyword(keyword, depth, group, isInside));
    return Object.assign(this.below(2) === 0 ? { type: group } : {}, ...parts);
  }

  #keyword(keyword: string, depth: number, group: Group, isInside: boolean): object {
    const leaf = () =>
      this.pick<JsonSchema>([true, false, { type: this.pick(TYPES) }, { const: this.value(0) }]);
    const member = () => (depth > 0 ? this.schema(depth - 1, this.group(), true) : leaf());
    const sibling = () => (depth > 0 ? this.schema(depth - 1, group, isInside) : leaf());
    const keyed = (keys: string[], make: () => unknown) =>
      Object.fromEntries(this.some(1, 2, () => [this.pick(keys), make()]));
    const names = () => [...new Set(this.some(1, 2, () => this.pick(KEYS)))];
    const makers: Record<string, () => unknown> = {
      type: () => [...new Set(this.some(1, 3, () => this.pick(TYPES)))],
      enum: () => this.some(1, 3, () => this.value(1)),
      const: () => this.value(1, group),
      multipleOf: () => this.pick([0.1, 0.5, 1, 1.5, 2, 3]),
      pattern: () => this.pick(PATTERNS),
      format: () => this.pick(['date', 'hostname', 'json-pointer']),
      uniqueItems: () => true,
      prefixItems: () => this.some(1, 2, member),
      properties: () => keyed(KEYS, member),
      patternProperties: () => keyed(PATTERNS.slice(0, 5), member),
      propertyNames: () => this.schema(0, 'string'),
      required: names,
      dependentRequired: () => keyed(KEYS, names),
      dependentSchemas: () => keyed(KEYS, sibling),
      not: sibling,
    };
    if (keyword === 'if')
      return Object.fromEntries(['if', 'then', 'else'].map((key) => [key, sibling()]));
    if (makers[keyword]) return { [keyword]: makers[keyword]() };
    if (keyword.endsWith('Of')) return { [keyword]: this.some(1, 3, sibling) };
    if (keyword.endsWith('imum')) return { [keyword]: this.pick(NUMBERS) };
    return { [keyword]: /^m(in|ax)/.test(keyword) ? this.below(4) : member() };
  }

  /** A schema that differs from the one given in one keyword, at any depth. */
  mutation(schema: JsonSchema, group: Group): JsonSchema {
    if (typeof schema === 'boolean') return this.schema(1, group);
    const key = this.pick([...Object.keys(schema), '']);
    const { [key]: value, ...rest } = schema;
    if (Array.isArray(value) && key.endsWith('Of')) {
      const branches = value as JsonSchema[];
      const at = this.below(branches.length);
      return { ...rest, [key]: branches.with(at, this.mutation(branches[at]!, group)) };
    }
    if (key === 'properties') {
      const [name, field] = this.pick(Object.entries(value as Record<string, JsonSchema>));
      return {
        ...rest,
        properties: { ...(value as object), [name]: this.mutation(field, this.group()) },
      };
    }
    if (key === 'items' || key === 'not')
      return { ...rest, [key]: this.mutation(value as JsonSchema, group) };
    return {
      ...rest,
      ...this.#keyword(
        this.below(2) && key !== '$ref' && !/^(then|else|)$/.test(key)
          ? key
          : this.pick(GROUPS[group]),
        1,
        group,
        false,
      ),
    };
  }

  /** Two schemas, related as often as not, and values that are likely to tell them apart. */
  pair(): { sender: JsonSchema; receiver: JsonSchema; values: () => Json[] } {
    const group = this.group();
    const first = this.schema(2, group);
    const second = this.below(2) === 0 ? this.schema(1, group) : this.mutation(first, group);
    const [sender, receiver] = this.below(3) > 0 ? [first, second] : [second, first];
    return {
      sender,
      receiver,
      values: () =>
        this.some(40, 40, () => this.value(2, this.below(5) > 0 ? group : this.group())),
    };
  }
}

/** Seeds for a `Dice`, spread evenly. A failure names its seed. */
export const seeds = fc.noShrink(fc.noBias(fc.integer()));
