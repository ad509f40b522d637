import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { $ZodLazy, $ZodType, $ZodTypes } from 'zod/v4/core';
import { canonicalJson } from '../../support/canonical.ts';
import { isThenable } from '../../support/eventually.ts';

/** Zod's own verdict, or undefined where it is asynchronous or throws. */
function attempt(schema: $ZodType, value: unknown): StandardSchemaV1.Result<unknown> | undefined {
  const result = schema['~standard'].validate(value);
  if (!isThenable(result)) return result;
  result.then(undefined, () => {});
  return undefined;
}

const ALWAYS_PRESENT =
  /^(string|number|boolean|null|object|array|tuple|record|enum|literal|template_literal)$/;

/** Whether a schema plainly refuses `undefined`. */
function isAlwaysPresent(schema: $ZodType): boolean {
  const { def, values } = (schema as $ZodTypes)._zod;
  if (def.type === 'nullable' || def.type === 'readonly') return isAlwaysPresent(def.innerType);
  if (def.type === 'union') return def.options.every(isAlwaysPresent);
  return (
    ALWAYS_PRESENT.test(def.type) && !values?.has(undefined) && !('coerce' in def && def.coerce)
  );
}

/**
 * Whether a field may be absent from its object, record or tuple, or undefined when that is not known.
 * Zod's rule has changed between its versions and involves users' functions, so Zod is asked.
 */
export function mayBeAbsent(field: $ZodType, parent: $ZodType): boolean | undefined {
  const { def } = (field as $ZodTypes)._zod;
  if (isAlwaysPresent(field)) return false;
  if (/^(optional|default)$/.test(def.type) && !def.checks?.length) return true;
  const { constr, version, def: parentDef } = parent._zod;
  const result =
    parentDef.type === 'object' && version.major === 4
      ? attempt(new constr({ type: 'object', shape: { field } } as never), {})
      : attempt(field, undefined);
  return result && !result.issues;
}

function isFilled(schema: $ZodType): boolean {
  const result = schema._zod.optin === 'defaulted' && attempt(schema, undefined);
  return !!result && !result.issues && result.value !== undefined;
}

/** Whether parsing can give `undefined`, which JSON leaves out, or undefined when that is not known. */
export function mayGiveUndefined(schema: $ZodType): boolean | undefined {
  const { def, optout, values } = (schema as $ZodTypes)._zod;
  // A default fills in for what is absent even under `.optional()`, as `.partial()` writes it.
  if (def.type === 'optional' && isFilled(schema)) return mayGiveUndefined(def.innerType);
  if (def.type === 'default') return def.defaultValue === undefined;
  const isWrapper = /^(lazy|nullable|readonly|union)$/.test(def.type);
  if (!isWrapper && (optout === 'optional' || values?.has(undefined))) return true;
  switch (def.type) {
    case 'void':
      return true;
    case 'transform':
      return undefined;
    case 'lazy':
      return mayGiveUndefined((schema as $ZodLazy)._zod.innerType);
    case 'pipe':
      return mayGiveUndefined(def.out);
    case 'nullable':
    case 'readonly':
    case 'prefault':
    case 'catch':
      return mayGiveUndefined(def.innerType);
    case 'union': {
      const answers = def.options.map(mayGiveUndefined);
      return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
    }
    default:
      return false;
  }
}

/** Whether a field may be missing from what its parent gives, or undefined when that is not known. */
export function mayBeLeftOut(field: $ZodType, parent: $ZodType): boolean | undefined {
  const mayBeUndefined = mayGiveUndefined(field);
  if (mayBeUndefined !== false || mayBeAbsent(field, parent) === false) return mayBeUndefined;
  const result = attempt(field, undefined);
  return result && !result.issues && result.value === undefined;
}

/** A value that stands in for a missing or faulty one: Zod hands it on without checking it. */
interface StandIn {
  /** Absent when it differs from run to run, as a time or a random id does. */
  constant?: { value: unknown };
  /** Whether the schema that it stands in for could have given it. */
  conforms: boolean;
  varies: boolean;
}

const LOOKS_LIKE_A_CLOCK = /\d{4}-\d\d-\d\d|\d{9}/;

export function probeStandIn(read: () => unknown, inner: $ZodType): StandIn {
  try {
    const value = read();
    const text = canonicalJson(value);
    const result = attempt(inner, value);
    const conforms = !!result && !result.issues && canonicalJson(result.value) === text;
    const varies = text !== canonicalJson(read()) || LOOKS_LIKE_A_CLOCK.test(text);
    const isJson = value !== undefined && typeof value !== 'bigint';
    return {
      conforms,
      varies,
      ...(!varies && isJson && { constant: { value: JSON.parse(text) } }),
    };
  } catch {
    // It is computed from the faulty value.
    return { conforms: false, varies: true };
  }
}
