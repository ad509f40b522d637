import { InputError } from '../finding/input-error.ts';
import { isObject, type Json, type JsonObject } from '../finding/json.ts';
import type { Loss, MessageSchema } from '../schema/types.ts';

// Readers of one member of a document. Other tools write null for what is absent.

export const wrongShape = (pointer: string, wanted: string): InputError =>
  new InputError(`${pointer} must be ${wanted}`);

export function objectAt(value: unknown, pointer: string): JsonObject {
  if (value === undefined || value === null) return {};
  if (isObject(value)) return value as JsonObject;
  throw wrongShape(pointer, 'an object');
}

export function listAt(value: unknown, pointer: string): Json[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value as Json[];
  throw wrongShape(pointer, 'a list');
}

export function nameAt(value: unknown, pointer: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw wrongShape(pointer, 'a string that is not empty');
}

function lossAt(value: Json, pointer: string): Loss {
  const { path, kind, direction } = objectAt(value, pointer);
  if (typeof path !== 'string') throw wrongShape(`${pointer}/path`, 'a JSON Pointer');
  if (direction !== 'accepts-more' && direction !== 'accepts-less') {
    throw wrongShape(`${pointer}/direction`, 'accepts-more or accepts-less');
  }
  return { path, kind: nameAt(kind, `${pointer}/kind`), direction };
}

/** The export losses and allowed look-alikes that `holder` keeps for a schema. */
export function schemaNotesAt(holder: JsonObject, pointer: string): Omit<MessageSchema, 'schema'> {
  const losses = listAt(holder.losses, `${pointer}/losses`).map((loss, index) =>
    lossAt(loss, `${pointer}/losses/${index}`),
  );
  const allow = listAt(holder.allow, `${pointer}/allow`).map((key, index) =>
    nameAt(key, `${pointer}/allow/${index}`),
  );
  return schemaNotes({ losses, allow });
}

/** The losses and allowed look-alikes of a schema, without empty lists. */
export function schemaNotes({
  losses,
  allow,
}: Omit<MessageSchema, 'schema'>): Omit<MessageSchema, 'schema'> {
  return { ...(losses?.length ? { losses } : {}), ...(allow?.length ? { allow } : {}) };
}
