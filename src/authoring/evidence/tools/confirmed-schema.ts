import { canonicalJson } from '../../../support/canonical.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { annotation } from '../../../schema/field-table.ts';
import { JSON_TYPES } from '../../../schema/keywords.ts';
import { typesToName } from '../../../schema/nodes.ts';
import type { JsonType, SchemaNode, SchemaObject } from '../../../schema/types.ts';
import type { Direction } from '../reference/graphs.ts';
import type { SchemaPlace, PlaceVariant } from '../../../traffic/places/schema-place.ts';
import { hasAnnotation } from '../tally/compare-body.ts';

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'] as const;
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'] as const;
const OTHER_RULES = ['multipleOf', 'pattern', 'format', 'uniqueItems'] as const;

function typeKeyword(types: readonly JsonType[]): SchemaObject {
  const distinct = typesToName(types);
  return types.length === JSON_TYPES.length
    ? {}
    : { type: distinct.length === 1 ? distinct[0] : distinct };
}

/** What is documented of a value itself, without its fields and items. */
function ownKeywords({ parts, types, values }: MergedSchema): Record<string, unknown> {
  const stated = <Key extends keyof SchemaNode>(key: Key): NonNullable<SchemaNode[Key]>[] =>
    parts.flatMap((part) => (part[key] === undefined ? [] : [part[key]]));
  const entries = [
    ['enum', types.join() === 'null' ? undefined : values],
    ...LOWER_BOUNDS.map((key) => [key, stated(key).toSorted((a, b) => b - a)[0]]),
    ...UPPER_BOUNDS.map((key) => [key, stated(key).toSorted((a, b) => a - b)[0]]),
    ...OTHER_RULES.map((key) => [key, stated(key)[0]]),
  ].filter(([, value]) => value !== undefined);
  return { ...typeKeyword(types), ...(Object.fromEntries(entries) as object) };
}

export function anyOf(schemas: readonly SchemaObject[]): SchemaObject {
  const distinct = [...new Map(schemas.map((schema) => [canonicalJson(schema), schema])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

/**
 * Writes schemas that hold only confirmed fields. A request's is closed, so that a model sends
 * nothing else. A response's is open, so that it refuses no reply that the document allows.
 */
export class ConfirmedSchemas {
  /** The required fields that are not confirmed. */
  readonly lacking: string[] = [];
  readonly #isRequest: boolean;

  constructor(direction: Direction) {
    this.#isRequest = direction === 'request';
  }

  of({ schema: merged, variants }: SchemaPlace): SchemaObject {
    const seen = Array.from(variants, ([chosen, variant]) => this.#ofVariant(chosen, variant));
    const schema = anyOf(
      seen.length > 0 ? [...seen, ...this.#unseen(merged, variants)] : [this.#bare(merged)],
    );
    const description = merged.parts[0] && annotation(merged.parts[0], 'description');
    return typeof description === 'string' ? { description, ...schema } : schema;
  }

  /** For a value that was not looked into, such as the items of lists that were all empty. */
  #bare(merged: MergedSchema): SchemaObject {
    const isClosed = this.#isRequest && merged.fields.size > 0;
    return { ...ownKeywords(merged), ...(isClosed && { additionalProperties: false }) };
  }

  /** The branches that no call took: those without fields as they are, the others by their type. */
  #unseen(merged: MergedSchema, variants: SchemaPlace['variants']): SchemaObject[] {
    const taken = [...variants.keys()];
    const parts = new Set(taken.flatMap((chosen) => chosen.parts));
    const branches = [...parts]
      .flatMap((part) => [...(part.anyOf ?? []), ...(part.oneOf ?? [])])
      .filter((branch) => !parts.has(branch))
      .map((branch) => merged.and(branch))
      .filter(({ isForbidding }) => !isForbidding);
    const isPlain = ({ types }: MergedSchema): boolean =>
      !types.includes('object') && !types.includes('array');
    const isConditional = [...parts].some((part) => part.condition ?? part.dependentSchemas);
    if (this.#isRequest) return branches.filter(isPlain).map(ownKeywords);
    return [...branches, ...(isConditional ? [merged] : [])].map(ownKeywords);
  }

  #ofVariant(merged: MergedSchema, { fields, entries }: PlaceVariant): SchemaObject {
    const schema = ownKeywords(merged);
    const confirmed = [...merged.fields.keys()].flatMap((key) => {
      const field = fields.get(key);
      const isOffered =
        field?.isConfirmed && !(this.#isRequest && hasAnnotation(field.schema, 'readOnly'));
      if (!isOffered && field && merged.required.has(key)) this.lacking.push(field.path);
      return isOffered ? [[key, this.of(field)] as const] : [];
    });
    const required = confirmed.map(([key]) => key).filter((key) => merged.required.has(key));
    if (confirmed.length > 0) schema.properties = Object.fromEntries(confirmed);
    if (required.length > 0) schema.required = required;

    // Items and a record's values are told only where one schema holds for them all.
    const [entry, ...others] = entries.values();
    const inner = entry?.isConfirmed && others.length === 0 ? this.of(entry) : undefined;
    const isUniform = !merged.parts.some((part) => part.prefixItems ?? part.patternProperties);
    const items = merged.ofItem(0);
    if (isUniform && items !== MergedSchema.NONE && !items.isForbidding) {
      if (inner && entry?.schema === items) schema.items = inner;
      else if (!entry) schema.items = this.#bare(items);
    } else if (merged.types.includes('object')) {
      const isWhole = confirmed.length === merged.fields.size;
      if (inner && isUniform && isWhole) schema.additionalProperties = inner;
      else if (this.#isRequest && merged.fields.size > 0) schema.additionalProperties = false;
    }
    return schema;
  }
}
