import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { InputError } from '../finding/input-error.ts';
import type { MessageSchema } from '../schema/types.ts';
import type { Eventually } from './types.ts';
import { exportZod } from './zod/export-zod.ts';

export type Side = 'input' | 'output';

/** What a contract needs of the library in which its schema is written. */
export interface Library {
  export(side: Side): MessageSchema;
  /** Absent for a plain JSON Schema, which its export validates exactly. */
  validate?: (body: unknown) => Eventually<StandardSchemaV1.Result<unknown>>;
}

export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return Object(value) === value && '~standard' in (value as object);
}

export function libraryOf(schema: unknown): Library {
  if (!isStandardSchema(schema)) return { export: () => ({ schema }) as MessageSchema };
  const { validate, jsonSchema } = (schema as StandardSchemaV1 & StandardJSONSchemaV1)['~standard'];
  if ('_zod' in schema) return { validate, export: (side) => exportZod(schema as never, side) };
  if (!jsonSchema) throw new InputError('has a schema that cannot export JSON Schema.');
  return {
    validate,
    export: (side) => ({ schema: jsonSchema[side]({ target: 'draft-2020-12' }) }),
  };
}
