import { BUILT_IN, type VerdictSink } from './verdicts.ts';
import type { Turn } from './turn.ts';

/** How many earlier calls with one id are looked at. Ids are reused, and both ends record them. */
const MAX_WITH_SAME_ID = 16;
/** Looking through so few messages is quicker than making a table of them. */
const SHORT = 32;
/** The clocks of two agents may put a reply this long before its call. */
const MAX_SKEW_MS = 5000;

export const isCall = ({ traits, call }: Turn): boolean => call !== 0 && !traits.isReply;

/** A call or its reply may lack the conversation's id, but they cannot have two. */
const mayAnswer = (reply: Turn, call: Turn): boolean =>
  reply.traits.pairId === call.traits.reversePairId &&
  (reply.conversation === call.conversation || reply.conversation === 0 || call.conversation === 0);

/** Whatever comes back under a call's id answers it, as the events of a task do. */
function answer(reply: Turn, latest: Turn | undefined): void {
  for (let call = latest, n = 0; call && n < MAX_WITH_SAME_ID; call = call.previousWithId, n++) {
    if (!mayAnswer(reply, call)) continue;
    call.partner ??= reply;
    if (!reply.traits.isReply || reply.traits.callRouteId === call.traits.routeId)
      reply.partner ??= call;
  }
}

function lastCall(turns: readonly Turn[], before: number, id: number): Turn | undefined {
  for (let at = before - 1; at >= 0; at--) {
    const turn = turns[at] as Turn;
    if (turn.call === id && !turn.traits.isReply) return turn;
  }
  return undefined;
}

/** Links the calls and replies of sorted turns, by setting `partner` and `previousWithId`. */
export function pairCalls(turns: readonly Turn[]): void {
  const byId = turns.length > SHORT ? new Map<number, Turn>() : undefined;
  let orphans: Turn[] | undefined;
  for (let at = 0; at < turns.length; at++) {
    const turn = turns[at] as Turn;
    const { traits, call } = turn;
    if (call === 0) continue;
    const known = byId ? byId.get(call) : lastCall(turns, at, call);
    if (traits.isReply) turn.partner = undefined;
    else byId?.set(call, turn);
    if (known && (traits.isReply || traits.pairId !== traits.reversePairId)) answer(turn, known);
    if (!traits.isReply) turn.previousWithId = known;
    else if (!turn.partner) (orphans ??= []).push(turn);
  }
  for (const reply of orphans ?? []) {
    const call = byId ? byId.get(reply.call) : lastCall(turns, turns.length, reply.call);
    const isTaken = call?.partner?.traits.side === reply.traits.side && call.partner !== reply;
    if (call && !isTaken && !(call.time - reply.time > MAX_SKEW_MS)) answer(reply, call);
  }
}

const areAlike = (a: Turn, b: Turn): boolean =>
  a.traits.id === b.traits.id && a.digest === b.digest && a.digest !== 0;

/** The earlier call with the same id and body that the same end recorded. */
export function originalOf(turn: Turn): Turn | undefined {
  for (
    let call = turn.previousWithId, n = 0;
    call && n < MAX_WITH_SAME_ID;
    call = call.previousWithId, n++
  ) {
    if (areAlike(call, turn) && call.conversation === turn.conversation) return call;
  }
  return undefined;
}

/** Finds the calls of one conversation that run twice, and those that fail twice in the same way. */
export function judgeRepeats(turns: readonly Turn[], verdicts: VerdictSink): void {
  const alike = new Map<number, Turn>();
  const answered = new Set<Turn>();
  for (const turn of turns) {
    if (turn.traits.isReply) answered.add(turn);
    if (!isCall(turn)) continue;
    const key = turn.digest ^ turn.traits.id;
    const earlier = alike.get(key);
    alike.set(key, turn);
    if (!earlier || !areAlike(earlier, turn) || !earlier.partner?.traits.isReply) continue;
    if (!answered.has(earlier.partner)) {
      if (!originalOf(turn)) verdicts.give(turn, BUILT_IN.duplicate, 'broken', turns, earlier);
    } else if (earlier.partner.traits.isError && turn.partner?.traits.isError)
      verdicts.give(turn, BUILT_IN.repeatedFailure, 'broken', turns, earlier);
  }
}

/** Most conversations have no two calls alike. For a short one that is quickly seen. */
export function mayRepeat(turns: readonly Turn[]): boolean {
  if (turns.length > SHORT) return true;
  for (let at = 1; at < turns.length; at++) {
    const turn = turns[at] as Turn;
    if (!isCall(turn)) continue;
    for (let before = 0; before < at; before++)
      if (areAlike(turns[before] as Turn, turn)) return true;
  }
  return false;
}
