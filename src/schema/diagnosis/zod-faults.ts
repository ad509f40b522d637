import type { $ZodIssue, $ZodIssueTooBig, $ZodIssueTooSmall } from 'zod/v4/core';
import { memoized } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { describeValues, type Fault, fault } from './fault.ts';
import { count, shorten } from '../../support/text.ts';
import type { FindingCode } from '../../model/codes.ts';

const DISAGREEMENT = fault(
  'invalid-value',
  'is read in two different ways by the sides of an intersection, so that parsing it throws.',
  'Send a value that needs no trimming or converting, or declare each field on one side only.',
);
const UNNORMALISED = fault(
  'invalid-value',
  'is not as its schema would give it.',
  'Parse the message with its contract before sending it.',
);
const BEYOND_JSON = fault(
  'wrong-type',
  'must be a value that JSON cannot carry, such as a Date.',
  'Have the receiver use a type that JSON has, or convert it, as z.coerce.date() does.',
);

const withoutRule = memoized((node: SchemaNode): SchemaNode => ({ ...node, zod: undefined }));

function boundFault(issue: $ZodIssueTooBig | $ZodIssueTooSmall, when: string): Fault {
  const isLow = issue.code === 'too_small';
  const bound = isLow ? issue.minimum : issue.maximum;
  const limit = isLow ? 'at least' : 'at most';
  if (issue.origin === 'string' || issue.origin === 'array') {
    const [noun, code, words] =
      issue.origin === 'string'
        ? ['character', ...(isLow ? ['too-short', 'is too short'] : ['too-long', 'is too long'])]
        : isLow
          ? ['item', 'too-few-items', 'has too few items']
          : ['item', 'too-many-items', 'has too many items'];
    const fix = `Send ${limit} ${count(Number(bound), noun)}.`;
    return fault(code as FindingCode, `${words}${when}.`, fix);
  }
  if (issue.origin === 'date') {
    const time = new Date(Number(bound)).toISOString();
    const fix = `Send a time ${isLow ? 'from' : 'up to'} ${time}.`;
    return fault('out-of-range', isLow ? 'is too early.' : 'is too late.', fix);
  }
  const range = issue.inclusive === false ? (isLow ? 'above' : 'below') : limit;
  const fix = `Send a number that is ${range} ${bound}.`;
  return fault('out-of-range', isLow ? 'is too small.' : 'is too large.', fix);
}

function typeFault(expected: string, isCoerced: boolean): Fault {
  if (expected === 'int') return fault('not-an-integer', 'has a fraction.', 'Send a whole number.');
  if (!isCoerced && /^(date|bigint|never)$/.test(expected)) return BEYOND_JSON;
  const wanted = `${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}`;
  const example = expected === 'date' ? ', such as 2027-01-31T09:30:00Z' : '';
  return fault('wrong-type', `cannot be read as ${wanted}.`, `Send ${wanted}${example}.`);
}

/** In our words and under our codes. Zod's own message may quote the value. */
function issueFault(issue: $ZodIssue, definition: string): Fault {
  const when = definition.includes('"overwrite"') ? ' once it is trimmed or normalised' : '';
  switch (issue.code) {
    case 'invalid_type':
      return typeFault(issue.expected, definition.includes('"coerce":true'));
    case 'too_small':
    case 'too_big':
      return boundFault(issue, when);
    case 'not_multiple_of': {
      const fix = `Round it to a multiple of ${issue.divisor}.`;
      return fault('not-a-multiple', `is not a multiple of ${issue.divisor}.`, fix);
    }
    case 'invalid_value': {
      const fix = `Send ${describeValues(issue.values)}.`;
      return fault('not-in-enum', `is not an allowed value${when}.`, fix);
    }
    case 'invalid_format': {
      const { format, pattern } = issue;
      const fix = `Send a string that matches ${shorten(pattern ?? '')}.`;
      if (format === 'regex')
        return fault('pattern-mismatch', `does not match its pattern${when}.`, fix);
      const part = format === 'url' && pattern ? `, with a scheme or host like ${pattern}` : '';
      const message = `is not in the ${format} format${when}.`;
      return fault('wrong-format', message, `Send a valid ${format}${shorten(part)}.`);
    }
    case 'unrecognized_keys':
    case 'invalid_key':
      return fault('extra-field', 'has a key that is not allowed.', 'Remove it before sending.');
    default:
      return fault(
        'invalid-value',
        `does not meet its schema${when}.`,
        'Compare it with the schema.',
      );
  }
}

/** What a node's Zod rule finds wrong with a value that its standard keywords let through. */
export function zodFaults(node: SchemaNode, value: unknown): Fault[] {
  if (!node.zod || accepts(node, value) || !accepts(withoutRule(node), value)) return [];
  const { parser } = node.zod;
  const refusal = parser?.refusalOf(value);
  if (!parser || !refusal) return [UNNORMALISED];
  if (refusal === 'threw') return [DISAGREEMENT];
  if ('code' in refusal) return [refusal];
  return refusal.slice(0, 1).map((issue) => {
    const found = issueFault(issue, parser.text);
    const isInside = issue.path.length > 0 && issue.code !== 'invalid_key';
    return isInside ? { ...found, message: `holds a value that ${found.message}` } : found;
  });
}
