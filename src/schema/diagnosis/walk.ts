import { childPointer } from '../../finding/pointer.ts';
import type { Demands } from './demands.ts';
import type { Fault } from './fault.ts';

/** A place in a message. */
export interface Spot {
  value: unknown;
  path: string;
  /** `path` with `*` for array indices and record keys. */
  group: string;
  /** The name of the field, or nothing for an item, a record's entry or the root. */
  key: string;
  isOptional: boolean;
}

export function fieldSpot(parent: Spot, key: string, value: unknown, isOptional = false): Spot {
  const step = childPointer('', key);
  return { value, path: parent.path + step, group: parent.group + step, key, isOptional };
}

export function entrySpot(parent: Spot, key: string | number, value: unknown): Spot {
  const path = childPointer(parent.path, key);
  return { value, path, group: `${parent.group}/*`, key: '', isOptional: false };
}

/** What the parts of the diagnosis share while they go through one message. */
export interface Walk {
  /** Who reads the message, for the wording. */
  reader: string;
  /** Whether the value meets `demands` and holds nothing else worth reporting. */
  isSound(demands: Demands, value: unknown): boolean;
  visit(demands: Demands, spot: Spot): void;
  /** Reports why the schema rejects the message. */
  reject(spot: Spot, fault: Fault): void;
  /** Reports a fault that the schema alone lets through. */
  flag(spot: Spot, fault: Fault): void;
  isAllowed(spot: Spot): boolean;
}
