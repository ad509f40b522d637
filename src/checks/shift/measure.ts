import type { Route } from '../../model/route.ts';
import type { ShiftKind } from '../../model/shift.ts';
import { obtain } from '../../support/lists.ts';
import { Masked } from '../../traffic/masking/marked-body.ts';
import type { TwoLists } from './chance.ts';

/**
 * A conversation, or a message that belongs to none. Its messages are not independent, so it counts
 * as one sample.
 */
export interface SampleUnit {
  isNew: boolean;
}

/** Something that was seen in a unit. */
export interface Observation<Value = unknown> {
  unit: SampleUnit;
  value: Value;
  /** A mask has kept only its shape. */
  isMasked?: boolean;
  /** How often it was seen, if not once. */
  times?: number;
}

export const observed = (unit: SampleUnit, value: unknown): Observation =>
  value instanceof Masked ? { unit, value: value.mask, isMasked: true } : { unit, value };

/** One quantity, averaged within each unit. */
export interface Averages {
  lists: TwoLists;
  /** How many things a unit's average stands for, on each side. */
  sizes: [before: number, after: number];
}

/** A quantity that may have shifted. For `scale` and `length` it is a logarithm, and else a share. */
export interface Measure extends Averages {
  route: Route;
  path: string;
  kind: ShiftKind;
  /** What is counted, where the kind leaves that open, such as "text". */
  noun?: string;
  /** Masks or counting up can change these numbers several times over. */
  isRough?: boolean;
  /** For `values`: the baseline had no value that nearly all its messages shared. */
  wasVaried?: boolean;
  baselineVersion?: string;
}

export function averagesOf<Value>(
  seen: readonly Observation<Value>[],
  quantity: (value: Value) => number | boolean,
): Averages {
  const totals = new Map<SampleUnit, { total: number; size: number }>();
  for (const { unit, value, times = 1 } of seen) {
    const own = obtain(totals, unit, () => ({ total: 0, size: 0 }));
    own.total += Number(quantity(value)) * times;
    own.size += times;
  }
  const { lists, sizes }: Averages = { lists: [[], []], sizes: [0, 0] };
  for (const [{ isNew }, { total, size }] of totals) {
    // Rounding errors must not tell equal averages apart.
    lists[isNew ? 1 : 0].push(Math.round((total / size) * 1e9) / 1e9);
    sizes[isNew ? 1 : 0] += size;
  }
  return { lists, sizes: [sizes[0] / lists[0].length, sizes[1] / lists[1].length] };
}
