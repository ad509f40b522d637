import type { Json } from '../../support/json.ts';
import { append } from '../../support/lists.ts';
import { foldName } from '../../support/resemblance.ts';
import { JSON_TYPES } from '../keywords.ts';
import { conjuncts, isUnconstrained, listedValues, fieldNodes, possibleTypes } from '../nodes.ts';
import type { JsonType, SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { describeTypes, describeValues } from './fault.ts';

const BOUNDING = /^(min|max|exclusive|multipleOf|pattern$|format|items)/;

/**
 * All that a schema asks of one place in a message, where several subschemas may meet. Each is
 * made once and remembers what it works out, because replay diagnoses like faults by the million.
 */
export class MergedSchema {
  static readonly NONE = new MergedSchema([]);

  /** The subschemas, with all that they refer to. Their unions and conditions are still open. */
  readonly parts: readonly SchemaNode[];
  readonly types: readonly JsonType[];
  readonly values: readonly Json[] | undefined;
  readonly required: ReadonlySet<string>;
  /** Whether which further subschemas apply depends on the value. */
  readonly hasChoices: boolean;
  readonly isUnconstrained: boolean;
  /** The parts that bound a value's size, range or spelling. */
  readonly bounded: readonly SchemaNode[];
  /** The parts with a keyword that judges a value as a whole. */
  readonly holistic: readonly SchemaNode[];

  readonly #nodes: readonly SchemaNode[];
  readonly #extended = new WeakMap<SchemaNode, MergedSchema>();
  #fields?: Map<string, MergedSchema>;
  #folded?: Map<string, string[]>;
  #expectation?: string;

  private constructor(nodes: readonly SchemaNode[]) {
    this.#nodes = nodes;
    this.parts = [...new Set(nodes.flatMap(conjuncts))];
    this.types = JSON_TYPES.filter((type) => nodes.every((n) => possibleTypes(n).includes(type)));
    this.values = nodes.map(listedValues).find((values) => values !== undefined);
    this.required = new Set(this.parts.flatMap(({ required = [] }) => required));
    this.isUnconstrained = nodes.every(isUnconstrained);
    this.bounded = this.parts.filter((part) => Object.keys(part).some((key) => BOUNDING.test(key)));
    this.holistic = this.parts.filter(
      (part) => part.not ?? part.uniqueItems ?? part.contains ?? part.zod,
    );
    this.hasChoices = this.parts.some(
      (part) => part.anyOf ?? part.oneOf ?? part.condition ?? part.dependentSchemas,
    );
  }

  and(node: SchemaNode | undefined): MergedSchema {
    if (!node) return this;
    let extended = this.#extended.get(node);
    if (!extended) {
      if (this.parts.includes(node)) return this;
      this.#extended.set(node, (extended = new MergedSchema([...this.#nodes, node])));
    }
    return extended;
  }

  accepts(value: unknown): boolean {
    return this.#nodes.every((node) => accepts(node, value));
  }

  get isForbidding(): boolean {
    return this.types.length === 0;
  }

  /** What to send here, in words: the values if they are listed, or else the types. */
  get expectation(): string {
    this.#expectation ??= this.values ? describeValues(this.values) : describeTypes(this.types);
    return this.#expectation;
  }

  /** The fields that are declared or required. */
  get fields(): ReadonlyMap<string, MergedSchema> {
    if (!this.#fields) {
      const declared = this.parts.flatMap(({ properties }) => [...(properties?.keys() ?? [])]);
      this.#fields = new Map([...declared, ...this.required].map((key) => [key, this.ofKey(key)]));
    }
    return this.#fields;
  }

  /** The fields that differ from `key` at most in case or separators. */
  fieldsLike(key: string): readonly string[] {
    if (!this.#folded) {
      this.#folded = new Map();
      for (const [field, { isForbidding }] of this.fields) {
        if (!isForbidding) append(this.#folded, foldName(field), field);
      }
    }
    return (this.#folded.size > 0 && this.#folded.get(foldName(key))) || [];
  }

  /** What is asked of the value under any key, leaving `unevaluatedProperties` aside. */
  ofKey(key: string): MergedSchema {
    let demands = MergedSchema.NONE;
    for (const part of this.parts) {
      for (const node of fieldNodes(part, key)) demands = demands.and(node);
    }
    return demands;
  }

  /** The same for a key that no part names, as a field or by a pattern. */
  get ofUnnamed(): MergedSchema {
    return this.parts.reduce((all, part) => all.and(part.additionalProperties), MergedSchema.NONE);
  }

  /** What is asked of an item, leaving `unevaluatedItems` aside. */
  ofItem(index: number): MergedSchema {
    let demands = MergedSchema.NONE;
    for (const { prefixItems, items } of this.parts) {
      demands = demands.and(prefixItems?.[index] ?? items);
    }
    return demands;
  }

  /** What is asked of the members of `value` that nothing else covers, if that may be unmet. */
  ofUnevaluated(value: object): MergedSchema {
    let demands = MergedSchema.NONE;
    for (const part of this.parts) {
      const rest = Array.isArray(value) ? part.unevaluatedItems : part.unevaluatedProperties;
      // Only the validator knows exactly what is unevaluated, so it is asked first.
      if (rest && !accepts(part, value)) demands = demands.and(rest);
    }
    return demands;
  }
}
