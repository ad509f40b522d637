import { isObject } from '../../support/json.ts';
import { nearest } from '../../support/resemblance.ts';
import { isMultipleOf } from '../decimal.ts';
import { FORMATS } from '../formats.ts';
import { memoized } from '../nodes.ts';
import { matchesPattern } from '../pattern.ts';
import type { SchemaNode } from '../types.ts';
import { isVersionKey } from '../union-tag.ts';
import { accepts } from '../validate.ts';
import { countCodePoints, hasUniqueItems } from '../values.ts';
import { describeValues, type Fault, fault, show } from './fault.ts';
import { zoneFault } from './times.ts';
import { isUnsafeInteger, UNSAFE_INTEGER } from './wrong-type.ts';
import { zodFaults } from './zod-faults.ts';
import { count, shorten } from '../../support/text.ts';
import { acceptsAsWritten, withNumerals } from '../as-written.ts';

/** Explains a value that is none of `values`. `key` is the name of its field. */
export function unlistedValue(
  values: readonly unknown[],
  value: unknown,
  key: string,
  reads: string,
): Fault {
  const send = `Send ${describeValues(values)}`;
  if (isVersionKey(key)) {
    const fix = `${send}, or first deploy a receiver that reads the new version.`;
    return fault('unknown-version', `is not a version that ${reads}.`, fix);
  }
  const words = values.filter((listed) => typeof listed === 'string');
  const meant = typeof value === 'string' ? nearest(value, words) : undefined;
  if (meant === undefined) return fault('not-in-enum', 'is not an allowed value.', `${send}.`);
  return fault('enum-near-miss', 'is nearly an allowed value.', `Send exactly ${show(meant)}.`);
}

const describeRange = memoized((node: SchemaNode): string => {
  const { minimum, exclusiveMinimum, maximum, exclusiveMaximum } = node;
  const bounds = {
    'at least': minimum,
    above: exclusiveMinimum,
    'at most': maximum,
    below: exclusiveMaximum,
  };
  // Zod gives every integer the bounds of a safe integer, which tell the reader nothing.
  return Object.entries(bounds)
    .filter(([, bound]) => bound !== undefined && Math.abs(bound) !== Number.MAX_SAFE_INTEGER)
    .map(([words, bound]) => `${words} ${bound}`)
    .join(' and ');
});

function numberFaults(node: SchemaNode, value: number): Fault[] {
  const { minimum = -Infinity, exclusiveMinimum = -Infinity, multipleOf } = node;
  const { maximum = Infinity, exclusiveMaximum = Infinity } = node;
  const faults: Fault[] = [];
  const isLow = value < minimum || value <= exclusiveMinimum;
  if (isLow || value > maximum || value >= exclusiveMaximum) {
    const isSafeBound = Math.abs(isLow ? minimum : maximum) === Number.MAX_SAFE_INTEGER;
    const message = isLow ? 'is too small.' : 'is too large.';
    faults.push(
      isSafeBound && isUnsafeInteger(value)
        ? UNSAFE_INTEGER
        : fault('out-of-range', message, `Send a number that is ${describeRange(node)}.`),
    );
  }
  if (multipleOf !== undefined && !isMultipleOf(value, multipleOf)) {
    const fix = `Round it to a multiple of ${multipleOf}.`;
    faults.push(fault('not-a-multiple', `is not a multiple of ${multipleOf}.`, fix));
  }
  return faults;
}

function sizeFaults(
  size: number,
  noun: 'character' | 'item' | 'field',
  least = 0,
  most = Infinity,
): Fault[] {
  if (size >= least && size <= most) return [];
  const isText = noun === 'character';
  if (size > most) {
    const message = isText ? 'is too long.' : `has too many ${noun}s.`;
    return [
      fault(
        isText ? 'too-long' : `too-many-${noun}s`,
        message,
        `Send at most ${count(most, noun)}.`,
      ),
    ];
  }
  const code = isText ? 'too-short' : (`too-few-${noun}s` as const);
  const message = isText ? 'is too short.' : `has too few ${noun}s.`;
  return [fault(code, size === 0 ? 'is empty.' : message, `Send at least ${count(least, noun)}.`)];
}

const FORMAT_EXAMPLES = new Map([
  ['date-time', '2027-01-31T09:30:00Z'],
  ['date', '2027-01-31'],
  ['time', '09:30:00Z'],
  ['duration', 'PT30M'],
  ['email', 'name@example.com'],
  ['uri', 'https://example.com/path'],
  ['uuid', '3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c'],
]);

