import { isObject } from '../../support/json.ts';
import { forEachSubschema } from '../../schema/keywords.ts';
import type { JsonSchema } from '../../schema/types.ts';
import type { WrittenSubschema } from './rule.ts';

/** Every subschema as it is written, outermost first. */
export function writtenSubschemas(root: JsonSchema): WrittenSubschema[] {
  const places: WrittenSubschema[] = [];
  function visit(schema: JsonSchema, pointer: string): void {
    places.push({ schema, pointer });
    if (isObject(schema)) forEachSubschema(schema, pointer, visit);
  }
  visit(root, '');
  return places;
}
