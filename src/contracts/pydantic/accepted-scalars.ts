// The JSON that Pydantic takes for a scalar.

import type { Bound, ScalarRule } from '../../schema/pydantic-rule/definition.ts';
import { faultOf } from '../../schema/pydantic-rule/faults.ts';
import { hasBounds } from '../../schema/pydantic-rule/plain-cases.ts';
import { acceptsLess, hasOwnLoss, type Sketch, widened } from '../export/losses.ts';
import {
  allUnwrapped,
  type CoreSchema,
  isOpenEnum,
  isPlainJson,
  isStrict,
  unwrapped,
} from './core-schema.ts';
import {
  boundsOf,
  type ExportContext,
  type Exporters,
  enumOf,
  byPydanticRule,
  ruleOf,
  stringOf,
  tolerating,
  uuidPattern,
  withDigitsAsText,
} from './sketches.ts';

const unknownTo = (meant: Sketch): Sketch => widened(meant, 'unrepresentable');

function number(core: CoreSchema, { config }: ExportContext): Sketch {
  const type = core.type === 'int' ? 'integer' : 'number';
  const rule = ruleOf(core, config);
  const mayBeInfinite = core.type === 'decimal' && (core.allow_inf_nan ?? config.allow_inf_nan);
  if (!rule || mayBeInfinite) return unknownTo({ type });
  const stepped = { type, ...boundsOf(rule, true) };
  const hasDigits =
    core.type === 'decimal' &&
    ['max_digits', 'decimal_places', 'multiple_of'].some((key) => key in rule);
  // Pydantic forgives a float its rounding error.
  const isRounded = core.type === 'float' && 'multiple_of' in rule;
  // A strict int refuses 1.0, and any refuses 1e20.
  const spelling =
    core.type === 'int' &&
    byPydanticRule(type, { type: 'int', ...(rule.strict && { strict: true }) });
  const meant = { ...stepped, ...(hasDigits || isRounded ? byPydanticRule(type, rule) : spelling) };
  const converted = isStrict(core, config) ? [] : ['string', 'boolean'];
  const others =
    core.type === 'decimal' ? ['string'] : [...converted, ...(isRounded ? [type] : [])];
  return tolerating(meant, others.length > 0 && byPydanticRule(others, rule));
}

function string(core: CoreSchema, { config }: ExportContext): Sketch {
  const [sketch, rule] = stringOf(core, config);
  const isFree = Object.keys(rule).length === 1 && !hasOwnLoss(sketch);
  const isStripped = !isFree && (core.strip_whitespace ?? config.str_strip_whitespace);
  const takesNumbers = core.coerce_numbers_to_str ?? config.coerce_numbers_to_str;
  const numbers = isFree ? { type: 'number' } : acceptsLess({ type: 'number' }, 'coercion');
  const padded = byPydanticRule('string', rule);
  const all = tolerating(
    isStripped ? { ...sketch, ...padded } : sketch,
    !!isStripped && padded,
    !!takesNumbers && !isStrict(core, config) && numbers,
  );
  return isStripped && hasOwnLoss(sketch) ? acceptsLess(all, 'pattern') : all;
}

/** Tried in turn as the example, so some lie far in the future and in the past. */
const TIME_EXAMPLES: Record<string, string[]> = {
  date: ['2027-01-31', '2100-01-31', '1990-01-31'],
  datetime: ['2027', '2100', '1990'].flatMap((year) =>
    ['Z', ''].map((zone) => `${year}-01-31T09:30:00${zone}`),
  ),
  time: ['09:30:00', '09:30:00Z', '23:59:00', '00:01:00'],
  timedelta: ['PT1H', 'PT1S', 'P365D', '-PT1H'],
};

function exampleFor(rule: ScalarRule, { now_op: side }: CoreSchema): Sketch {
  const year = { past: '1990', future: '2100' }[side as string] ?? '';
  const atBounds =
    rule.type === 'timedelta' ? [`PT${rule.ge}S`, `PT${rule.le}S`] : [rule.ge, rule.le];
  const example = [...(TIME_EXAMPLES[rule.type] ?? []), ...(hasBounds(rule) ? atBounds : [])].find(
    (each) => typeof each === 'string' && each.startsWith(year) && !faultOf(rule, each),
  );
  return example === undefined ? {} : { examples: [example] };
}

