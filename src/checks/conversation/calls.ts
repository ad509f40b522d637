import { BUILT_IN, type Verdicts } from './verdicts.ts';
import type { Turn } from './turn.ts';

/** How many earlier calls with one id are looked at. Ids are reused, and both ends record them. */
const MAX_TWINS = 16;
/** Looking through so few messages is quicker than making a table of them. */
const SHORT = 32;
/** The clocks of two agents may put a reply this long before its call. */
const MAX_SKEW_MS = 5000;

export const isCall = ({ kind, call }: Turn): boolean => call !== 0 && !kind.isReply;

/** A call or its reply may lack the conversation's id, but they cannot have two. */
const mayAnswer = (reply: Turn, call: Turn): boolean =>
  reply.kind.pairId === call.kind.reversePairId &&
  (reply.conversation === call.conversation || reply.conversation === 0 || call.conversation === 0);

/** Whatever comes back under a call's id answers it, as the events of a task do. */
function answer(reply: Turn, latest: Turn | undefined): void {
  for (let call = latest, n = 0; call && n < MAX_TWINS; call = call.twin, n++) {
    if (!mayAnswer(reply, call)) continue;
    call.partner ??= reply;
    if (!reply.kind.isReply || reply.kind.callRouteId === call.kind.routeId) reply.partner ??= call;
  }
}

function lastCall(turns: readonly Turn[], before: number, id: number): Turn | undefined {
  for (let at = before - 1; at >= 0; at--) {
    const turn = turns[at] as Turn;
    if (turn.call === id && !turn.kind.isReply) return turn;
  }
  return undefined;
}

/** Sets `partner` and `twin` of sorted turns. */
export function pairCalls(turns: readonly Turn[]): void {
  const byId = turns.length > SHORT ? new Map<number, Turn>() : undefined;
  let orphans: Turn[] | undefined;
  for (let at = 0; at < turns.length; at++) {
    const turn = turns[at] as Turn;
    const { kind, call } = turn;
    if (call === 0) continue;
    const known = byId ? byId.get(call) : lastCall(turns, at, call);
    if (kind.isReply) turn.partner = undefined;
    else byId?.set(call, turn);
    if (known && (kind.isReply || kind.pairId !== kind.reversePairId)) answer(turn, known);
    if (!kind.isReply) turn.twin = known;
    else if (!turn.partner) (orphans ??= []).push(turn);
  }
  for (const reply of orphans ?? []) {
    const call = byId ? byId.get(reply.call) : lastCall(turns, turns.length, reply.call);
    const isTaken = call?.partner?.kind.side === reply.kind.side && call.partner !== reply;
    if (call && !isTaken && !(call.time - reply.time > MAX_SKEW_MS)) answer(reply, call);
  }
}

const areAlike = (a: Turn, b: Turn): boolean =>
  a.digest === b.digest && a.digest !== 0 && a.kind.id === b.kind.id;

/** The earlier call with the same id and body that the same end recorded. */
export function originalOf(turn: Turn): Turn | undefined {
  for (let call = turn.twin, n = 0; call && n < MAX_TWINS; call = call.twin, n++) {
    if (areAlike(call, turn) && call.conversation === turn.conversation) return call;
  }
  return undefined;
}

/** Finds the calls of one conversation that run twice, and those that fail twice in the same way. */
export function judgeRepeats(turns: readonly Turn[], verdicts: Verdicts): void {
  const alike = new Map<number, Turn>();
  const answered = new Set<Turn>();
  for (const turn of turns) {
    if (turn.kind.isReply) answered.add(turn);
    if (!isCall(turn)) continue;
    const key = turn.digest ^ turn.kind.id;
    const earlier = alike.get(key);
    alike.set(key, turn);
    if (!earlier || !areAlike(earlier, turn) || !earlier.partner?.kind.isReply) continue;
    if (!answered.has(earlier.partner)) {
      if (!originalOf(turn)) verdicts.give(turn, BUILT_IN.duplicate, 'broken', turns, earlier);
    } else if (earlier.partner.kind.isError && turn.partner?.kind.isError)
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
