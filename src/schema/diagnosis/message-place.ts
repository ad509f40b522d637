import { childPointer } from '../../support/pointer.ts';
import type { Outline } from './outline.ts';

/** A place in a message. Its pointer is spelled out only when something is wrong there. */
export interface MessagePlace {
  value: unknown;
  parent: MessagePlace | undefined;
  step: string | number;
  /** The name of the field, or nothing for an item, a record's entry or the root. */
  key: string;
  isEntry: boolean;
  isOptional: boolean;
  /** Present when `value` is only the members of this outline. */
  outline: Outline | undefined;
  /** Kept once it has been spelled out. */
  path: string | undefined;
  group: string | undefined;
  /** The group of its entries. One string for them all is quicker to look up. */
  entryGroup: string | undefined;
}

export function rootPlace(value: unknown): MessagePlace {
  return {
    value,
    parent: undefined,
    step: '',
    key: '',
    isEntry: false,
    isOptional: false,
    outline: undefined,
    path: '',
    group: '',
    entryGroup: undefined,
  };
}

export function fieldPlace(
  parent: MessagePlace,
  key: string,
  value: unknown,
  isOptional = false,
): MessagePlace {
  return {
    value,
    parent,
    step: key,
    key,
    isEntry: false,
    isOptional,
    outline: undefined,
    path: undefined,
    group: undefined,
    entryGroup: undefined,
  };
}

export function entryPlace(
  parent: MessagePlace,
  step: string | number,
  value: unknown,
): MessagePlace {
  return {
    value,
    parent,
    step,
    key: '',
    isEntry: true,
    isOptional: false,
    outline: undefined,
    path: undefined,
    group: undefined,
    entryGroup: undefined,
  };
}

export function pathOf(place: MessagePlace): string {
  return (place.path ??= childPointer(pathOf(place.parent as MessagePlace), place.step));
}

/** The path with `*` for array indices and record keys. */
export function groupOf(place: MessagePlace): string {
  const parent = place.parent as MessagePlace;
  return (place.group ??= place.isEntry
    ? (parent.entryGroup ??= childPointer(groupOf(parent), '*'))
    : childPointer(groupOf(parent), place.step));
}
