import type * as Zod3 from 'zod/v3';

/** Stands for a rule that cannot be carried. The export marks its place as a loss. */
export const USER_CHECK = { check: 'custom' };

const DAY = String.raw`(?:(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|02-(?:0[1-9]|1\d|2[0-8])))`;
const BYTE = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;

/** What each format takes in Zod 3.23 and later, which keep their own expressions private. */
const FORMATS: Record<string, RegExp> = {
  email: /^(?:[\w'+-]+\.)*[\w'+-]*[\w+-]@(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$/,
  uuid: /^[0-9a-fA-F]{8}-(?:[0-9a-fA-F]{4}-){3}[0-9a-fA-F]{12}$/,
  cuid: /^[cC][^\s-]{8,}$/,
  cuid2: /^[0-9a-z]+$/,
  nanoid: /^[\w-]{21}$/,
  emoji: /^[\p{Extended_Pictographic}\p{Emoji_Component}]+$/u,
  date: new RegExp(`^${DAY}$`),
  ipv4: new RegExp(`^(?:${BYTE}\\.){3}${BYTE}$`),
};

function patternOf(format: string, check: object, source: Zod3.ZodString): RegExp | undefined {
  // Before 3.23, which brought nanoid(), the formats were others.
  if (!('nanoid' in source)) return undefined;
  // Some differ between later versions, so the schema's own Zod is asked.
  const plain = new (source.constructor as typeof Zod3.ZodString)({ ...source._def, checks: [] });
  if (format === 'ulid') {
    const flags = plain.ulid().safeParse('a'.repeat(26)).success ? 'i' : '';
    return new RegExp('^[0-9A-HJKMNP-TV-Z]{26}$', flags);
  }
  if (format !== 'time' && format !== 'datetime') return FORMATS[format];
  const { precision, local, offset } = check as Record<string, number | null>;
  const fraction = precision ? `\\.\\d{${precision}}` : precision === 0 ? '' : '(?:\\.\\d+)?';
  const repeat = plain.time().safeParse('00:00').success ? (precision ? '+' : '?') : '';
  const time = `(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d${fraction})${repeat}`;
  const zone = `(?:Z${local ? '?' : ''}${offset ? '|[+-]\\d{2}:?\\d{2}' : ''})`;
  return new RegExp(format === 'time' ? `^${time}$` : `^${DAY}T${time}${zone}$`);
}

function stringCheck(given: Zod3.ZodStringCheck, source: Zod3.ZodString): object {
  const { kind, value, regex, position, version } = given as Record<string, unknown>;
  const check = 'string_format';
  const known: Record<string, object> = {
    min: { check: 'min_length', minimum: value },
    max: { check: 'max_length', maximum: value },
    length: { check: 'length_equals', length: value },
    regex: { check, format: 'regex', pattern: regex },
    includes: { check, format: 'includes', includes: value, position },
    startsWith: { check, format: 'starts_with', prefix: value },
    endsWith: { check, format: 'ends_with', suffix: value },
    url: { check, format: 'url', zod3: true },
    base64: {
      check,
      format: 'base64',
      pattern: /^(?:[0-9a-zA-Z+/]{4})*(?:[0-9a-zA-Z+/]{2}==|[0-9a-zA-Z+/]{3}=)?$/,
    },
  };
  if (/^(trim|to\w+Case)$/.test(given.kind)) return { check: 'overwrite', change: kind };
  const format = kind === 'ip' ? `ip${String(version)}` : given.kind;
  const pattern = patternOf(format, given, source);
  return known[format] ?? (pattern ? { check, format, pattern } : USER_CHECK);
}

function boundCheck(given: Zod3.ZodNumberCheck, type: string): object {
  if (given.kind === 'int') return { check: 'number_format', format: 'int', zod3: true };
  if (given.kind === 'multipleOf') return { check: 'multiple_of', value: given.value };
  if (given.kind !== 'min' && given.kind !== 'max') return USER_CHECK;
  const { kind, value } = given;
  const inclusive = type === 'date' || given.inclusive;
  const check = kind === 'min' ? 'greater_than' : 'less_than';
  return { check, inclusive, value: type === 'date' ? new Date(value) : value };
}

/** The coercion and the checks of a Zod 3 string, number, bigint or date, in Zod 4's terms. */
export function scalarChecks(type: string, source: Zod3.ZodTypeAny): object {
  const { coerce, checks = [] } = source._def as { coerce?: boolean; checks?: { kind: string }[] };
  const isFinite = checks.some(({ kind }) => kind === 'finite' || kind === 'int');
  return {
    coerce: coerce || undefined,
    // Zod 3 takes "Infinity" for a number.
    zod3: (type === 'number' && coerce && !isFinite) || undefined,
    checks: checks
      .filter(({ kind }) => kind !== 'finite')
      .map((check) =>
        type === 'string'
          ? stringCheck(check as never, source as never)
          : boundCheck(check as never, type),
      ),
  };
}
