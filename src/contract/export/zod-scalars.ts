import type { $ZodChecks, $ZodStringFormatDef, $ZodType } from 'zod/v4/core';
import { escapePattern } from '../../schema/pattern.ts';
import { acceptsLess, type Side, type Sketch, widened } from './losses.ts';
import { ANY_STRING, type ExportedPattern, exportPattern, withUnitLengths } from './strings.ts';

type Check = $ZodChecks['_zod']['def'];
type FormatCheck = $ZodStringFormatDef & Record<string, unknown>;

/** A schema's checks in the order in which they run. A format such as `z.email()` is its own first. */
export function checksOf({ _zod: { def, traits } }: $ZodType): Check[] {
  const attached = (def.checks ?? []).map((check) => check._zod.def);
  const all = traits.has('$ZodCheck') ? [def, ...attached] : attached;
  return (all as Check[]).filter(({ check }) => !/^(describe|meta)$/.test(check));
}

function tighten(sketch: Sketch, keyword: string, bound: unknown): void {
  if (typeof bound !== 'number' || !Number.isFinite(bound)) return;
  const stricter = /min/i.test(keyword) ? Math.max : Math.min;
  sketch[keyword] = stricter(bound, (sketch[keyword] as number | undefined) ?? bound);
}

/** Applies a check on the length of a string or a list. False when the check is of another kind. */
export function applyLength(sketch: Sketch, check: Check, unit: 'Length' | 'Items'): boolean {
  if (!/^(min_length|max_length|length_equals)$/.test(check.check)) return false;
  const { minimum, maximum, length } = check as Partial<Record<string, unknown>> & Check;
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

export function exportNumber(schema: $ZodType, side: Side): Sketch {
  const checks = checksOf(schema);
  const sketch: Sketch = { type: 'number' };
  let [isRefined, isRounded] = [false, false];
  for (const check of checks) {
    if (check.check === 'greater_than') {
      tighten(sketch, check.inclusive ? 'minimum' : 'exclusiveMinimum', check.value);
    } else if (check.check === 'less_than') {
      tighten(sketch, check.inclusive ? 'maximum' : 'exclusiveMaximum', check.value);
    } else if (check.check === 'number_format') {
      if (check.format.includes('int')) sketch.type = 'integer';
      tighten(sketch, 'minimum', NUMBER_RANGES[check.format]?.[0]);
      tighten(sketch, 'maximum', NUMBER_RANGES[check.format]?.[1]);
    } else if (check.check === 'multiple_of' && Number.isFinite(check.value) && check.value) {
      conjoin(sketch, 'multipleOf', Math.abs(Number(check.value)));
      isRounded ||= !Number.isInteger(check.value);
    } else if (check.check !== 'overwrite') isRefined = true;
  }
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = sketch;
  if (Number(exclusiveMinimum) >= Number(minimum)) delete sketch.minimum;
  if (Number(exclusiveMaximum) <= Number(maximum)) delete sketch.maximum;

  const exported = isRefined ? acceptsLess(sketch, 'refinement') : sketch;
  const changedAt = checks.findIndex(({ check }) => check === 'overwrite');
  if (changedAt !== -1 && (side === 'output' || changedAt < checks.length - 1)) {
    return widened(exported, 'normalisation', { type: 'number' });
  }
  // Zod forgives rounding error, so that 0.1 + 0.2 is a multiple of 0.1.
  const unstepped = { ...sketch, multipleOf: undefined, allOf: undefined };
  return isRounded ? widened(exported, 'rounding', unstepped) : exported;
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
function standardFormat({ format, pattern, fn }: FormatCheck): string | undefined {
  // A format of the user's may have any name. Zod makes its own hostname in the same way.
  if (fn) return format === 'hostname' ? format : undefined;
  if (format === 'guid' || format === 'uuid') return 'uuid';
  if (format === 'date' || format === 'ipv4') return format;
  const isLax = ['2020-01-01T00:00Z', '2020-01-01T00:00'].some((time) => pattern?.test(time));
  return format === 'datetime' && !isLax ? 'date-time' : undefined;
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

function changedStrings(normalisers: Check[]): Sketch {
  const patterns = normalisers.map((check) => {
    const method = /^\(?(\w+)\)?\s*=>\s*\1\.(\w+)\(\)$/.exec(String(Reflect.get(check, 'tx')));
    return CHANGED_BY[method?.[2] ?? ''];
  });
  return patterns.includes(undefined)
    ? ANY_STRING
    : { type: 'string', pattern: patterns.join('|') };
}

function countsCodePoints({ _zod: { version } }: $ZodType): boolean {
  return version.minor * 100 + version.patch >= 504;
}

export function exportString(schema: $ZodType, side: Side): Sketch {
  const checks = checksOf(schema);
  const normalisers = checks.filter(({ check }) => check === 'overwrite');
  const isNormaliser = checks.map((check) => normalisers.includes(check));
  const [first, last] = [isNormaliser.indexOf(true), isNormaliser.lastIndexOf(true)];

  const sketch: Sketch = { type: 'string' };
  const losses = checks.map((check) => {
    if (check.check === 'overwrite' || applyLength(sketch, check, 'Length')) return undefined;
    return check.check === 'string_format'
      ? applyFormat(sketch, check as FormatCheck)
      : 'refinement';
  });
  let exported = losses.includes('refinement') ? acceptsLess(sketch, 'refinement') : sketch;
  if (!countsCodePoints(schema)) exported = withUnitLengths(exported);
  for (const loss of losses) {
    if (typeof loss === 'object') exported = widened(exported, loss.kind, loss.wider);
  }
  // A check says nothing of the input once it is normalised, nor of the output until it is.
  if (side === 'input' && first !== -1 && isNormaliser.lastIndexOf(false) > first) {
    return widened(exported, 'normalisation', changedStrings(normalisers));
  }
  const isCheckedEarly = side === 'output' && isNormaliser.slice(0, last + 1).includes(false);
  return isCheckedEarly ? widened(exported, 'normalisation', ANY_STRING) : exported;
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
