import type { Turn } from './turn.ts';
import { BUILT_IN, type Verdicts } from './verdicts.ts';

/** So many times must a task come back. It takes twice as many where it may be a plain dialogue. */
const RETURNS = 6;

/** Finds the first loop of a conversation. A word from the user is progress, and begins a new count. */
export function judgeHandoffs(turns: readonly Turn[], verdicts: Verdicts): void {
  if (turns.length <= RETURNS) return;
  const lastSent = new Map<string, Turn>();
  let previous: Turn | undefined;
  let returns = 0;
  for (const turn of turns) {
    const { isReply, isHandoff, route, pairId } = turn.kind;
    if (isReply || route.from === route.to) continue;
    if (turn.kind.isFromUser) {
      if (lastSent.size > 0) lastSent.clear();
      [previous, returns] = [undefined, 0];
      continue;
    }
    const [own, back] = [lastSent.get(route.from), lastSent.get(route.to)];
    const isReturned = back?.kind.reversePairId === pairId;
    const isNamed = isHandoff && !!back?.kind.isHandoff;
    // Only the holder of a task can pass it on, so the other end's copy of a handoff does not count.
    const isPassedOn = previous === undefined || previous.kind.route.to === route.from;
    const isSameType = isReturned && back.kind.route.type === route.type;
    const isUnchanged = isReturned && turn.digest !== 0 && own?.digest === turn.digest;
    if (isHandoff || !own?.kind.isHandoff) lastSent.set(route.from, turn);
    if (!isPassedOn || !(isNamed || isSameType || isUnchanged)) continue;
    previous = turn;
    returns += isNamed || isUnchanged ? 1 : 0.5;
    if (returns >= RETURNS) return verdicts.give(turn, BUILT_IN.handoffLoop, 'broken', turns);
  }
}