function time(core: CoreSchema, { config }: ExportContext): Sketch {
  const rule = ruleOf(core, config);
  const isUsual =
    (config.val_temporal_unit ?? 'infer') === 'infer' && core.microseconds_precision !== 'error';
  if (!rule || !isUsual) return unknownTo({ type: 'string', examples: TIME_EXAMPLES[core.type] });
  const all = tolerating(
    { ...byPydanticRule('string', rule), ...exampleFor(rule, core) },
    !isStrict(core, config) && byPydanticRule('number', rule),
  );
  return core.now_op ? acceptsLess(all, 'clock') : all;
}

/** The values that Python takes for equal to one of these, where `True` is 1. */
export function equalTo(values: unknown[]): Sketch {
  if (!values.every(isPlainJson))
    return unknownTo({ enum: values.map(unwrapped).filter(isPlainJson) });
  const twins = [0, 1, false, true].filter(
    (twin) =>
      !values.includes(twin) &&
      values.includes(typeof twin === 'number' ? Boolean(twin) : Number(twin)),
  );
  return tolerating(enumOf(values), twins.length > 0 && { enum: twins });
}

function literal({ expected }: CoreSchema, { config }: ExportContext): Sketch {
  const values = expected as unknown[];
  const isReadAsBool = config.isKey && values.some((value) => typeof value === 'boolean');
  return isReadAsBool ? widened({ enum: values.map(String) }, 'record-key') : equalTo(values);
}

function enumeration(core: CoreSchema, { config }: ExportContext): Sketch {
  const values = allUnwrapped(core.members);
  const type = core.sub_type;
  const exact = equalTo(values);
  if (isOpenEnum(core)) return widened(exact, 'preprocess');
  if (values.some((value) => value && typeof value === 'object')) return unknownTo(exact);
  if ((type !== 'int' && type !== 'float') || isStrict(core, config)) return exact;
  return tolerating(
    enumOf(values),
    byPydanticRule(['string', 'boolean'], { type, members: withDigitsAsText(values) as Bound[] }),
  );
}

function uuid(core: CoreSchema): Sketch {
  const [dashed, bare] = ['-', ''].map((dash) => uuidPattern(core, '[0-9a-fA-F]', dash));
  const example = `123e4567-e89b-${Number(core.version ?? 4)}2d3-a456-426614174000`;
  return tolerating(
    { type: 'string', format: 'uuid', pattern: `^${dashed}$`, examples: [example] },
    { type: 'string', pattern: String.raw`^(?:${bare}|\{${dashed}\}|urn:uuid:${dashed})$` },
  );
}

function url(core: CoreSchema, { config }: ExportContext): Sketch {
  const rule = core.type === 'url' && ruleOf(core, config);
  const schemes = (core.allowed_schemes ?? ['https']) as string[];
  const scheme = schemes.includes('https') ? 'https' : schemes[0];
  const examples = [`${scheme}://example.com/path`, `${scheme}://a.co`];
  // A strict URL may not need mending, and a default may stand in for a missing host.
  const isUsual = !isStrict(core, config) && !(core.host_required && core.default_host);
  if (!rule || !isUsual) {
    return acceptsLess({ type: 'string', minLength: 1, examples }, 'format');
  }
  return { ...byPydanticRule('string', rule), examples };
}

function bytes(core: CoreSchema, { config }: ExportContext): Sketch {
  const rule = ruleOf(core, config);
  if (!rule || (config.val_json_bytes ?? 'utf8') !== 'utf8') {
    return acceptsLess({ type: 'string', examples: ['abcd'] }, 'format');
  }
  if (Object.keys(rule).length === 1) return { type: 'string' };
  return { ...byPydanticRule('string', rule), examples: ['x'.repeat(rule.min_length || 1)] };
}

export const ACCEPTED_SCALARS: Exporters = {
  bool: (core, { config }) =>
    tolerating(
      { type: 'boolean' },
      !isStrict(core, config) && byPydanticRule(['string', 'number'], { type: 'bool' }),
    ),
  int: number,
  float: number,
  decimal: number,
  str: string,
  bytes,
  date: time,
  datetime: time,
  time,
  timedelta: time,
  literal,
  enum: enumeration,
  uuid,
  url,
  'multi-host-url': url,
  json: () => acceptsLess({ type: 'string', examples: ['{}'] }, 'format'),
};
