import { isObject, type Json } from '../../support/json.ts';

/** Holds what Zod does without its user's code, where JSON Schema has no words for it. */
export const ZOD_KEYWORD = 'x-agent-pact-zod';

/** Marks an `anyOf` whose first branch is what the author meant. The others are only tolerated. */
export const WIDENED_KEYWORD = 'x-agent-pact-widened';

/** A value that JSON may not be able to write. `{}` is `undefined`. */
export type Constant =
  | string
  | number
  | boolean
  | null
  | { json?: Json; bigint?: string; date?: number; number?: string };

export interface RegexDefinition {
  source: string;
  flags: string;
}

/** A check, or a change of the value, under the names that Zod's own definition has. */
export interface CheckDefinition {
  check: string;
  /** With `overwrite`: `trim`, `toLowerCase`, `toUpperCase`, `slugify`, or a form such as `NFC`. */
  change?: string;
  format?: string;
  value?: Constant;
  pattern?: RegexDefinition;
  hostname?: RegexDefinition;
  protocol?: RegexDefinition;
  schema?: Definition;
  [setting: string]: unknown;
}

/** A Zod schema as data, under the names that Zod's own definition has. */
export interface Definition {
  type: string;
  coerce?: boolean;
  checks?: CheckDefinition[];
  /** What a `default`, `prefault` or `catch` gives. */
  value?: Constant;
  values?: Constant[];
  shape?: Record<string, Definition>;
  [setting: string]: unknown;
}

/** The members of a definition that hold one schema, and a list of them. */
export const INNER = 'innerType element rest catchall keyType valueType left right in out'.split(
  ' ',
);
export const INNER_LISTS = ['options', 'items'];

/** The members of a schema's definition, and of a check's, that are plain JSON. */
export const SETTINGS = 'coerce mode partial inclusive discriminator unionFallback zod3'.split(' ');
export const CHECK_SETTINGS = `format inclusive minimum maximum length prefix suffix includes
  position alg normalize property abort zod3`.split(/\s+/);

/** The members of a check's definition that are regular expressions. */
export const EXPRESSIONS = ['pattern', 'hostname', 'protocol'] as const;

/** The name of Zod's class for each type of schema. */
export const SCHEMA_CLASSES = new Map(
  `String Number Boolean BigInt Date Null Undefined Void Unknown Never Literal Object Record Array
  Tuple Union Intersection Optional ExactOptional NonOptional Nullable Default Prefault Catch Lazy
  Pipe Success Codec`
    .split(/\s+/)
    .map((name) => [name === 'Codec' ? 'stringbool' : name.toLowerCase(), `$Zod${name}`]),
);

export const CHECK_CLASSES = new Map([
  ['less_than', '$ZodCheckLessThan'],
  ['greater_than', '$ZodCheckGreaterThan'],
  ['multiple_of', '$ZodCheckMultipleOf'],
  ['number_format', '$ZodCheckNumberFormat'],
  ['bigint_format', '$ZodCheckBigIntFormat'],
  ['min_length', '$ZodCheckMinLength'],
  ['max_length', '$ZodCheckMaxLength'],
  ['length_equals', '$ZodCheckLengthEquals'],
  ['property', '$ZodCheckProperty'],
  ['overwrite', '$ZodCheckOverwrite'],
  ['string_format', '$ZodCheckStringFormat'],
]);

/** The formats that code defines. Any other is its `pattern`. */
export const FORMAT_CLASSES = new Map([
  ['url', '$ZodURL'],
  ['ipv6', '$ZodIPv6'],
  ['cidrv6', '$ZodCIDRv6'],
  ['base64', '$ZodBase64'],
  ['base64url', '$ZodBase64URL'],
  ['jwt', '$ZodJWT'],
  ['credit_card', '$ZodCreditCard'],
  ['iban', '$ZodIBAN'],
  ['includes', '$ZodCheckIncludes'],
  ['starts_with', '$ZodCheckStartsWith'],
  ['ends_with', '$ZodCheckEndsWith'],
]);

export const NORMAL_FORMS = ['NFC', 'NFD', 'NFKC', 'NFKD'];
const CHANGES = ['trim', 'toLowerCase', 'toUpperCase', 'slugify', ...NORMAL_FORMS];

function isExpression(value: unknown): boolean {
  if (!isObject(value) || typeof value.source !== 'string') return false;
  try {
    return !!RegExp(value.source, String(value.flags));
  } catch {
    return false;
  }
}

const isAbsentOr = (value: unknown, is: (value: unknown) => boolean): boolean =>
  value === undefined || is(value);
const isListOf = (value: unknown, is: (value: unknown) => boolean): boolean =>
  isAbsentOr(value, (list) => Array.isArray(list) && list.every(is));

function isCheck(value: unknown): boolean {
  if (!isObject(value) || !CHECK_CLASSES.has(value.check as string)) return false;
  const { check, change, format, pattern, schema } = value;
  return (
    (check !== 'overwrite' || CHANGES.includes(change as string)) &&
    (check !== 'string_format' || !!pattern || FORMAT_CLASSES.has(format as string)) &&
    EXPRESSIONS.every((key) => isAbsentOr(value[key], isExpression)) &&
    isAbsentOr(schema, isDefinition)
  );
}

/** Whether it names only what this version knows. One that was skipped would let messages pass. */
export function isDefinition(value: unknown): value is Definition {
  return (
    isObject(value) &&
    SCHEMA_CLASSES.has(value.type as string) &&
    isListOf(value.checks, isCheck) &&
    INNER.every((key) => isAbsentOr(value[key], isDefinition)) &&
    INNER_LISTS.every((key) => isListOf(value[key], isDefinition)) &&
    isAbsentOr(value.shape, (shape) => isObject(shape) && Object.values(shape).every(isDefinition))
  );
}

/** The members of `source` under `keys` that it has, each as `convert` gives it. */
export function picked(
  source: object,
  keys: readonly string[],
  convert: (member: never) => unknown = (member) => member,
): Record<string, unknown> {
  const members = source as Record<string, never>;
  const present = keys.filter((key) => (members[key] ?? undefined) !== undefined);
  return Object.fromEntries(present.map((key) => [key, convert(members[key] as never)]));
}
