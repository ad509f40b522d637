import { fileURLToPath } from 'node:url';
import { within } from '../support/input-error.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema } from '../schema/types.ts';
import { readWholeDocument } from './pact/document-kind.ts';

/** Reads a JSON Schema from a JSON or YAML file, for `contract()`. An error names the file. */
export async function loadSchema(file: string | URL): Promise<JsonSchema> {
  const path = typeof file === 'string' ? file : fileURLToPath(file);
  const schema = await readWholeDocument(path);
  return within(path, () => resolveSchema(schema).source);
}
