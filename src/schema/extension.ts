import { shiftKindsAt } from '../model/shift.ts';
import type { Json, JsonObject } from '../support/json.ts';
import { listAt, nameAt, objectAt, wrongShape } from '../support/shape.ts';
import { isSchema, refuseNonSchema } from './keywords.ts';
import type { JsonSchema, Loss, MessageSchema } from './types.ts';

export const NOTES_KEYWORD = 'x-agent-pact';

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
  const failOnShift = shiftKindsAt(holder.failOnShift, `${pointer}/failOnShift`);
  return schemaNotes({ losses, allow, failOnShift });
}

/** The losses and allowed look-alikes of a schema, without empty lists. */
export function schemaNotes({
  losses,
  allow,
  failOnShift,
}: Omit<MessageSchema, 'schema'>): Omit<MessageSchema, 'schema'> {
  return {
    ...(losses?.length ? { losses } : {}),
    ...(allow?.length ? { allow } : {}),
    ...(failOnShift?.length ? { failOnShift } : {}),
  };
}

/** Splits a schema document into the schema and what its `x-agent-pact` keyword holds. */
export function fromSchemaDocument(document: unknown): MessageSchema {
  if (!isSchema(document)) throw wrongShape('a schema', 'an object, true or false');
  if (typeof document === 'boolean') return { schema: document };
  refuseNonSchema(document);
  if (!(NOTES_KEYWORD in document)) return { schema: document };
  const { [NOTES_KEYWORD]: notes, ...schema } = document;
  const pointer = `/${NOTES_KEYWORD}`;
  return { schema, ...schemaNotesAt(objectAt(notes, pointer), pointer) };
}

export function toSchemaDocument({ schema, ...rest }: MessageSchema): JsonSchema {
  const notes = schemaNotes(rest);
  if (schema === false || Object.keys(notes).length === 0) return schema;
  return { ...(schema === true ? {} : schema), [NOTES_KEYWORD]: notes };
}
