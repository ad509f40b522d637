import { MAX_PAUSE_MS } from '../../../checks/conversation/edges.ts';
import { groupBy } from '../../../support/lists.ts';
import { parseTime } from '../../../support/time.ts';

interface Timed {
  type: string;
  time?: unknown;
  conversationId?: string | undefined;
}

/** The conversations that may have begun before a recording did, and those that may go on after it. */
export function cutOff(messages: readonly Timed[]): Record<'atStart' | 'atEnd', Set<unknown>> {
  const timed = messages
    .map(({ type, time, conversationId }) => ({
      type,
      time: parseTime(time) ?? NaN,
      conversationId,
    }))
    .filter(({ time, conversationId }) => conversationId && !Number.isNaN(time))
    .sort((a, b) => a.time - b.time);
  const conversations = [...groupBy(timed, ({ conversationId }) => conversationId)];
  const inMiddle = new Set<string>();
  let pause = 0;
  for (const [, turns] of conversations) {
    for (const [at, { type, time }] of turns.slice(1).entries()) {
      pause = Math.max(pause, Math.min(time - turns[at]!.time, MAX_PAUSE_MS));
      if (time > turns[0]!.time) inMiddle.add(type);
    }
  }
  const those = (test: (turns: typeof timed) => boolean): Set<unknown> =>
    new Set(conversations.filter(([, turns]) => test(turns)).map(([id]) => id));
  return {
    atStart: those(([first]) => first!.time - pause <= timed[0]!.time && inMiddle.has(first!.type)),
    atEnd: those((turns) => turns.at(-1)!.time + pause >= timed.at(-1)!.time),
  };
}
