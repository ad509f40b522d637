import type { $ZodStringFormatDef, $ZodType } from 'zod/v4/core';
import { escapePattern } from '../../schema/pattern.ts';
import { acceptsLess, type SchemaSide, type Sketch, widened } from './losses.ts';
import { ANY_STRING, type ExportedPattern, exportPattern, withUnitLengths } from './strings.ts';
import {
  changeOf,
  type ZodCheck,
  checksOf,
  isChange,
  isCurrentZod,
  isEarlyZod4,
} from './zod-definition.ts';

type FormatCheck = $ZodStringFormatDef & Record<string, unknown>;

function tighten(sketch: Sketch, keyword: string, bound: unknown): void {
  if (typeof bound !== 'number' || !Number.isFinite(bound)) return;
  const stricter = /min/i.test(keyword) ? Math.max : Math.min;
  sketch[keyword] = stricter(bound, (sketch[keyword] as number | undefined) ?? bound);
}

/** Applies a check on the length of a string or a list. False when the check is of another kind. */
export function applyLength(sketch: Sketch, check: ZodCheck, unit: 'Length' | 'Items'): boolean {
  if (!/^(min_length|max_length|length_equals)$/.test(check.check)) return false;
  const { minimum, maximum, length } = check as Partial<Record<string, unknown>> & ZodCheck;
  tighten(sketch, `min${unit}`, minimum ?? length);
  tighten(sketch, `max${unit}`, maximum ?? length);
  return true;
}

/** Sets a keyword that Zod can hold several times over. */
function conjoin(sketch: Sketch, keyword: string, value: unknown): void {
  if (sketch[keyword] === undefined) sketch[keyword] = value;
  else sketch.allOf = [...((sketch.allOf as Sketch[] | undefined) ?? []), { [keyword]: value }];
}

const NUMBER_RANGES: Record<string, [number, number]> = {
  safeint: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
  float32: [-3.4028234663852886e38, 3.4028234663852886e38],
};

const isPlainNumberCheck = (check: ZodCheck): boolean =>
  check.check === 'number_format' ||
  (check.check.endsWith('_than') && Number.isFinite(Reflect.get(check, 'value'))) ||
  (check.check === 'multiple_of' && Number.isFinite(check.value) && check.value !== 0);

/** The checks on a number that JSON Schema has keywords for. */
export function plainNumber(checks: readonly ZodCheck[]): Sketch {
  const sketch: Sketch = { type: 'number' };
  for (const check of checks.filter(isPlainNumberCheck)) {
    if (check.check === 'greater_than') {
      tighten(sketch, check.inclusive ? 'minimum' : 'exclusiveMinimum', check.value);
    } else if (check.check === 'less_than') {
      tighten(sketch, check.inclusive ? 'maximum' : 'exclusiveMaximum', check.value);
    } else if (check.check === 'number_format') {
      if (check.format.includes('int')) sketch.type = 'integer';
      tighten(sketch, 'minimum', NUMBER_RANGES[check.format]?.[0]);
      tighten(sketch, 'maximum', NUMBER_RANGES[check.format]?.[1]);
    } else if (check.check === 'multiple_of') {
      conjoin(sketch, 'multipleOf', Math.abs(Number(check.value)));
    }
  }
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = sketch;
  if (Number(exclusiveMinimum) >= Number(minimum)) delete sketch.minimum;
  if (Number(exclusiveMaximum) <= Number(maximum)) delete sketch.maximum;
  return sketch;
}

/** Up to here, the rounding error that Zod forgives is less than 1. */
const MAX_UNROUNDED = 2 ** 48;

/** Zod forgives rounding error, so that 0.1 + 0.2 is a multiple of 0.1, and 2^53 - 1 one of 2. */
function isRounded(checks: readonly ZodCheck[], sketch: Sketch, side: SchemaSide): boolean {
  const steps = checks.flatMap((check) => (check.check === 'multiple_of' ? [check.value] : []));
  if (!steps.every(Number.isInteger)) return true;
  const { type, minimum, exclusiveMinimum, maximum, exclusiveMaximum } = sketch;
  const bounds = [minimum ?? exclusiveMinimum, maximum ?? exclusiveMaximum].map(Number);
  const isSmall = type === 'integer' && bounds.every((bound) => Math.abs(bound) < MAX_UNROUNDED);
  return steps.length > 0 && side === 'input' && !isSmall;
}

const isBoundless = (check: ZodCheck): boolean =>
  'value' in check &&
  check.value === { less_than: Infinity, greater_than: -Infinity }[check.check as string];

