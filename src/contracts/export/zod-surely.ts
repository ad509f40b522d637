import type { $ZodType } from 'zod/v4/core';
import { type CheckDefinition, ZOD_KEYWORD } from '../../schema/zod-rule/definition.ts';
import type { Sketch } from './losses.ts';
import { ASTRAL, exportPattern } from './strings.ts';
import { changeOf, type ZodCheck, checkDefinitionOf, checksOf, defOf } from './zod-definition.ts';
import { isPlainCheck, plainNumber, plainString } from './zod-scalars.ts';

const LABEL = '[a-z][a-z0-9]*(?:-[a-z0-9]+)*';

/** Web addresses that no URL parser refuses. */
const PLAIN_URL = `^https?://${LABEL}(?:\\.${LABEL})*(?::\\d{1,4})?(?:[/?#][!-~]*)?$`;

const DAY = '\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])';
const MINUTE = '(?:[01]\\d|2[0-3]):[0-5]\\d';

/** Times that `new Date()` reads. A leap second, or an offset without minutes, is none. */
const PLAIN_TIME = `^${DAY}(?:T${MINUTE}(?::[0-5]\\d(?:\\.\\d+)?)?(?:Z|[+-]${MINUTE})?)?$`;
const MAX_TIME = 8.64e15;

/** How JSON writes a Date of the years 0 to 9999. */
export const WRITTEN_DATE = `^${DAY}T${MINUTE}:[0-5]\\d\\.\\d{3}Z$`;

const TRIMMED = { pattern: '^(?:\\S(?:[\\s\\S]*\\S)?)?$' };

/** Few validators outside JavaScript know Unicode properties, so such a pattern is ours alone. */
const withoutAny = (property: string): Sketch => ({
  [ZOD_KEYWORD]: { surely: { pattern: `^\\P{${property}}*$` } },
});

/** The strings that each of Zod's normalisers gives, and leaves as they are. */
const SETTLED: Record<string, Sketch> = {
  trim: TRIMMED,
  url: { pattern: '^\\S(?:[^\\t\\n\\r]*\\S)?$' },
  toLowerCase: { pattern: '^[^A-Z]*$', ...withoutAny('Changes_When_Lowercased') },
  toUpperCase: { pattern: '^[^a-z]*$', ...withoutAny('Changes_When_Uppercased') },
  slugify: { pattern: '^(?:[a-z0-9]+(?:-[a-z0-9]+)*)?$' },
};
const ASCII = { pattern: '^[\\u0000-\\u007F]*$' };

/** How a check changes a string: by a name in `SETTLED`, or in some other way. */
export function changeBy(check: ZodCheck): string | undefined {
  if (check.check === 'overwrite') return changeOf(check) ?? 'other';
  if (check.check !== 'string_format' || check.format !== 'url' || 'fn' in check || 'zod3' in check)
    return undefined;
  return Reflect.get(check, 'normalize') ? 'other' : 'url';
}

/** What is true of a string once these checks have changed it. */
export function settledBy(checks: readonly ZodCheck[]): Sketch[] {
  const changes = checks.flatMap((check) => changeBy(check) ?? []);
  const isCase = (change: string): boolean => change.endsWith('Case');
  const isSpace = (change: string): boolean => change === 'trim' || change === 'url';
  // Trimming and a change of case do not undo each other. Any other pair may.
  const lasting = changes.filter((change, index) =>
    changes.slice(index + 1).every((later) => isSpace(later) || (isCase(later) && isSpace(change))),
  );
  return [...new Set(lasting)]
    .map((change) => SETTLED[change])
    .filter((each) => each !== undefined);
}

/** The strings that none of these checks changes, or some of them. */
export function unchangedBy(checks: readonly ZodCheck[]): Sketch[] {
  const changes = new Set(checks.flatMap((check) => changeBy(check) ?? []));
  return [...changes].map(
    (change) => SETTLED[change] ?? (change === 'other' ? { not: {} } : ASCII),
  );
}

