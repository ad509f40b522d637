import { listOf, oneOf } from '../support/shape.ts';
import type { Finding } from './finding.ts';
import type { Route } from './route.ts';

const SHIFT_KINDS = [
  'error-rate',
  'mix',
  'presence',
  'placeholder',
  'type',
  'collapsed',
  'values',
  'scale',
  'sign',
  'length',
] as const;

export type ShiftKind = (typeof SHIFT_KINDS)[number];

/** Reads `failOnShift`: a list of kinds, or true for all. */
export function shiftKindsAt(value: unknown, pointer: string): ShiftKind[] {
  const given = value === true ? SHIFT_KINDS : listOf(oneOf(...SHIFT_KINDS))(value || [], pointer);
  return SHIFT_KINDS.filter((kind) => given.includes(kind));
}

/** A change in what a route carries that no schema shows. It holds no value of a message. */
export interface Shift extends Route, Finding {
  kind: ShiftKind;
  /** The new size or share, divided by the old one. Absent where the old share was 0. */
  ratio?: number;
  /** For all kinds but `scale` and `length`: the shares, from 0 to 1, in the average conversation. */
  shares?: { before: number; after: number };
  /** In a verification: the live version whose samples it differs from. */
  baselineVersion?: string;
}
