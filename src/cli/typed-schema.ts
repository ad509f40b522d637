import { printable } from '../finding/format.ts';
import { isObject } from '../finding/json.ts';
import { placesOf } from '../lint/places.ts';
import { misspellings } from '../lint/rules/misspellings.ts';
import { readSchemaFile } from '../pact/published-files.ts';
import type { MessageSchema } from '../schema/types.ts';
import { note } from './output.ts';

const MAX_NOTES = 20;

/** Reads a schema that someone may have typed, and tells them of keywords that check nothing. */
export async function readTypedSchema(file: string): Promise<MessageSchema> {
  const read = await readSchemaFile(file);
  const hits = placesOf(read.schema).flatMap(({ schema, pointer }) =>
    isObject(schema) ? misspellings(schema, pointer) : [],
  );
  for (const hit of hits.slice(0, MAX_NOTES)) note(printable(`Warning: ${file}: ${hit.join(' ')}`));
  return read;
}
