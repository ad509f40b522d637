import { isObject } from '../finding/json.ts';
import { valueAt } from '../finding/pointer.ts';
import type { JsonSchema, MessageSchema } from '../schema/types.ts';

/** The schema without the branches that only stand for what a coercion or a fallback lets through. */
export function meantSchema({ schema, losses = [] }: MessageSchema): JsonSchema {
  const widened = losses.filter(({ direction }) => direction === 'accepts-more');
  if (widened.length === 0) return schema;
  const copy = structuredClone(schema);
  for (const { path } of widened) {
    const place = valueAt(copy, path);
    if (isObject(place) && Array.isArray(place.anyOf)) place.anyOf.splice(1);
  }
  return copy;
}
