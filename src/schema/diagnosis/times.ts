import { FORMATS } from '../formats.ts';
import { memoized, reachableNodes } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { type Fault, fault } from './fault.ts';

const ENDS_WITHOUT_ZONE = /^(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d(?::\d\d(?:\.\d+)?)?$/i;

const hasTimeFormat = ({ format }: SchemaNode): boolean =>
  format === 'date-time' || format === 'time';

export const hasTimes = memoized((root: SchemaNode) =>
  [...reachableNodes(root)].some(hasTimeFormat),
);

/** For a refused string that `passes` once it has a zone, and perhaps its seconds. */
export function zoneFault(
  text: string,
  passes: (text: string) => boolean,
): Omit<Fault, 'code'> | undefined {
  if (!ENDS_WITHOUT_ZONE.test(text)) return undefined;
  const ending = ['Z', ':00Z'].find((each) => passes(text + each));
  if (ending === undefined) return undefined;
  const example = text.includes('-') ? '2027-01-31T09:30:00Z' : '09:30:00Z';
  const seconds = ending === 'Z' ? '' : 'its seconds and ';
  return {
    message: 'is a time without a time zone.',
    fix: `Add ${seconds}its zone, as in ${example}.`,
  };
}

const LOOSE_TIME = /^(?:\d{4}-\d\d-\d\d\s\d\d:|.{0,11}\d\d:\d\d:\d\d(?:\.\d+)?[+-]\d\d(?:\d\d)?$)/;

/** A quick look, which spares most messages the walk through their schema. */
export function mayHoldLooseTime(value: unknown): boolean {
  if (typeof value === 'string') return LOOSE_TIME.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(mayHoldLooseTime);
}

/** For a time that ajv-formats accepts, though RFC 3339 does not. */
export function looseTimeFault(node: SchemaNode, value: unknown): Fault | undefined {
  if (!hasTimeFormat(node) || typeof value !== 'string') return undefined;
  const hasBareOffset = /:\d\d(?:\.\d+)?[+-]\d\d(?:\d\d)?$/.test(value);
  if (!(hasBareOffset || /\s/.test(value)) || !FORMATS.get(node.format ?? '')?.test(value))
    return undefined;
  const [what, fix] = hasBareOffset
    ? ['an offset without a colon', 'Write the offset as +00:00, or as Z.']
    : ['a space between its date and its time', 'Put a T between them.'];
  return fault(
    'loose-time',
    `has ${what}, which RFC 3339 and strict validators such as Zod refuse.`,
    fix,
  );
}
