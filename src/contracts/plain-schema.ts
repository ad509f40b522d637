import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { forEachSubschema, isSchema } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { isStandardSchema } from './library.ts';

function refuseLibrarySchemas(root: JsonSchema): void {
  const places = new Map([[root, '']]);
  for (const [schema, pointer] of places) {
    if (!isObject(schema)) continue;
    const key = Object.keys(schema).find((each) => isStandardSchema(schema[each]));
    const at = isStandardSchema(schema) ? pointer : key && childPointer(pointer, key);
    if (at) {
      throw new InputError(
        `is a plain object with a library's schema at ${at}. Wrap the fields in z.object().`,
      );
    }
    forEachSubschema(schema, pointer, (inner, place) => places.set(inner, place));
  }
}

/** Refuses the values in a program that, read as JSON Schema, would check little or nothing. */
export function plainSchema(source: unknown): JsonSchema {
  if (source instanceof Promise) {
    throw new InputError('has a promise for a schema. Await it first.');
  }
  if (!isSchema(source) || !/(Object|Boolean)]$/.test(Object.prototype.toString.call(source))) {
    const fix = typeof source === 'string' ? ' Read a file with await loadSchema(file).' : '';
    throw new InputError(`needs a Zod schema, a Standard Schema or a JSON Schema.${fix}`);
  }
  if (isObject(source) && (isObject(source.versions) || isObject(source.request))) {
    throw new InputError('is the definition of a contract, not a schema. Give it to contract().');
  }
  refuseLibrarySchemas(source);
  return source;
}
