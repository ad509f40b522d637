import { printable } from '../finding/format.ts';
import { isObject } from '../finding/json.ts';
import { misspellings } from '../lint/rules/misspellings.ts';
import { readSchemaFile } from '../pact/published-files.ts';
import { forEachSubschema } from '../schema/keywords.ts';
import type { JsonSchema, MessageSchema } from '../schema/types.ts';
import { note } from './output.ts';

const MAX_NOTES = 20;

/** Reads a schema that someone may have typed, and tells them of keywords that check nothing. */
export async function readTypedSchema(file: string): Promise<MessageSchema> {
  const read = await readSchemaFile(file);
  let notes = 0;
  function visit(schema: JsonSchema, pointer: string): void {
    if (!isObject(schema) || notes >= MAX_NOTES) return;
    for (const hit of misspellings(schema, pointer)) {
      notes++;
      note(printable(`Warning: ${file}: ${hit.join(' ')}`));
    }
    forEachSubschema(schema, pointer, visit);
  }
  visit(read.schema, '');
  return read;
}
