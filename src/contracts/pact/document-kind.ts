import { readDocument } from '../../support/files/read-document.ts';
import { InputError, within } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { checkerOf } from '../../schema/checker.ts';
import { fromSchemaDocument } from '../../schema/extension.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { bundleSchema } from '../bundle-schema.ts';

type DocumentKind = 'a schema' | 'a pact' | 'an MCP tool list';

/** Keys of documents that hold a schema, such as a tool's definition, and are none themselves. */
const HOLDER_KEYS = [
  'interactions',
  'tools',
  'openapi',
  'inputSchema',
  'input_schema',
  'parameters',
];

export function kindOfDocument(document: unknown): DocumentKind {
  const result = isObject(document) && isObject(document.result) ? document.result : document;
  if (Array.isArray(isObject(result) ? result.tools : result)) return 'an MCP tool list';
  const isPact = isObject(document) && isObject(document.consumer) && isObject(document.provider);
  return isPact ? 'a pact' : 'a schema';
}

/** Reads a JSON or YAML file. A schema comes with all that it refers to in neighbouring files. */
export async function readWholeDocument(file: string): Promise<Json> {
  const document = await readDocument(file);
  if (kindOfDocument(document) !== 'a schema') return document;
  return within(file, () => bundleSchema(document, file));
}

/** Reads a schema document. One of another kind would pass for a schema that accepts anything. */
export function schemaIn(document: unknown): MessageSchema {
  if (isObject(document)) {
    const kind = kindOfDocument(document);
    if (kind !== 'a schema') throw new InputError(`is ${kind}, not a JSON Schema`);
    const isWrapped = isObject(document.schema) && !('type' in document);
    const key = isWrapped ? 'schema' : HOLDER_KEYS.find((each) => each in document);
    if (key) throw new InputError(`is not a JSON Schema: it has ${key}. Give the schema itself.`);
  }
  return fromSchemaDocument(document);
}

/** `schemaIn`, which also refuses a malformed schema. */
export function checkedSchemaIn(document: unknown): MessageSchema {
  const read = schemaIn(document);
  checkerOf(read);
  return read;
}
