import { MAX_PAUSE_MS } from '../../../checks/conversation/edges.ts';

interface Timed {
  route: { type: string };
  /** In milliseconds, or NaN. */
  time: number;
}

/** Whether a conversation may have begun before its recording did, and may go on after it. */
export interface Cuts {
  atStart: boolean;
  atEnd: boolean;
}

/** For each conversation: it may be cut off if it lies within the longest pause of an edge. */
export function cutsOf(conversations: readonly (readonly Timed[])[]): Cuts[] {
  let [start, end, pause] = [Infinity, -Infinity, 0];
  // A type that only ever opens a conversation shows that nothing came before it.
  const inMiddle = new Set<string>();
  const ends = conversations.map((messages) => {
    const turns = messages
      .filter(({ time }) => !Number.isNaN(time))
      .sort((a, b) => a.time - b.time);
    const [first, last] = [turns[0], turns.at(-1)];
    if (!first || !last) return undefined;
    [start, end] = [Math.min(start, first.time), Math.max(end, last.time)];
    for (const [at, { route, time }] of turns.slice(1).entries()) {
      pause = Math.max(pause, Math.min(time - turns[at]!.time, MAX_PAUSE_MS));
      if (time > first.time) inMiddle.add(route.type);
    }
    return { first, last };
  });
  return ends.map((own) => ({
    atStart: !!own && own.first.time - pause <= start && inMiddle.has(own.first.route.type),
    atEnd: !!own && own.last.time + pause >= end,
  }));
}
