// How far a measure must move to matter, and how that is told.

import type { Shift, ShiftKind } from '../../model/shift.ts';
import { meanOf } from './chance.ts';
import type { Measure } from './measure.ts';

export interface Effect {
  kind: ShiftKind;
  /** The means of the measure. */
  before: number;
  after: number;
}

const LEAST_FACTOR = 2;
const LEAST_ROUGH_FACTOR = 20;
/** What a share must gain or lose, beside its odds changing by `LEAST_FACTOR`. */
const LEAST_DIFFERENCE: Partial<Record<ShiftKind, number>> = {
  'error-rate': 0.01,
  placeholder: 0.02,
  values: 0.25,
};
const USUAL_LEAST_DIFFERENCE = 0.05;

const isSize = (kind: ShiftKind): boolean => kind === 'scale' || kind === 'length';

/** Undefined where the change is too small to matter, however certain it may be. */
export function effectOf({ kind, lists, isRough, wasVaried }: Measure): Effect | undefined {
  const [before, after] = [meanOf(lists[0]), meanOf(lists[1])];
  const difference = Math.abs(after - before);
  if (isSize(kind)) {
    const factor = isRough ? LEAST_ROUGH_FACTOR : LEAST_FACTOR;
    return difference >= Math.log10(factor) - 1e-6 ? { kind, before, after } : undefined;
  }
  const isNearlyAll = after >= 0.9 && 1 - after <= (1 - before) / 5;
  if (wasVaried && isNearlyAll && difference >= USUAL_LEAST_DIFFERENCE)
    return { kind: 'collapsed', before, after };
  const [low, high] = [Math.min(before, after), Math.max(before, after)];
  const matters =
    kind !== 'collapsed' &&
    difference >= (LEAST_DIFFERENCE[kind] ?? USUAL_LEAST_DIFFERENCE) &&
    high * (1 - low) >= LEAST_FACTOR * low * (1 - high);
  return matters ? { kind, before, after } : undefined;
}

const rounded = (amount: number, digits = 3): number => Number(amount.toPrecision(digits));

function percent(share: number): string {
  const amount = share < 0.5 ? rounded(100 * share, 2) : 100 - rounded(100 - 100 * share, 2);
  return `${rounded(amount, 6)}%`;
}

const FIXES: Record<ShiftKind, string> = {
  'error-rate': 'Look at the calls that fail, and at what changed in the caller or the callee.',
  mix: 'Check that the sender still chooses its tools as it should.',
  presence: 'Check that the receiver copes, or make the field required.',
  placeholder: 'Have the sender leave out what it does not know.',
  type: 'Check that the receiver takes each type.',
  collapsed: 'Check whether the sender has fallen back on a default.',
  values: 'Check whether the sender has renamed a value, or chooses differently.',
  scale: 'Check whether the sender has changed its unit.',
  sign: 'Check whether the sender has changed what the sign means.',
  length: 'Check whether the sender cuts it off or pads it.',
};

function describeEffect({ kind, before, after }: Effect, noun = ''): string {
  if (isSize(kind)) {
    const factor = rounded(10 ** Math.abs(after - before), 2).toLocaleString('en');
    const [less, more] = kind === 'scale' ? ['smaller', 'larger'] : ['shorter', 'longer'];
    const subject = kind === 'scale' ? 'is' : `is a ${noun} that is`;
    return `${subject} about ${factor} times ${after < before ? less : more} than before.`;
  }
  const now = percent(after);
  const said: Partial<Record<ShiftKind, string>> = {
    'error-rate': `is the answer to ${now} of the calls`,
    mix: `makes up ${now} of what its sender sends`,
    presence: `is present ${now} of the time`,
    placeholder: `is empty or a placeholder such as "N/A" ${now} of the time`,
    type: `is ${noun === 'object' ? 'an' : 'a'} ${noun} ${now} of the time`,
    collapsed: `has collapsed to one value, which it holds ${now} of the time`,
    values: `holds one of its values ${now} of the time`,
    sign: `is negative ${now} of the time`,
  };
  return `${said[kind]}, against ${percent(before)} before.`;
}

export function toShift({ route, path, noun, baselineVersion }: Measure, effect: Effect): Shift {
  const { kind, before, after } = effect;
  const ratio = isSize(kind) ? 10 ** (after - before) : after / before;
  return {
    ...route,
    path,
    kind,
    code: 'shift',
    severity: 'warning',
    message: describeEffect(effect, noun),
    fix: FIXES[kind],
    ...(Number.isFinite(ratio) && { ratio: rounded(ratio) }),
    ...(!isSize(kind) && { shares: { before: rounded(before), after: rounded(after) } }),
    ...(baselineVersion !== undefined && { baselineVersion }),
  };
}