export function exportNumber(schema: $ZodType, side: SchemaSide): Sketch {
  const checks = checksOf(schema).filter((check) => !isBoundless(check));
  const sketch = plainNumber(checks);
  const exported = checks.every(isPlainNumberCheck) ? sketch : acceptsLess(sketch, 'refinement');
  const changedAt = checks.findIndex(({ check }) => check === 'overwrite');
  if (changedAt !== -1 && (side === 'output' || changedAt < checks.length - 1)) {
    return widened(exported, 'normalisation', { type: 'number' });
  }
  const unstepped = { ...sketch, multipleOf: undefined, allOf: undefined };
  // An earlier Zod takes 1e-17 for a multiple of 3, and hands it on.
  const judged = isCurrentZod(schema) || sketch.type === 'integer' ? side : 'input';
  return isRounded(checks, sketch, judged) ? widened(exported, 'rounding', unstepped) : exported;
}

/** Formats for which Zod runs its expression and nothing else. */
const EXPRESSION_FORMATS = new Set(
  `regex guid uuid email emoji nanoid cuid cuid2 ulid xid ksuid datetime date time duration ipv4
  mac cidrv4 e164 lowercase uppercase`.split(/\s+/),
);

/** Formats whose expression in Zod is absent, or is not what Zod runs. */
const PATTERNS: Record<string, string> = {
  base64: '^(?:[0-9a-zA-Z+/]{4})*(?:[0-9a-zA-Z+/]{2}==|[0-9a-zA-Z+/]{3}=)?$',
  base64url: '^(?:[A-Za-z0-9_-]{4})*(?:[A-Za-z0-9_-]{2,3})?$',
};

/** Formats that Zod leaves to the URL parser: the nearest standard one, and all that may pass. */
const PARSED_FORMATS: Record<string, [meant: Sketch, wider: string]> = {
  url: [{ format: 'uri' }, '^[\\s\\u0000-\\u0020]*[A-Za-z][A-Za-z0-9+.\\t\\n\\r-]*:'],
  ipv6: [{ format: 'ipv6' }, '^[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*$'],
  cidrv6: [{ pattern: '^[0-9A-Fa-f]*:[0-9A-Fa-f:]*/\\d{1,3}$' }, ':.*/'],
};

/** The standard format that holds every string of this Zod format, if there is one. */
function standardFormat({ format, pattern, fn, local }: FormatCheck): string | undefined {
  // A format of the user's may have any name. Zod makes its own hostname in the same way.
  if (fn) return format === 'hostname' ? format : undefined;
  if (format === 'guid' || format === 'uuid') return 'uuid';
  if (format === 'date' || format === 'ipv4') return format;
  const isOffsetLax = pattern?.source.includes(':?\\d{2}');
  const isLax = ['Z', ''].some((end) => pattern?.test(`2020-01-01T00:00${end}`)) || isOffsetLax;
  return format === 'datetime' && !isLax && !local ? 'date-time' : undefined;
}

/** Adds a format to `sketch`, and gives what that loses. */
function applyFormat(sketch: Sketch, check: FormatCheck): ExportedPattern['loss'] | 'refinement' {
  const { format, pattern, prefix, suffix, includes, position, fn } = check;
  const text = prefix ?? suffix ?? includes;
  if (typeof text === 'string') {
    const [start, end] = [prefix === undefined ? '' : '^', suffix === undefined ? '' : '$'];
    conjoin(sketch, 'pattern', start + escapePattern(text) + end);
    return position ? 'refinement' : undefined;
  }
  const parsed = PARSED_FORMATS[format];
  if (parsed && !fn) {
    for (const [keyword, value] of Object.entries(parsed[0])) conjoin(sketch, keyword, value);
    return { kind: 'format', wider: { type: 'string', pattern: parsed[1] } };
  }
  const standard = standardFormat(check);
  if (standard) sketch.format = standard;
  else if (!/^(regex|lowercase|uppercase)$/.test(format)) sketch['x-format'] = format;

  const known = fn ? undefined : PATTERNS[format];
  const exported = known ? { pattern: known } : pattern ? exportPattern(pattern) : {};
  if (exported.pattern !== undefined) conjoin(sketch, 'pattern', exported.pattern);
  const isExact = known ?? (pattern && (fn || EXPRESSION_FORMATS.has(format)));
  if (!isExact) return exported.loss ?? 'refinement';
  // A host name is all ASCII, so how its expression counts other characters does not matter.
  return format === 'hostname' ? undefined : exported.loss;
}

