import { isObject } from '../support/json.ts';
import { writtenSubschemas } from '../checks/lint/subschemas.ts';
import { misspellings } from '../checks/lint/rules/misspellings.ts';
import { readSchemaFile } from '../contracts/pact/published-files.ts';
import type { MessageSchema } from '../schema/types.ts';
import { note } from './output.ts';
import { printable } from '../support/text.ts';

const MAX_NOTES = 20;

/** The export is loaded only for those who name a model. */
export async function readModelSchema(
  model: string,
  side: 'acceptedBy' | 'sentBy',
  python?: string,
): Promise<MessageSchema> {
  const { loadCoreSchema } = await import('../contracts/pydantic/python.ts');
  const core = await loadCoreSchema(model, python);
  return (await import('../contracts/pydantic/export-pydantic.ts'))[side](core);
}

/** Reads a schema that someone may have typed, and tells them of keywords that check nothing. */
export async function readTypedSchema(file: string): Promise<MessageSchema> {
  const read = await readSchemaFile(file);
  const hits = writtenSubschemas(read.schema).flatMap(({ schema, pointer }) =>
    isObject(schema) ? misspellings(schema, pointer) : [],
  );
  for (const hit of hits.slice(0, MAX_NOTES)) note(printable(`Warning: ${file}: ${hit.join(' ')}`));
  return read;
}
