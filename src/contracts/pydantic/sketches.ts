// What the two sides of an export share.

import { picked, WIDENED_KEYWORD } from '../../schema/zod-rule/definition.ts';
import {
  PYDANTIC_KEYWORD,
  type ScalarRule,
  SCALAR_SETTINGS,
} from '../../schema/pydantic-rule/definition.ts';
import { isSoundRule } from '../../schema/pydantic-rule/pydantic-rule.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import { accepts } from '../../schema/validate.ts';
import { isObject } from '../../support/json.ts';
import { acceptsLess, type Sketch } from '../export/losses.ts';
import { type CoreConfig, type CoreSchema, isStrict, unwrapped } from './core-schema.ts';
import { toJavaScriptPattern } from '../../schema/regex/foreign.ts';
import { isDigits, mapNumerals, parseNoting } from '../../support/numerals.ts';
import { withDigits } from '../../schema/digits.ts';

/** Exports a schema that stands inside the one at hand. */
export type Export = (core: CoreSchema | undefined, config?: CoreConfig) => Sketch;

export interface ExportContext {
  config: CoreConfig;
  inner: Export;
  /** 13 for Pydantic 2.13. */
  minorVersion: number;
}

/** How each type of core schema is exported. */
export type Exporters = Record<string, (core: CoreSchema, context: ExportContext) => Sketch>;

/** One exporter for each of the ways in which Pydantic runs a validator's function. */
export const forValidators = (exporter: Exporters[string]): Exporters =>
  Object.fromEntries(
    ['after', 'before', 'wrap', 'plain'].map((way) => [`function-${way}`, exporter]),
  );

export const NOTHING: Sketch = { not: {} };

/**
 * A union of `meant`, from which examples and variants are made, and the `others` that Pydantic
 * converts to it.
 */
export function tolerating(meant: Sketch, ...others: (Sketch | false | undefined)[]): Sketch {
  const tolerated = others.filter((each) => !!each);
  if (tolerated.length === 0) return meant;
  return { anyOf: [meant, ...tolerated], [WIDENED_KEYWORD]: 'coercion' };
}

export const enumOf = (values: unknown[]): Sketch => withDigits({ enum: values }) as Sketch;

export const anyOf = (choices: Sketch[]): Sketch =>
  choices.length > 1 ? { anyOf: choices } : (choices[0] ?? NOTHING);

/** A rule holds an integer beyond 2^53 as text. */
export const withDigitsAsText = (value: unknown): unknown =>
  mapNumerals(value, (text) => (isDigits(text) ? text : Number(text)));

/** The rule of a scalar, or nothing if one of its settings cannot be carried. */
export function ruleOf(core: CoreSchema, config: CoreConfig): ScalarRule | undefined {
  const { type } = core as ScalarRule;
  const settings = {
    ...(withDigitsAsText(core) as CoreSchema),
    strict: isStrict(core, config) || undefined,
    allow_inf_nan: (core.allow_inf_nan ?? config.allow_inf_nan) === false ? false : undefined,
  };
  const rule = { type, ...picked(settings, SCALAR_SETTINGS[type], unwrapped) };
  const isZone = /^(aware|naive|undefined)$/.test(String(core.tz_constraint));
  return isZone && isSoundRule(rule) ? rule : undefined;
}

export const byPydanticRule = (type: string | string[], rule: ScalarRule): Sketch => ({
  type,
  [PYDANTIC_KEYWORD]: rule,
});

/** The members of `source` that it has, under other names. */
export function renamed(source: object, names: Record<string, string>): Sketch {
  const present = Object.entries(picked(source, Object.keys(names), Number));
  return Object.fromEntries(present.map(([key, value]) => [names[key], value]));
}

const BOUND_NAMES = {
  gt: 'exclusiveMinimum',
  ge: 'minimum',
  lt: 'exclusiveMaximum',
  le: 'maximum',
};

