import { isStandardSchema } from '../contracts/library.ts';
import { readDefinition } from '../contracts/read-definition.ts';
import type { Message } from '../contracts/types.ts';
import { InputError, within } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { mapSubschemas } from '../schema/keywords.ts';
import type { JsonSchema, SchemaObject } from '../schema/types.ts';
import { obtain } from '../support/lists.ts';
import { isMessage } from '../checks/guard/guard.ts';

function read(name: string, schema: unknown): Message {
  const { message } = readDefinition(name, schema, []);
  // A library's schema is exported on first use, which is too late to learn that it cannot be.
  message.accepted();
  return message;
}

/** Reads a tool's own schema. The tool worked without a guard, so a malformed one only warns. */
export function unlessMalformed<Value>(readIt: () => Value): Value | undefined {
  try {
    return readIt();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    process.emitWarning(
      `agent-pact: a tool with a malformed schema is not guarded. ${error.message}`,
    );
    return undefined;
  }
}

const declared = new WeakMap<object, [Message | undefined]>();

/** What a schema that a tool declares describes. Each is read once, and a message is taken as it is. */
export function declaredMessage(name: string, schema: unknown): Message | undefined {
  if (schema === undefined || isMessage(schema)) return schema;
  const readIt = (): Message | undefined =>
    unlessMalformed(() => within(name, () => read(name, schema)));
  return obtain(declared, Object(schema) as object, (): [Message | undefined] => [readIt()])[0];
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
export function reopened(schema: JsonSchema, change = (each: SchemaObject) => each): JsonSchema {
  if (!isObject(schema)) return schema;
  const mapped = mapSubschemas(schema, '', (inner) => reopened(inner, change));
  if (mapped.additionalProperties === false) delete mapped.additionalProperties;
  return change(mapped);
}