/** The strings that each of Zod's own normalisers can change. */
const CHANGED_BY: Record<string, string> = {
  trim: '^\\s|\\s$',
  toLowerCase: '[^\\u0000-\\u0040\\u005B-\\u007F]',
  toUpperCase: '[^\\u0000-\\u0060\\u007B-\\u007F]',
};

function changedStrings(normalisers: ZodCheck[]): Sketch {
  const patterns = normalisers.map((check) => CHANGED_BY[changeOf(check) ?? '']);
  return patterns.includes(undefined)
    ? ANY_STRING
    : { type: 'string', pattern: patterns.join('|') };
}

/** Adds a check on a string to `sketch`, and gives what that loses. */
function applyCheck(sketch: Sketch, check: ZodCheck): ReturnType<typeof applyFormat> {
  if (changeOf(check) || applyLength(sketch, check, 'Length')) return undefined;
  return check.check === 'string_format' ? applyFormat(sketch, check as FormatCheck) : 'refinement';
}

/** Whether JSON Schema says exactly what this check asks of a string. */
export function isPlainCheck(check: ZodCheck, owner: $ZodType): boolean {
  return !applyCheck({}, check) && (isCurrentZod(owner) || !check.check.includes('length'));
}

export function plainString(checks: readonly ZodCheck[]): Sketch {
  const sketch: Sketch = { type: 'string' };
  for (const check of checks) applyCheck(sketch, check);
  return sketch;
}

/** A format with no spaces, in ASCII letters of either case, outlasts trimming and a change of case. */
function isCaseless(check: ZodCheck): boolean {
  const { format, pattern, fn } = check as FormatCheck;
  if (fn || !pattern || !/^(email|guid|uuid)$/.test(format) || /\[\^|\\[sS]| /.test(pattern.source))
    return false;
  const plain = exportPattern(pattern).pattern;
  const folded = exportPattern({ source: pattern.source, flags: 'i' });
  return !folded.loss && folded.pattern === plain;
}

/** Whether a check judges another string than the one that `side` describes. */
export function checksAnotherString(checks: readonly ZodCheck[], side: SchemaSide): boolean {
  const ordered = side === 'input' ? checks : checks.toReversed();
  const keepsAscii = checks.every(
    (check) => check.check !== 'overwrite' || !!CHANGED_BY[changeOf(check) ?? ''],
  );
  const isAffected = (check: ZodCheck): boolean =>
    check.check !== 'overwrite' && !(side === 'output' && keepsAscii && isCaseless(check));
  const first = ordered.findIndex(isChange);
  return first !== -1 && ordered.slice(first + 1).some(isAffected);
}

export function exportString(schema: $ZodType, side: SchemaSide): Sketch {
  const checks = checksOf(schema);
  const sketch: Sketch = { type: 'string' };
  const losses = checks.map((check) => applyCheck(sketch, check));
  let exported = losses.includes('refinement') ? acceptsLess(sketch, 'refinement') : sketch;
  if (!isCurrentZod(schema)) exported = withUnitLengths(exported);
  // There, base64 may hold spaces.
  if (isEarlyZod4(schema) && sketch['x-format'] === 'base64')
    exported = widened(exported, 'format', ANY_STRING);
  for (const loss of losses) {
    if (typeof loss === 'object') exported = widened(exported, loss.kind, loss.wider);
  }
  // A check says nothing of the input once it is normalised, nor of the output until it is.
  if (!checksAnotherString(checks, side)) return exported;
  const normalisers = checks.filter(isChange);
  const wider = side === 'input' ? changedStrings(normalisers) : ANY_STRING;
  return widened(exported, 'normalisation', wider);
}

export function exportTemplate(expression: RegExp): Sketch {
  const { pattern, loss } = exportPattern(expression);
  const sketch = { type: 'string', pattern };
  return loss ? widened(sketch, loss.kind, loss.wider) : sketch;
}

export function exportValues(all: Iterable<unknown>): Sketch {
  const listed = [...all].filter((value) => value !== undefined);
  const values = listed.filter((value) => typeof value !== 'bigint');
  if (values.length < listed.length) return acceptsLess({}, 'unrepresentable');
  if (values.length === 0) return { not: {} };
  const types = new Set(values.map((value) => (value === null ? 'null' : typeof value)));
  const type = types.size === 1 ? [...types][0] : undefined;
  return values.length === 1 ? { type, const: values[0] } : { type, enum: values };
}
