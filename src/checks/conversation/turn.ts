import { canonicalJson } from '../../support/canonical.ts';
import { append } from '../../support/lists.ts';
import { isWithin, valueAtKeys } from '../../support/pointer.ts';
import { type Marks, uncheckedPlaces } from '../../traffic/masking/masked-body.ts';
import type { RouteTraits } from './route-traits.ts';
import type { RuleClause } from '../../contracts/conversation-rules.ts';

/** One message, as the checks of a conversation see it. Ids are hashes, and 0 where there is none. */
export interface Turn {
  readonly traits: RouteTraits;
  /** In milliseconds, or NaN. */
  readonly time: number;
  /** Where its file comes among the others, and its line in that. */
  readonly order: number;
  readonly line: number;
  readonly conversation: number;
  readonly call: number;
  /** Equal for equal bodies. 0 where the body is not known. */
  readonly digest: number;
  /** A filter leaves it out. It is not judged, and still tells what happened. */
  readonly isFiltered: boolean;
  readonly marks: Marks | undefined;
  /** The body as JSON, or nothing where no check needs it. */
  text(): string;
  /** The body, with at least the `places` of its traits. */
  fields(): unknown;

  // `pairCalls` sets the rest.
  /** For a reply: the call that it answers. For a call: its first answer. */
  partner: Turn | undefined;
  /** The call before it with the same id. */
  previousWithId: Turn | undefined;
}

const inReadingOrder = (a: Turn, b: Turn): number => a.order - b.order || a.line - b.line;
const inTimeOrder = (a: Turn, b: Turn): number => a.time - b.time || inReadingOrder(a, b);

/** By time, or as they were read if one has none. */
export function sortTurns(turns: Turn[]): Turn[] {
  const compare = turns.some(({ time }) => Number.isNaN(time)) ? inReadingOrder : inTimeOrder;
  const isSorted = turns.every((turn, at) => at === 0 || compare(turns[at - 1] as Turn, turn) <= 0);
  return isSorted ? turns : turns.sort(compare);
}

/** Between two files, nothing tells which of two messages with one time came first. */
export const mayBeSimultaneous = (a: Turn, b: Turn): boolean =>
  a.order !== b.order && a.time === b.time;

/** Both ends may have recorded one message. */
export const mayBeCopies = ({ traits: a }: Turn, { traits: b }: Turn): boolean =>
  a.routeId === b.routeId && a.side !== b.side && a.side !== '' && b.side !== '';

/** One of `places` is `pointer`, or lies around or inside it. */
export const touches = (places: readonly string[], pointer: string): boolean =>
  places.some((place) => isWithin(pointer, place) || isWithin(place, pointer));

export const isBlanked = ({ by }: RuleClause, marks: Marks | undefined): boolean =>
  marks !== undefined && by.some((pointer) => touches(uncheckedPlaces(marks), pointer));

/** What a body has at the pointers of `by`, as one text. Undefined if it lacks one. */
export function keyOf({ keys }: RuleClause, body: unknown): string | undefined {
  let key = '';
  for (const path of keys) {
    const value = valueAtKeys(body, path);
    if (value === undefined || value === null) return undefined;
    // An id may be a number in one message and a text in the next.
    const text = typeof value === 'string' ? value : canonicalJson(value);
    key = keys.length === 1 ? text : `${key}${text.length} ${text}`;
  }
  return key;
}

/** Groups the messages that a clause names by their key. Those of `each` without one are `keyless`. */
export function groupByKey(
  turns: readonly Turn[],
  clause: RuleClause,
): { groups: Iterable<Turn[]>; keyless: Turn[]; hasBlankPartner: boolean } {
  const byKey = new Map<string, Turn[]>();
  const keyless: Turn[] = [];
  let hasBlankPartner = false;
  for (const turn of turns) {
    const isEach = turn.traits.isEach[clause.index];
    const isPartner = !!turn.traits.isPartner[clause.index];
    if (!isEach && !isPartner) continue;
    const isBlank = isBlanked(clause, turn.marks);
    const key = isBlank ? undefined : keyOf(clause, turn.fields());
    hasBlankPartner ||= isBlank && isPartner;
    if (key !== undefined) append(byKey, key, turn);
    else if (isEach) keyless.push(turn);
  }
  return { groups: byKey.values(), keyless, hasBlankPartner };
}