/** The bounds of a number as keywords, and perhaps its step. */
export function boundsOf(rule: ScalarRule, hasStep = false): Sketch {
  const names = Object.entries({ ...BOUND_NAMES, ...(hasStep && { multiple_of: 'multipleOf' }) });
  const members = names.flatMap(([key, name]) => {
    const bound = String(Reflect.get(rule, key) ?? '');
    return bound ? `"${name}":${/^-?\d+$/.test(bound) ? BigInt(bound) : Number(bound)}` : [];
  });
  return withDigits(parseNoting(`{${members.join()}}`) as Sketch) as Sketch;
}

export const sizeOf = (core: object, what: 'Length' | 'Items' | 'Properties'): Sketch =>
  renamed(core, { min_length: `min${what}`, max_length: `max${what}` });

const PYTHON_FLAGS = { i: 2, m: 8, s: 16, x: 64, a: 256 };

function patternOf(
  { pattern, regex_engine: engine }: CoreSchema,
  config: CoreConfig,
): string | undefined {
  if (!isObject(pattern)) {
    const isPython = (engine ?? config.regex_engine) === 'python-re';
    return toJavaScriptPattern(String(pattern), isPython ? 'python' : 'rust');
  }
  const flags = Object.entries(PYTHON_FLAGS).filter(([, bit]) => Number(pattern.flags) & bit);
  return toJavaScriptPattern(
    String(pattern.$pattern),
    'python',
    flags.map(([flag]) => flag).join(''),
  );
}

/** A string's constraints, as a rule and as the keywords that say the same of an unstripped one. */
export function stringOf(core: CoreSchema, config: CoreConfig): [Sketch, ScalarRule] {
  const pattern = core.pattern === undefined ? undefined : patternOf(core, config);
  const settings = {
    min_length: core.min_length ?? config.str_min_length,
    max_length: core.max_length ?? config.str_max_length,
    pattern,
  };
  const rule = { type: 'str', ...picked(settings, SCALAR_SETTINGS.str) } as const;
  const sketch = { type: 'string', ...sizeOf(rule, 'Length'), ...(pattern && { pattern }) };
  const isLost = core.pattern !== undefined && pattern === undefined;
  return [isLost ? acceptsLess(sketch, 'pattern') : sketch, rule];
}

/** `hex` is the class of a digit, and `dash` what parts the groups. */
export function uuidPattern({ version }: CoreSchema, hex: string, dash = '-'): string {
  const variant = hex.includes('A') ? '[89abAB]' : '[89ab]';
  const middle = version
    ? [`${Number(version)}${hex}{3}`, `${variant}${hex}{3}`]
    : [`${hex}{4}`, `${hex}{4}`];
  return [`${hex}{8}`, `${hex}{4}`, ...middle, `${hex}{12}`].join(dash);
}

/** A list, a set or a tuple, whatever its length. */
export function itemsOf(core: CoreSchema, inner: Export): Sketch {
  const { items_schema: items, variadic_item_index: rest } = core;
  if (!Array.isArray(items)) return { type: 'array', items: inner(items as CoreSchema) };
  const fixed = items.slice(0, rest as number | undefined).map((item: CoreSchema) => inner(item));
  const start = { type: 'array', ...(fixed.length > 0 && { prefixItems: fixed }) };
  const minItems = Math.max(fixed.length, Number(core.min_length ?? 0));
  if (rest === undefined) return { ...start, minItems, maxItems: fixed.length };
  if (rest !== items.length - 1) return acceptsLess({ ...start, minItems }, 'unrepresentable');
  return { ...start, items: inner(items.at(-1)), ...sizeOf(core, 'Items'), minItems };
}

/** Whether a sketch takes a value. Unknown for one that refers to others. */
export function takes(sketch: Sketch, value: unknown): boolean | undefined {
  if (value === null && JSON.stringify(sketch.anyOf ?? []).endsWith('{"type":"null"}]'))
    return true;
  return JSON.stringify(sketch).includes('"$ref"')
    ? undefined
    : accepts(resolveSchema(sketch), value);
}
