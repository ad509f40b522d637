import { InputError } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { valueAt } from '../../support/pointer.ts';
import { demandsOf, isChosen } from '../../contracts/pact/schema-walk.ts';
import { exampleOf } from '../../schema/prove/example.ts';
import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { memoized } from '../../schema/nodes.ts';
import type { JsonSchema, MessageSchema, SchemaNode, SchemaObject } from '../../schema/types.ts';
import { withoutTolerated } from '../../schema/zod-rule/zod-rule.ts';

/** The schema without the branches that only stand for what a coercion or a fallback lets through. */
export function meantSchema({ schema, losses = [] }: MessageSchema): JsonSchema {
  const widened = losses.filter(({ direction }) => direction === 'accepts-more');
  if (widened.length === 0) return withoutTolerated(schema);
  const copy = structuredClone(schema);
  for (const { path } of widened) {
    const place = valueAt(copy, path);
    if (isObject(place) && Array.isArray(place.anyOf)) place.anyOf.splice(1);
  }
  return withoutTolerated(copy);
}

/** The parts without the unions whose branch is among them. A search then skips the other branches. */
function withoutChosenUnions(demands: MergedSchema): SchemaNode[] {
  return demands.parts.map((part) => {
    const { allOf, anyOf, oneOf, isReferenced: _, ...own } = part;
    if (!(allOf ?? anyOf ?? oneOf)) return part;
    return {
      ...own,
      ...(anyOf && !isChosen(demands, anyOf) && { anyOf }),
      ...(oneOf && !isChosen(demands, oneOf) && { oneOf }),
    };
  });
}

/** A small value that meets `demands` and any further `bounds`, if one is found. */
export function valueFor(demands: MergedSchema, bounds?: SchemaObject): Json | undefined {
  const value = demands.hasChoices
    ? exampleOf(withoutChosenUnions(demands), { bounds })
    : undefined;
  // A value of one branch of a oneOf may meet another too.
  return value !== undefined && demands.accepts(value)
    ? value
    : exampleOf(demands.parts, { bounds });
}

export const madeUp = memoized((demands: MergedSchema): Json | undefined => valueFor(demands));

/** An example for someone who gave none. */
export function madeUpExample(schema: JsonSchema): Json {
  const { parts } = demandsOf(schema);
  const full = exampleOf(parts, { full: true });
  const example = full === undefined ? exampleOf(parts) : full;
  if (example !== undefined) return example;
  throw new InputError('No example could be made from the schema. Give one.');
}
