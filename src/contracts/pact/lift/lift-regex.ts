import { InputError } from '../../../support/input-error.ts';
import { byContent } from '../../../schema/by-content.ts';
import { toUnicodePattern } from '../../../schema/pattern.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import { NotLiftable } from './not-liftable.ts';

/** POSIX classes and intersections: JavaScript would read them, but as something else. */
const OTHER_DIALECT = /\[:\^?[a-z]+:\]|&&|\[(?:\\.|[^\]\\])*\[|\{,\d/;
const LONGEST_INTEGER = 17;
const DIGITS = '0123456789'.split('');
const FRACTIONS = DIGITS.slice(1).flatMap((whole) =>
  DIGITS.slice(1).map((part) => `${'1'.repeat(Number(whole))}.${'5'.repeat(Number(part))}`),
);
const STRUCTURED = ['[]', '{}', '[1,"a b"]', '{"a":{"b":null}}'];

/** Pact holds the whole text against the expression. */
export function anchoredPattern(regex: string): string {
  try {
    if (OTHER_DIALECT.test(regex.replace(/\\[[\]]/g, ''))) throw new InputError(regex);
    const pattern = toUnicodePattern(regex);
    return /^\^[^|]*[^\\|]\$$/.test(pattern) ? pattern : `^(?:${pattern})$`;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new NotLiftable(`JavaScript has no equal of its expression ${regex}`);
  }
}

/** The texts of whole numbers of one sign, by their length: each first digit, with each other repeated. */
const samplesOf = byContent((sign: 1 | -1): string[][] =>
  Array.from({ length: LONGEST_INTEGER }, (_, further) =>
    DIGITS.slice(further === 0 && sign === 1 ? 0 : 1).flatMap((first) =>
      DIGITS.map((rest) => `${sign === 1 ? '' : '-'}${first}${rest.repeat(further)}`),
    ),
  ),
);

/** The whole numbers of one sign whose text matches, where only their length decides that. */
function integerRanges(expression: RegExp, sign: 1 | -1): SchemaObject[] | undefined {
  const ranges: [number, number][] = [];
  for (const [further, texts] of samplesOf(sign).entries()) {
    const length = further + 1;
    const matching = texts.filter((text) => expression.test(text)).length;
    if (matching === 0) continue;
    if (matching < texts.length) return undefined;
    const least = length === 1 && sign === 1 ? 0 : 10 ** (length - 1);
    const most = length === LONGEST_INTEGER ? Infinity : 10 ** length - 1;
    const last = ranges.at(-1);
    if (last && last[1] + 1 >= least) last[1] = most;
    else ranges.push([least, most]);
  }
  const [near, far] = sign === 1 ? ['minimum', 'maximum'] : ['maximum', 'minimum'];
  return ranges.map(([least, most]) => ({
    type: 'integer',
    [near]: sign * least,
    ...(most < Infinity && { [far]: sign * most }),
  }));
}

/** Pact matches a value that is not a string by its JSON text, so `\d+` also takes the number 7. */
function otherValues(pattern: string): SchemaObject[] {
  const expression = new RegExp(pattern, 'u');
  const isAnyText = /^\^(\(\?:)?\^?(\.|\[\\s\\S\])[*+]\$?\)?\$$/.test(pattern);
  if (isAnyText) return [{ not: { type: 'string' } }];
  const matching = [...FRACTIONS, '-1.5', ...STRUCTURED].filter((text) => expression.test(text));
  const [positive, negative] = [integerRanges(expression, 1), integerRanges(expression, -1)];
  if (matching.length > 0 || !positive || !negative) {
    throw new NotLiftable(`its expression ${pattern} also matches the text of other values`);
  }
  const literals = [true, false, null].filter((value) => expression.test(String(value)));
  return [...positive, ...negative, ...(literals.length > 0 ? [{ enum: literals }] : [])];
}

export const liftRegex = byContent((regex: string): SchemaObject => {
  const pattern = anchoredPattern(regex);
  const [text, others] = [{ type: 'string', pattern }, otherValues(pattern)];
  return others.length > 0 ? { anyOf: [text, ...others] } : text;
});
