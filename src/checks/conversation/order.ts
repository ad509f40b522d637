// `then`, `after` and `atMost`, on messages that belong together. Each function takes those messages, sorted.

import { countOnce } from '../../model/sides.ts';
import { obtain, sum } from '../../support/lists.ts';
import { mayBeCopies, mayBeSimultaneous, type Turn } from './turn.ts';
import type { RuleClause } from '../../contracts/conversation-rules.ts';

/** The nearest message of `then` after the one at `at` (`step` 1), or of `after` before it (-1). */
export function partnersOf(
  turns: readonly Turn[],
  { index }: RuleClause,
  step: 1 | -1,
): (Turn | undefined)[] {
  const found: (Turn | undefined)[] = turns.map(() => undefined);
  let nearest: Turn | undefined;
  let beyond: Turn | undefined;
  for (let at = step > 0 ? turns.length - 1 : 0; at >= 0 && at < turns.length; at -= step) {
    const turn = turns[at] as Turn;
    if (turn.traits.isEach[index]) {
      const isOwnCopy = nearest && mayBeCopies(turn, nearest) && turn.digest === nearest.digest;
      found[at] = (isOwnCopy ? beyond : nearest) ?? simultaneousTo(turns, at, index, step);
    }
    if (turn.traits.isPartner[index]) [beyond, nearest] = [nearest, turn];
  }
  return found;
}

const MAX_SIMULTANEOUS = 100;

function simultaneousTo(
  turns: readonly Turn[],
  at: number,
  index: number,
  step: number,
): Turn | undefined {
  const turn = turns[at] as Turn;
  for (let n = 1; n <= MAX_SIMULTANEOUS; n++) {
    const other = turns[at - n * step];
    if (other?.time !== turn.time) break;
    if (
      other.traits.isPartner[index] &&
      mayBeSimultaneous(turn, other) &&
      !mayBeCopies(turn, other)
    )
      return other;
  }
  return undefined;
}

/** Gives each message of `each` its number, as the end that recorded it would count. */
export function occurrenceCounter(): (turn: Turn) => number {
  const byRoute = new Map<number, Map<string, number>>();
  return ({ traits: { routeId, side } }) => {
    const own = obtain(byRoute, routeId, () => new Map<string, number>());
    own.set(side, (own.get(side) ?? 0) + 1);
    return sum([...byRoute.values()], (sides) =>
      sides === own && side !== '' ? (own.get(side) ?? 0) + (own.get('') ?? 0) : countOnce(sides),
    );
  };
}
