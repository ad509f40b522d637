import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { $ZodType } from 'zod/v4/core';
import { InputError } from '../support/input-error.ts';
import type { MessageSchema } from '../schema/types.ts';
import { exportStandard } from './export/export-standard.ts';
import { exportZod } from './export/export-zod.ts';
import type { Side } from './export/losses.ts';
import { andThen, type Eventually } from '../support/eventually.ts';

/** The shape of Zod's `safeParse`, so that the commonest library's answer needs no copying. */
export type Verdict =
  | { success: true; data: unknown }
  | { success: false; error: { issues: readonly StandardSchemaV1.Issue[] } };

export type Validate = (body: unknown) => Eventually<Verdict>;

/** What a contract needs of the library in which its schema is written. */
interface Library {
  export(side: Side): MessageSchema;
  /** The library's own validator. A schema whose export is exact holds no function of its user's. */
  validator(isExact: boolean): Validate;
}

export interface Zod extends $ZodType {
  safeParse: (body: unknown, context?: { jitless: boolean }) => Verdict;
  safeParseAsync: (body: unknown) => Promise<Verdict>;
}

/** Gives a faster equal of a Zod schema's `safeParse`, or says why it has none. */
export type Compiler = (schema: Zod) => Validate | 'async' | 'unsupported';

export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  if (Object(value) !== value || !('~standard' in (value as object))) return false;
  // What z.toJSONSchema() gives has that key too, and is meant as the JSON Schema that it is.
  const schema = value as StandardSchemaV1;
  return schema['~standard']?.vendor !== 'zod' || '_zod' in schema || '_def' in schema;
}

/** Compiling costs about as much as this many parses save. */
const PARSES_BEFORE_COMPILING = 64;

/** Or Zod would generate code for each object at its first parse. */
const JITLESS = { jitless: true };

function zodValidator(schema: Zod, mayBeAsync: boolean, compile?: Compiler): Validate {
  const parseAsync: Validate = (body) => schema.safeParseAsync(body);
  let parse: Validate = (body) => schema.safeParse(body, JITLESS);
  // Compiling finds an async function without calling it, so a schema that may hold one cannot wait.
  let untilCompiling = mayBeAsync ? 1 : PARSES_BEFORE_COMPILING;
  function compiled(): Validate {
    const made = compile?.(schema) ?? 'unsupported';
    if (made === 'unsupported') return (body) => schema.safeParse(body);
    return made === 'async' ? parseAsync : made;
  }
  return (body) => {
    if (untilCompiling > 0 && --untilCompiling === 0) parse = compiled();
    try {
      return parse(body);
    } catch (error) {
      // A plain function that returns a promise shows itself only when it runs.
      if (!(error instanceof Error && /Async/.test(error.constructor.name))) throw error;
      return (parse = parseAsync)(body);
    }
  };
}

const toVerdict = (result: StandardSchemaV1.Result<unknown>): Verdict =>
  result.issues
    ? { success: false, error: { issues: [...result.issues] } }
    : { success: true, data: result.value };

function standardValidator({ '~standard': standard }: StandardSchemaV1): Validate {
  return (body) => andThen(standard.validate(body), toVerdict);
}

const HOW_TO_EXPORT: Record<string, string> = {
  zod: "It is from Zod 3: import z from 'zod/v4'.",
  valibot: 'Wrap it in toStandardJsonSchema() from @valibot/to-json-schema.',
};

export function libraryOf(schema: StandardSchemaV1, compile?: Compiler): Library {
  if ('_zod' in schema) {
    const zod = schema as Zod;
    return {
      export: (side) => exportZod(zod, side),
      validator: (isExact) =>
        'safeParse' in schema ? zodValidator(zod, !isExact, compile) : standardValidator(schema),
    };
  }
  if (!('jsonSchema' in schema['~standard'])) {
    const { vendor } = schema['~standard'];
    const fix = HOW_TO_EXPORT[vendor] ?? `Give the JSON Schema that ${vendor} makes of it instead.`;
    throw new InputError(`has a schema that cannot export JSON Schema. ${fix}`);
  }
  return {
    export: (side) => exportStandard(schema as StandardSchemaV1 & StandardJSONSchemaV1, side),
    validator: () => standardValidator(schema),
  };
}
