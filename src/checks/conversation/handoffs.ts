import type { Turn } from './turn.ts';
import { BUILT_IN, type VerdictSink } from './verdicts.ts';

/** How often a task must come back to be a loop. A return that may be plain dialogue counts half. */
const RETURNS = 6;

/** Finds the first loop of a conversation. A message from the user is progress, and resets the count. */
export function judgeHandoffs(turns: readonly Turn[], verdicts: VerdictSink): void {
  if (turns.length <= RETURNS) return;
  const lastSent = new Map<string, Turn>();
  let previous: Turn | undefined;
  let returns = 0;
  for (const turn of turns) {
    const { isReply, isHandoff, route, pairId } = turn.traits;
    if (isReply || route.from === route.to) continue;
    if (turn.traits.isFromUser) {
      if (lastSent.size > 0) lastSent.clear();
      [previous, returns] = [undefined, 0];
      continue;
    }
    const [own, back] = [lastSent.get(route.from), lastSent.get(route.to)];
    const isReturned = back?.traits.reversePairId === pairId;
    const isNamed = isHandoff && !!back?.traits.isHandoff;
    // Only the holder of a task can pass it on, so the other end's copy of a handoff does not count.
    const isPassedOn = previous === undefined || previous.traits.route.to === route.from;
    const isSameType = isReturned && back.traits.route.type === route.type;
    const isUnchanged = isReturned && turn.digest !== 0 && own?.digest === turn.digest;
    if (isHandoff || !own?.traits.isHandoff) lastSent.set(route.from, turn);
    if (!isPassedOn || !(isNamed || isSameType || isUnchanged)) continue;
    previous = turn;
    returns += isNamed || isUnchanged ? 1 : 0.5;
    if (returns >= RETURNS) return verdicts.give(turn, BUILT_IN.handoffLoop, 'broken', turns);
  }
}
