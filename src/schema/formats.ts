import { InputError } from '../support/input-error.ts';
import { loadFormats } from '../support/on-demand.cjs';
import { didYouMean } from '../support/resemblance.ts';
import { Matcher } from './regex/matcher.ts';

export interface Format {
  appliesTo: 'string' | 'number';
  /** True for a value of any other type. */
  test: (value: unknown) => boolean;
  /** Present when this expression is the whole definition. */
  expression?: RegExp;
}

const { fullFormats } = loadFormats();

type FormatDefinition = RegExp | ((value: never) => unknown);

/** Valid in any month, so that most timestamps are spared the calendar's arithmetic. */
const PLAIN_DATE_TIME =
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z$/;

function toFormat(check: FormatDefinition, appliesTo: Format['appliesTo']): Format {
  if (check instanceof RegExp) {
    // Of ajv-formats' expressions only that of `url` backtracks badly, and the others are fast.
    let matcher: Pick<RegExp, 'test'> | undefined = check === fullFormats.url ? undefined : check;
    const test = (value: unknown): boolean =>
      typeof value !== 'string' || (matcher ??= new Matcher(check)).test(value);
    return { appliesTo, test, expression: check };
  }
  return { appliesTo, test: (value) => typeof value !== appliesTo || !!check(value as never) };
}

/** The formats that are asserted, as ajv-formats defines them. */
export const FORMATS: ReadonlyMap<string, Format> = new Map(
  Object.entries(fullFormats).flatMap(([name, definition]): [string, Format][] => {
    if (definition === true || typeof definition === 'string') return [];
    if (!('validate' in definition)) return [[name, toFormat(definition, 'string')]];
    const format = toFormat(definition.validate as FormatDefinition, definition.type ?? 'string');
    if (name !== 'date-time') return [[name, format]];
    const isPlain = (value: unknown): boolean =>
      typeof value === 'string' && PLAIN_DATE_TIME.test(value);
    return [[name, { ...format, test: (value) => isPlain(value) || format.test(value) }]];
  }),
);

/** A test of whether a string has a JSON Schema format, for use in another schema library. */
export function hasFormat(name: string): (text: string) => boolean {
  const format = FORMATS.get(name);
  if (format) return format.test;
  throw new InputError(`hasFormat knows no format ${name}.${didYouMean(name, FORMATS.keys())}`);
}