function wrongFormat(format: string, example = FORMAT_EXAMPLES.get(format)): Fault {
  const fix = `Send a valid ${format}${example ? `, such as ${example}` : ''}.`;
  return fault('wrong-format', `is not in the ${format} format.`, fix);
}

function formatFault({ format }: SchemaNode, value: unknown): Fault | undefined {
  return format === undefined || FORMATS.get(format)?.test(value) ? undefined : wrongFormat(format);
}

function patternFault({ format, source }: SchemaNode, pattern: string): Fault {
  // An export from Zod writes `x-format` where the pattern stands for a format.
  const standsFor = isObject(source) ? source['x-format'] : undefined;
  const example = FORMAT_EXAMPLES.get(typeof standsFor === 'string' ? standsFor : (format ?? ''));
  const fitting = example && matchesPattern(pattern, example) ? example : '';
  if (typeof standsFor === 'string') return wrongFormat(standsFor, fitting);
  const fix = `Send a string that matches ${shorten(pattern)}${fitting && `, such as ${fitting}`}.`;
  return fault('pattern-mismatch', 'does not match its pattern.', fix);
}

function stringFaults(node: SchemaNode, value: string): Fault[] {
  const { minLength, maxLength, pattern } = node;
  // A code point is one or two units, so the length in units settles most strings.
  const mayBreak = value.length < 2 * (minLength ?? 0) || value.length > (maxLength ?? Infinity);
  const faults = mayBreak
    ? sizeFaults(countCodePoints(value), 'character', minLength, maxLength)
    : [];
  // Zod writes a format together with a pattern for it. The format's name is the clearer of the two.
  const spellingFault = (text: string): Fault | undefined =>
    formatFault(node, text) ??
    (pattern === undefined || matchesPattern(pattern, text)
      ? undefined
      : patternFault(node, pattern));
  const misspelt = spellingFault(value);
  if (misspelt) faults.push({ ...misspelt, ...zoneFault(value, (text) => !spellingFault(text)) });
  return faults;
}

/** The length of a closed tuple. Items past it are one fault of the list, not one each. */
export function closedLength({ items, prefixItems }: SchemaNode): number {
  return items?.types?.length === 0 ? (prefixItems?.length ?? 0) : Infinity;
}

/** The faults of a value in itself, apart from its type and from what it holds. */
export function constraintFaults(node: SchemaNode, value: unknown): Fault[] {
  if (typeof value === 'string') return stringFaults(node, value);
  if (typeof value === 'number') {
    const misformatted = formatFault(node, value);
    return misformatted ? [misformatted] : numberFaults(node, value);
  }
  if (Array.isArray(value)) {
    const most = Math.min(closedLength(node), node.maxItems ?? Infinity);
    return sizeFaults(value.length, 'item', node.minItems, most);
  }
  if (!isObject(value) || (node.minProperties ?? node.maxProperties) === undefined) return [];
  return sizeFaults(Object.keys(value).length, 'field', node.minProperties, node.maxProperties);
}

/** The faults that depend on everything that a value holds. */
export function contentFaults(node: SchemaNode, value: unknown): Fault[] {
  const { not, uniqueItems, contains, minContains = 1, maxContains = Infinity } = node;
  const faults = zodFaults(node, value);
  if (not && acceptsAsWritten(not, value)) {
    const fix = `Send a value that does not match ${show(not.source)}.`;
    faults.push(fault('forbidden-value', 'is a value that the schema rules out.', fix));
  }
  if (uniqueItems && !hasUniqueItems(withNumerals(value))) {
    faults.push(fault('duplicate-items', 'holds the same item twice.', 'Remove the duplicates.'));
  }
  if (contains && Array.isArray(value)) {
    const matching = value.filter((item) => accepts(contains, item)).length;
    if (matching < minContains || matching > maxContains) {
      const [amount, bound] =
        matching < minContains
          ? ['few', `at least ${count(minContains, 'item')}`]
          : ['many', `at most ${count(maxContains, 'item')}`];
      const fix = `Send ${bound} matching ${show(contains.source)}.`;
      faults.push(fault('contains-mismatch', `has too ${amount} items of a required kind.`, fix));
    }
  }
  return faults;
}