function surelyPassing({
  format,
  pattern,
  hostname,
  protocol,
}: CheckDefinition): Sketch | undefined {
  if (format === 'url' && !pattern) {
    const takesWeb = !protocol || protocol.source === '^https?$';
    return takesWeb && !hostname ? { pattern: PLAIN_URL } : undefined;
  }
  const exported = pattern && exportPattern(pattern);
  return exported?.loss?.kind === 'utf-16' ? { pattern: exported.pattern, not: ASTRAL } : undefined;
}

/** It follows from any narrower URL check, which a proof could not know. */
const ANY_URL: CheckDefinition = { check: 'string_format', format: 'url' };

function ruleOfCheck(check: CheckDefinition): Sketch {
  const schema = { type: 'string', checks: [check] };
  return { [ZOD_KEYWORD]: { schema, surely: surelyPassing(check) } };
}

/**
 * The checks on a string, with a rule for each that JSON Schema cannot say. The same check on both
 * sides then cancels in a proof, whatever stands beside it.
 */
export function exactChecks(schema: $ZodType, checks: readonly ZodCheck[]): Sketch[] {
  const isPlain = (check: ZodCheck): boolean => isPlainCheck(check, schema);
  const rules = checks
    .filter((check) => !isPlain(check))
    .map((check) => checkDefinitionOf(check, schema) as CheckDefinition)
    .flatMap((check) => ((check.hostname ?? check.protocol) ? [check, ANY_URL] : [check]))
    .map(ruleOfCheck);
  return [plainString(checks.filter(isPlain)), ...rules];
}

function surelyAString(schema: $ZodType, checks: ZodCheck[]): Sketch {
  if (checks.length === 0) return { type: ['string', 'number', 'boolean', 'null'] };
  // What the last check changes, no other sees.
  const lastSeen = checks.findLastIndex(({ check }) => check !== 'overwrite');
  const unchanged = unchangedBy(checks.slice(0, Math.max(lastSeen, 0)));
  return { allOf: [...exactChecks(schema, checks), ...unchanged] };
}

/** Past this, dividing by a small step overflows. */
const MAX_STEPPED = 1e200;

function surelyANumber(schema: $ZodType, checks: ZodCheck[]): Sketch | undefined {
  const steps = checks.flatMap((check) => (check.check === 'multiple_of' ? [check.value] : []));
  const isNumeric = ({ check }: ZodCheck): boolean => /_than|multiple_of|number_format/.test(check);
  const isBroken = (check: ZodCheck): boolean => 'value' in check && !Number.isFinite(check.value);
  if (!checks.every(isNumeric) || checks.some(isBroken)) return undefined;
  if (steps.some((step) => Math.abs(Number(step)) < 1 / 1e100)) return undefined;
  const plain = plainNumber(checks);
  if (steps.some((step) => !Number.isInteger(step)))
    return { allOf: [plain, { minimum: -MAX_STEPPED, maximum: MAX_STEPPED }] };
  const isUnbounded = checks.every(
    (check) => 'format' in check && /^(safe)?int$/.test(check.format),
  );
  if (!defOf(schema).coerce || !isUnbounded) return plain;
  const pattern = `^-?\\d{1,15}${checks.length === 0 ? '(?:\\.\\d+)?' : ''}$`;
  return { anyOf: [plain, { type: 'string', pattern }] };
}

/**
 * Plain values that a schema without its user's code takes. A proof can reason about these, and
 * they are judged without loading Zod.
 */
export function surelyAccepted(schema: $ZodType): Sketch | undefined {
  const { type, coerce } = defOf(schema);
  const checks = checksOf(schema);
  if (type === 'string') return surelyAString(schema, checks);
  if (type === 'number') return surelyANumber(schema, checks);
  if (checks.length > 0) return undefined;
  if (type === 'template_literal') {
    const surely = surelyPassing({ check: 'string_format', pattern: schema._zod.pattern });
    return surely && { type: 'string', ...surely };
  }
  if (type === 'bigint' && coerce) return { type: ['integer', 'string'], pattern: '^-?\\d+$' };
  if (type !== 'date' || !coerce) return undefined;
  return { type: ['string', 'number'], pattern: PLAIN_TIME, minimum: -MAX_TIME, maximum: MAX_TIME };
}
