import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { $ZodType } from 'zod/v4/core';
import type { ZodTypeAny } from 'zod/v3';
import { InputError } from '../support/input-error.ts';
import type { MessageSchema } from '../schema/types.ts';
import { exportStandard } from './export/export-standard.ts';
import { exportZod } from './export/export-zod.ts';
import type { SchemaSide } from './export/losses.ts';
import { holdsAsync } from './export/zod-changes.ts';
import { fromZod3 } from './export/zod3.ts';
import type { LibrarySchema } from './types.ts';
import { andThen, type Eventually } from '../support/eventually.ts';

/** The shape of Zod's `safeParse`, so that the commonest library's answer needs no copying. */
export type LibraryVerdict =
  | { success: true; data: unknown }
  | { success: false; error: { issues: readonly StandardSchemaV1.Issue[] } };

type Validate = (body: unknown) => Eventually<LibraryVerdict>;

/** What a contract needs of the library in which its schema is written. */
interface Library {
  export(side: SchemaSide): MessageSchema;
  validate: Validate;
}

interface ZodParser {
  safeParse: (body: unknown, context?: { jitless: boolean }) => LibraryVerdict;
  safeParseAsync: (body: unknown) => Promise<LibraryVerdict>;
}

/** Gives a faster equal of a Zod 4 schema, or the schema itself. */
export type Compiler = (schema: $ZodType & ZodParser) => ZodParser;

export const isZod3 = (value: object): value is ZodTypeAny =>
  !('_zod' in value) && '_def' in value && typeof Reflect.get(value, 'safeParse') === 'function';

/** Zod 3 counts as one, though before 3.24 it lacks the standard's member. */
export function isStandardSchema(value: unknown): value is LibrarySchema {
  if (Object(value) !== value) return false;
  const schema = value as StandardSchemaV1;
  // What z.toJSONSchema() gives has that member too, and is meant as the JSON Schema that it is.
  return (
    isZod3(schema) ||
    ('~standard' in schema && (schema['~standard']?.vendor !== 'zod' || '_zod' in schema))
  );
}

/** What Zod 4 and Zod 3 throw when a synchronous parse meets a promise. */
const ASYNC_ERROR = /during synchronous parse|^Synchronous parse encountered/;

/** Compiling costs about as much as this many parses save. */
const PARSES_BEFORE_COMPILING = 64;

/** Or Zod would generate code for each object at its first parse. */
const JITLESS = { jitless: true };

function zodValidator(schema: ZodParser, compile?: Compiler): Validate {
  const zod4 = '_zod' in schema ? (schema as $ZodType & ZodParser) : undefined;
  const parseAsync: Validate = (body) => schema.safeParseAsync(body);
  let parses = 0;
  let parse: Validate = (body) => {
    if (++parses === 1 && zod4 && holdsAsync(zod4)) return (parse = parseAsync)(body);
    if (parses === PARSES_BEFORE_COMPILING) {
      const fastest = (zod4 && compile?.(zod4)) ?? schema;
      parse = (later) => fastest.safeParse(later);
    }
    return schema.safeParse(body, JITLESS);
  };
  return (body) => {
    try {
      return parse(body);
    } catch (error) {
      // Any other function that returns a promise shows itself only when it runs.
      if (!(error instanceof Error && ASYNC_ERROR.test(error.message))) throw error;
      return (parse = parseAsync)(body);
    }
  };
}

const toVerdict = (result: StandardSchemaV1.Result<unknown>): LibraryVerdict =>
  result.issues
    ? { success: false, error: { issues: [...result.issues] } }
    : { success: true, data: result.value };

export function libraryOf(given: LibrarySchema, compile?: Compiler): Library {
  if (isZod3(given)) {
    return {
      export: (side) => exportZod(fromZod3(given), side),
      validate: zodValidator(given as never),
    };
  }
  const schema = given as StandardSchemaV1 & StandardJSONSchemaV1;
  const standard = schema['~standard'];
  const validate: Validate = (body) => andThen(standard.validate(body), toVerdict);
  if ('_zod' in given) {
    const zod = given as $ZodType & ZodParser;
    return {
      export: (side) => exportZod(zod, side),
      validate: 'safeParse' in given ? zodValidator(zod, compile) : validate,
    };
  }
  if (standard.jsonSchema) return { export: (side) => exportStandard(schema, side), validate };
  const fix =
    standard.vendor === 'valibot'
      ? 'Wrap it in toStandardJsonSchema() from @valibot/to-json-schema.'
      : `Give the JSON Schema that ${standard.vendor} makes of it instead.`;
  throw new InputError(`has a schema that cannot export JSON Schema. ${fix}`);
}
