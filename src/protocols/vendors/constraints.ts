import { annotation } from '../../schema/field-table.ts';
import { FORMATS } from '../../schema/formats.ts';
import type { JsonType, SchemaNode } from '../../schema/types.ts';
import type { Derived } from './encoding.ts';
import type { VendorMode } from './vendors.ts';

const NUMERIC = {
  minimum: 'At least $.',
  exclusiveMinimum: 'Above $.',
  maximum: 'At most $.',
  exclusiveMaximum: 'Below $.',
  multipleOf: 'A multiple of $.',
};

/** Each type's constraints, with the words for those that a vendor will not enforce. */
const WORDING: Partial<Record<JsonType, Partial<Record<keyof SchemaNode, string>>>> = {
  integer: NUMERIC,
  number: NUMERIC,
  string: {
    minLength: 'Length at least $.',
    maxLength: 'Length at most $.',
    format: 'In the $ format.',
    pattern: 'Matches $',
  },
  array: {
    minItems: 'At least $ items.',
    maxItems: 'At most $ items.',
    uniqueItems: 'No duplicates.',
  },
  object: { minProperties: 'At least $ keys.', maxProperties: 'At most $ keys.' },
};

export function firstAnnotation(parts: readonly SchemaNode[], keyword: string): unknown {
  return parts.map((part) => annotation(part, keyword)).find((value) => value !== undefined);
}

export function described(schema: Derived, ...before: unknown[]): Derived {
  const sentences = [...before, schema.description].filter(
    (text) => typeof text === 'string' && text,
  );
  return sentences.length > 0 ? { ...schema, description: sentences.join(' ') } : schema;
}

function valuesOf(parts: readonly SchemaNode[], keyword: keyof SchemaNode): unknown[] {
  const values: unknown[] = [...new Set(parts.flatMap((part): unknown => part[keyword] ?? []))];
  if (keyword === 'format' && values.length === 0) {
    return [firstAnnotation(parts, 'x-format')].filter((format) => FORMATS.has(format as string));
  }
  if (!/min|max/i.test(keyword) || values.length === 0) return values;
  const bound = (/min/i.test(keyword) ? Math.max : Math.min)(...(values as number[]));
  // Zod gives every integer the bounds of a safe integer, which tell a model nothing.
  return Math.abs(bound) === Number.MAX_SAFE_INTEGER ? [] : [bound];
}

/** The constraints of `parts` on one type: as keywords where `takes` allows, and otherwise in words. */
export function constraintsOf(
  parts: readonly SchemaNode[],
  type: JsonType,
  takes: VendorMode['takes'],
): Derived {
  const kept: Derived = {};
  const sentences: string[] = [];
  for (const [keyword, wording] of Object.entries(WORDING[type] ?? {})) {
    for (const value of valuesOf(parts, keyword as keyof SchemaNode)) {
      // A format's name says more to a model than the long pattern that Zod writes for it.
      if (keyword === 'pattern' && kept.format && String(value).length > 60) continue;
      if (kept[keyword] === undefined && takes(keyword, value)) kept[keyword] = value;
      else sentences.push(wording.replace('$', () => String(value)));
    }
  }
  return described(kept, ...sentences);
}
