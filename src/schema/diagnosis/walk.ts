import type { MergedSchema } from './merged-schema.ts';
import type { Fault } from './fault.ts';
import type { MaskedPlaces } from './masked-places.ts';
import type { MessagePlace } from './message-place.ts';

/** What the parts of the diagnosis share while they go through one message. */
export interface DiagnosisWalk {
  /** Who reads the message, for the wording. */
  reader: string;
  /** The reader with its verb, as in "billing reads". */
  reads: string;
  /** Undefined for a message without masks. */
  masks: MaskedPlaces | undefined;
  visit(demands: MergedSchema, place: MessagePlace): void;
  /** Reports why the schema rejects the message. */
  reject(place: MessagePlace, fault: Fault): void;
  /** Reports a fault that the schema alone lets through. */
  flag(place: MessagePlace, fault: Fault): void;
  isAllowed(place: MessagePlace): boolean;
  /** Whether the place was redacted. */
  isUnchecked(place: MessagePlace): boolean;
  /** Must be asked before the whole of a value is looked at, since an outline may not hold it. */
  canRead(place: MessagePlace): boolean;
  /** For an outline with unnamed members. They can wait only if they explain no other fault. */
  leaveUnnamed(demands: MergedSchema, parent: MessagePlace, canWait: boolean): void;
}
