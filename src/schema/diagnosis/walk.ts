import { childPointer } from '../../support/pointer.ts';
import type { Demands } from './demands.ts';
import type { Fault } from './fault.ts';
import type { MaskedPlaces } from './masked-places.ts';
import type { Outline } from './outline.ts';

/** A place in a message. Its pointer is spelled out only when something is wrong there. */
export interface Spot {
  value: unknown;
  parent: Spot | undefined;
  step: string | number;
  /** The name of the field, or nothing for an item, a record's entry or the root. */
  key: string;
  isEntry: boolean;
  isOptional: boolean;
  /** Present when `value` is only the members of this outline. */
  outline: Outline | undefined;
}

export function rootSpot(value: unknown): Spot {
  return {
    value,
    parent: undefined,
    step: '',
    key: '',
    isEntry: false,
    isOptional: false,
    outline: undefined,
  };
}

export function fieldSpot(parent: Spot, key: string, value: unknown, isOptional = false): Spot {
  return { value, parent, step: key, key, isEntry: false, isOptional, outline: undefined };
}

export function entrySpot(parent: Spot, step: string | number, value: unknown): Spot {
  return { value, parent, step, key: '', isEntry: true, isOptional: false, outline: undefined };
}

export function pathOf({ parent, step }: Spot): string {
  return parent ? childPointer(pathOf(parent), step) : '';
}

/** The path with `*` for array indices and record keys. */
export function groupOf({ parent, step, isEntry }: Spot): string {
  return parent ? childPointer(groupOf(parent), isEntry ? '*' : step) : '';
}

/** What the parts of the diagnosis share while they go through one message. */
export interface Walk {
  /** Who reads the message, for the wording. */
  reader: string;
  /** Undefined for a message without masks. */
  masks: MaskedPlaces | undefined;
  visit(demands: Demands, spot: Spot): void;
  /** Reports why the schema rejects the message. */
  reject(spot: Spot, fault: Fault): void;
  /** Reports a fault that the schema alone lets through. */
  flag(spot: Spot, fault: Fault): void;
  isAllowed(spot: Spot): boolean;
  /** Whether the place was redacted. */
  isUnchecked(spot: Spot): boolean;
  /** Must be asked before the whole of a value is looked at, since an outline may not hold it. */
  canRead(spot: Spot): boolean;
}
