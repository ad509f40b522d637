import type { Json } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { withInPlace } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { holds } from '../logic/holds.ts';
import type { Term, Terms } from '../logic/terms.ts';
import type { MemberStep } from '../logic/member-steps.ts';

/** A value in one message. */
export interface LocatedValue {
  path: string;
  value: Json;
}

/** A place in the sender's messages, narrowed to those of which some terms are true on the way. */
export interface SenderPlace {
  /** A JSON Pointer, with `*` for any item or entry. */
  pattern: string;
  /** The subschemas of the sender that may describe the place. */
  senderNodes: readonly SchemaNode[];
  /** Turns a statement about the place into one about the message. */
  lift: (term: Term) => Term;
  valuesIn: (message: Json) => LocatedValue[];
}

export function rootPlace(sender: SchemaNode): SenderPlace {
  return {
    pattern: '',
    senderNodes: withInPlace([sender]),
    lift: (term) => term,
    valuesIn: (value) => [{ path: '', value }],
  };
}

/** The same place, where `condition` is true of its value. */
export function narrowed(terms: Terms, place: SenderPlace, condition: Term): SenderPlace {
  return {
    ...place,
    lift: (term) => place.lift(terms.and([condition, term])),
    valuesIn: (message) =>
      place.valuesIn(message).filter(({ value }) => holds(condition, value, terms.budget)),
  };
}

export function memberPlace(place: SenderPlace, step: MemberStep): SenderPlace {
  return {
    pattern: childPointer(place.pattern, step.name),
    senderNodes: withInPlace(place.senderNodes.flatMap(step.describedBy)),
    lift: (term) => place.lift(step.lift(term)),
    valuesIn: (message) =>
      place
        .valuesIn(message)
        .flatMap(({ path, value }) =>
          step
            .membersOf(value)
            .map(([key, member]) => ({ path: childPointer(path, key), value: member })),
        ),
  };
}
