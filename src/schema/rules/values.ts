// What a rule computes with, beside JSON's own values. A number is a bigint only if it is a
// whole one beyond 2^53 whose digits are known.

import { isNumberAsText, isNumeric } from '../../support/numerals.ts';
import { Budget } from '../budget.ts';

/** In place of a value that could not be computed. It is passed on, as CEL passes on errors. */
export class NoValue {
  /** Holds no value of the message. */
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** In place of a value that was sent but is not known: a masked one, or a request that is missing. */
export class Hidden extends NoValue {
  /** What stands there, if it has kept the shape of the value. */
  readonly mask: unknown;

  constructor(mask?: unknown) {
    super('a value is not known');
    this.mask = mask;
  }
}

export const HIDDEN = new Hidden();

/**
 * What an operation gives if an operand has no value. An error outranks a hidden value, since no
 * value would mend it.
 */
export function lacking(operands: readonly unknown[]): NoValue | undefined {
  let found: NoValue | undefined;
  for (const operand of operands) {
    if (operand instanceof Hidden) found = HIDDEN;
    else if (operand instanceof NoValue) return operand;
  }
  return found;
}

/** A timestamp or a duration. Nanoseconds, since Python writes times finer than a Date holds them. */
export class Time {
  readonly kind: 'timestamp' | 'duration';
  readonly nanos: bigint;

  constructor(kind: Time['kind'], nanos: bigint) {
    this.kind = kind;
    this.nanos = nanos;
  }
}

const DATE_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,9})\d{0,30})?)?(?:[Zz]|([+-]\d\d):?(\d\d)?)?)?$/;

/** A date or a date-time. One that names no offset is in UTC. */
export function asTimestamp(value: unknown): Time | undefined {
  if (value instanceof Time) return value.kind === 'timestamp' ? value : undefined;
  const parts = typeof value === 'string' && value[4] === '-' && DATE_TIME.exec(value);
  if (!parts) return undefined;
  const [, day = '', clock = '00:00', seconds = ':00', fraction = '', hours, minutes = '00'] =
    parts;
  const isLeap = seconds === ':60';
  const offset = hours ? `${hours}:${minutes}` : 'Z';
  const time = Date.parse(`${day}T${clock}${isLeap ? ':59' : seconds}${offset}`);
  // Date.parse reads 30 February as a day in March.
  const isNoDay = day.slice(8) > '28' && new Date(day).getUTCDate() !== Number(day.slice(8));
  if (Number.isNaN(time) || isNoDay) return undefined;
  const nanos = Number(fraction.padEnd(9, '0')) + (isLeap ? 1e9 : 0);
  return new Time('timestamp', BigInt(time) * 1_000_000n + BigInt(nanos));
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  bigint: 'a number',
  boolean: 'a boolean',
};

export function kindOf(value: unknown): string {
  if (value instanceof Time) return `a ${value.kind}`;
  if (value === null || value === undefined) return 'null';
  return KINDS[typeof value] ?? (Array.isArray(value) ? 'a list' : 'an object');
}

/** Why `operation` has no value for these operands. */
export function misuse(operation: string, ...operands: unknown[]): NoValue {
  const lack = lacking(operands);
  if (lack) return lack;
  const mixesNumbers = operands.some(isNumeric) && operands.some(isNumberAsText);
  const hint = mixesNumbers ? '; read the text with double()' : '';
  return new NoValue(`${operation} does not apply to ${operands.map(kindOf).join(' and ')}${hint}`);
}

const MAX_STEPS = 10_000_000;
/** Characters of text that count as one step. */
export const TEXT_PER_STEP = 8;
/**
 * Evaluation is synchronous, so one budget serves all rules. Running out throws `TooCostly`, which
 * ends an evaluation at once, whatever `||` and `&&` would make of an error.
 */
const budget = new Budget(0, `it takes more than ${MAX_STEPS / 1e6} million steps`);

export const renewBudget = (): void => budget.refill(MAX_STEPS);

export const spend = (steps: number): void => budget.spend(steps);
