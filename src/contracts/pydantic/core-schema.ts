import { isObject, type Json } from '../../support/json.ts';
import { withNotesOf } from '../../support/numerals.ts';

/** A Python function or class, as python/agent_pact.py names it. */
export interface PythonName {
  $name?: string;
  /** The arguments that `functools.partial` has bound. */
  keywords?: Record<string, unknown>;
  /** A model's `model_post_init`, or an enum's `_missing_`. */
  hook?: PythonName;
}

/** The keys and indices that lead to a value. */
export type AliasPath = (string | number)[];

/** Settings of a model, which hold for the schemas inside it. */
export type CoreConfig = Readonly<Record<string, unknown>>;

/** One node of what Pydantic validates by, under Pydantic's own names. */
export interface CoreSchema {
  [setting: string]: unknown;
  type: string;
  schema?: CoreSchema;
  ref?: string;
  /** On the root: the version of Pydantic. */
  release?: string;
  cls?: PythonName;
  config?: CoreConfig;
  function?: PythonName & { function?: PythonName };
  serialization?: CoreSchema;
  metadata?: { pydantic_js_updates?: Record<string, unknown> };
}

/** The function of a validator or of a serializer. */
export const functionOf = (core: CoreSchema): PythonName =>
  core.function?.function ?? core.function ?? {};

/** The last part of the name of one of Pydantic's own functions, and nothing for the user's. */
export function ownFunctionOf(core: CoreSchema): string | undefined {
  const { $name = '' } = functionOf(core);
  // This is how `use_enum_values` is done.
  if ($name === "operator.attrgetter('value')" && core.schema?.type === 'enum') return 'enum_value';
  if (!/^(?:pydantic|ipaddress)\./.test($name)) return undefined;
  return $name
    .replace(/\._validate$/, '')
    .split('.')
    .at(-1);
}

/** Whether an enum has code that finds a member for other values, as a `Flag` has. */
export const isOpenEnum = ({ cls }: CoreSchema): boolean =>
  cls?.hook?.$name !== 'enum.Enum._missing_';

/** A value of an enum, a decimal or a time as JSON has it. */
export const unwrapped = (value: unknown): unknown =>
  isObject(value) ? ('$member' in value ? value.$member : (value.$text ?? value)) : value;

export const allUnwrapped = (values: unknown): unknown[] =>
  withNotesOf(values as unknown[], (values as unknown[]).map(unwrapped));

/** Whether Python had no need to describe any part of it. */
export const isPlainJson = (value: unknown): value is Json =>
  value !== undefined && !JSON.stringify(value).includes('{"$');

/** An alias or a discriminator: a key, a path, or several paths of which the first found counts. */
export function pathsOf(alias: unknown): AliasPath[] {
  if (!Array.isArray(alias)) return [[alias as string]];
  return (Array.isArray(alias[0]) ? alias : [alias]) as AliasPath[];
}

/** The members of a union, each with its tag if it has one. */
export function choicesOf({ choices }: CoreSchema): [tag: unknown, choice: CoreSchema][] {
  if (Array.isArray(choices)) return choices.map((each) => [undefined, [each].flat()[0]]);
  const { $pairs: pairs } = choices as { $pairs?: [unknown, CoreSchema][] };
  return pairs ?? Object.entries(choices as Record<string, CoreSchema>);
}

/** The fields of a model, a typed dict, a dataclass or a named tuple. */
export function fieldsOf({ fields }: CoreSchema): [name: string, field: CoreSchema][] {
  return Array.isArray(fields)
    ? fields.map((field: CoreSchema) => [field.name as string, field])
    : Object.entries(fields as Record<string, CoreSchema>);
}

/** A key is always text, so Pydantic converts it even in strict mode. Dates and URLs stay strict. */
export const isStrict = (core: CoreSchema, config: CoreConfig): boolean =>
  (!config.isKey || /^date|url$/.test(core.type)) && !!(core.strict ?? config.strict);

export const hasDefault = (core: CoreSchema): boolean =>
  core.type === 'default' && ('default' in core || 'default_factory' in core);

export const extraOf = (core: CoreSchema, config: CoreConfig): unknown =>
  core.extra_behavior ?? config.extra_fields_behavior;

const SCALAR_OR_CONTAINER =
  /^(bool|int|float|decimal|str|bytes|date|datetime|time|timedelta|uuid|url|list|deque|tuple|set|frozenset|dict|ordered-dict|counter)$/;

const KNOWN_SETTINGS = new Set(
  `type ref release metadata serialization strict gt ge lt le multiple_of allow_inf_nan max_digits decimal_places
  pattern min_length max_length strip_whitespace to_lower to_upper regex_engine coerce_numbers_to_str now_op
  now_utc_offset tz_constraint microseconds_precision version allowed_schemes host_required default_host default_port
  default_path preserve_empty_path items_schema variadic_item_index keys_schema values_schema fail_fast`.split(
    /\s+/,
  ),
);

/** Each release of Pydantic may add a constraint, which must not be passed over in silence. */
export const hasUnknownSetting = (core: CoreSchema): boolean =>
  (core.type === 'timedelta' && 'multiple_of' in core) ||
  (SCALAR_OR_CONTAINER.test(core.type) &&
    Object.entries(core).some(
      ([key, value]) => value !== null && value !== false && !KNOWN_SETTINGS.has(key),
    ));
