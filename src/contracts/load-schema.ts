import { fileURLToPath } from 'node:url';
import { readDocument } from '../support/files/read-document.ts';
import { within } from '../support/input-error.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema } from '../schema/types.ts';
import { bundleSchema } from './bundle-schema.ts';

/** Reads a JSON Schema from a JSON or YAML file and those it refers to, for `contract()`. */
export async function loadSchema(file: string | URL): Promise<JsonSchema> {
  const path = typeof file === 'string' ? file : fileURLToPath(file);
  const schema = await readDocument(path);
  return within(path, () => resolveSchema(bundleSchema(schema, path)).source);
}
