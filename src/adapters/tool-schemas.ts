import { isStandardSchema } from '../contracts/library.ts';
import { readDefinition } from '../contracts/read-definition.ts';
import type { Message } from '../contracts/types.ts';
import { InputError, within } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { mapSubschemas } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { unlessMalformed } from './checkpoint.ts';

function read(name: string, schema: unknown): Message {
  const { message } = readDefinition(name, schema, []);
  // A library's schema is exported on first use, which is too late to learn that it cannot be.
  message.accepted();
  return message;
}

/** What a JSON Schema that a tool declares describes. */
export function declaredMessage(name: string, schema: unknown): Message | undefined {
  return unlessMalformed(() => within(name, () => read(name, schema)));
}

/** The same for Zod or another library, if its schema can be exported. */
export function exportedMessage(name: string, schema: unknown): Message | undefined {
  try {
    return isStandardSchema(schema) ? read(name, schema) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Frameworks close every object that they show a model, though their parsers ignore other keys. */
export function reopened(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const mapped = mapSubschemas(schema, '', reopened);
  if (mapped.additionalProperties === false) delete mapped.additionalProperties;
  return mapped;
}
