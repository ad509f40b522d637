// Guesses at conversation rules from which types and ids occur together, and says how much evidence
// each needs. Support alone cannot tell a law from a habit: a caller that nearly always does a
// thing may well do so 50 times running. So a guess that looks like a habit needs ten times as much.
import type { TrafficMessage } from '../../../model/message.ts';
import { requestOf, resultType } from '../../../model/route.ts';
import type { ConversationRule } from '../../../model/rule.ts';
import { countOnce } from '../../../model/sides.ts';
import { isObject } from '../../../support/json.ts';
import { append, groupBy, obtain } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { isDataKey, isIdName, onlyReads } from '../vocabulary.ts';

/** With 95% confidence, what held in 30 conversations fails in under 10% of them, and in 300 under 1%. */
export const CASES_OF_A_LAW = 30;
const CASES_OF_A_HABIT = 300;
const MIN_DISTINCT_IDS = 10;
/** A shorter id occurs in some text by chance. */
const MIN_ID_LENGTH = 4;
const MAX_CHANCE = 1e-6;

export type MinedMessage = Omit<TrafficMessage, 'side' | 'time'> & { side: string; time: unknown };

export interface Guess {
  rule: ConversationRule;
  /** The conversations that it must have held in. */
  needed: number;
}

/** The fields of a body that are named like ids, at its top and in its lists. */
export function idsIn(body: unknown, pointer = ''): [pointer: string, id: string][] {
  if (Array.isArray(body))
    return pointer.includes('*') ? [] : body.flatMap((item) => idsIn(item, `${pointer}/*`));
  if (!isObject(body)) return [];
  return Object.entries(body).flatMap(([key, value]): [string, string][] => {
    const isId = isIdName(key);
    if ((!isId && !Array.isArray(value)) || isDataKey(key)) return [];
    const place = childPointer(pointer, key);
    if (!isId) return idsIn(value, place);
    return [value]
      .flat()
      .filter((id) => typeof id === 'number' || (typeof id === 'string' && /^\S+$/.test(id)))
      .map((id) => [place, String(id)]);
  });
}

const callOf = (type: string): string => requestOf({ type })?.type ?? type;
const isCall = (type: string): boolean => callOf(type) === type;
const isError = (type: string): boolean => !isCall(type) && type !== resultType(callOf(type));

/** Messages that belong together: those of a conversation, or those with one id in it. */
interface Group {
  conversation: number;
  /** How often each type occurs. */
  counts: Map<string, number>;
}

function groupOf(messages: readonly MinedMessage[], conversation: number): Group {
  const counts = new Map<string, number>();
  for (const [type, own] of groupBy(messages, (message) => message.type))
    counts.set(type, own.length === 1 ? 1 : countOnce(own.map(({ side }) => [side, 1])));
  return { conversation, counts };
}

/** What one type has sent at one pointer. */
interface SentIds {
  rule: ConversationRule & { each: string };
  conversations: Set<number>;
  /** No more than are needed to tell that they vary. */
  distinct: Set<string>;
  areLong: boolean;
}

function noteId(distinct: Set<string>, id: string): void {
  if (distinct.size < MIN_DISTINCT_IDS) distinct.add(id);
}

function guessIf(rule: ConversationRule, cases: number, mayBeHabit: boolean): Guess[] {
  const needed = mayBeHabit ? CASES_OF_A_HABIT : CASES_OF_A_LAW;
  return cases >= needed ? [{ rule, needed }] : [];
}

const shareWith = (groups: readonly Group[], type: string): number =>
  groups.filter(({ counts }) => counts.has(type)).length / groups.length;

/** The `after`, `then` and `atMost` that these groups suggest. Of each kind, the best comes first. */
function orderGuesses(groups: readonly Group[], by?: ConversationRule['by']): Guess[] {
  const byType = new Map<string, Group[]>();
  for (const group of groups) for (const type of group.counts.keys()) append(byType, type, group);
  const shareOf = (type: string): number => byType.get(type)!.length / groups.length;
  const calls = [...byType.keys()].filter(isCall);
  const keyed = by === undefined ? {} : { by };

  return calls.flatMap((each) => {
    const own = byType.get(each)!;
    const cases = new Set(own.map(({ conversation }) => conversation)).size;
    if (cases < CASES_OF_A_LAW) return [];
    /** Whether so many cases would hardly all show what has this chance in one. */
    const beats = (chance: number): boolean => chance ** cases <= MAX_CHANCE;
    const always = [...own[0]!.counts.keys()].filter((type) => shareWith(own, type) === 1);
    const partners = always
      // Two messages do not share an id by chance, but a common type may be in every conversation.
      .filter((type) => callOf(type) !== each && (by !== undefined || beats(shareOf(type))))
      // The rarest says most, and a reply says more than its call.
      .sort((a, b) => shareOf(a) - shareOf(b) || b.length - a.length);

    const ofOtherActions = calls
      .filter((type) => !onlyReads(type) && !always.includes(type))
      .flatMap((type) => byType.get(type)!);
    /** Other actions nearly always have it too, and were carried out when they had not. */
    function isSkippedElsewhere(partner: string): boolean {
      const share = shareWith(ofOtherActions, partner);
      return share < 1 && !beats(share);
    }

    const after = partners.flatMap((partner) => {
      // An id that only the reply holds came from there. To look up a known one is mere care.
      const givesId = by !== undefined && !isCall(partner) && shareWith(own, callOf(partner)) < 1;
      const mayBeHabit = !givesId && (onlyReads(partner) || isSkippedElsewhere(partner));
      return guessIf({ each, after: partner, ...keyed }, cases, mayBeHabit);
    });
    // A read obliges its caller to nothing, and does no harm when it is repeated.
    if (onlyReads(each)) return after;
    const then = partners.flatMap((partner) => {
      const mayBeHabit = onlyReads(partner) || isSkippedElsewhere(partner);
      // oxlint-disable-next-line unicorn/no-thenable -- The name is that of the configuration.
      return guessIf({ each, then: partner, ...keyed }, cases, mayBeHabit);
    });
    if (by === undefined || own.some(({ counts }) => counts.get(each)! > 1))
      return [...after, ...then];
    // That one call is never repeated says something only where others are.
    const areOnce = calls
      .filter((type) => type !== each)
      .flatMap((type) => byType.get(type)!.map(({ counts }) => counts.get(type) === 1));
    const isUsual = !beats(areOnce.filter(Boolean).length / areOnce.length);
    return [...after, ...then, ...guessIf({ each, atMost: 1, by }, cases, isUsual)];
  });
}

/** A call that its callee refused shows neither what the callee needs nor what it lets pass. */
function withoutRefused(messages: readonly MinedMessage[]): MinedMessage[] {
  const keyOf = ({ type, callId }: MinedMessage): string => `${callOf(type)} ${callId}`;
  const errors = messages.filter(({ type, callId }) => isError(type) && callId !== undefined);
  const refused = new Set(errors.map(keyOf));
  return messages.filter(
    (each) => !isError(each.type) && !(refused.size > 0 && refused.has(keyOf(each))),
  );
}

/** The guesses for whole conversations, which are read one at a time. */
export function guessInConversations(conversations: Iterable<MinedMessage[]>): Guess[] {
  const wholes: Group[] = [];
  const byPointer = new Map<string, { groups: Group[]; distinct: Set<string> }>();
  const sent = new Map<string, SentIds>();
  for (const all of conversations) {
    const [messages, conversation] = [withoutRefused(all), wholes.length];
    wholes.push(groupOf(messages, conversation));
    const withId = new Map<string, Map<string, MinedMessage[]>>();
    for (const message of messages) {
      for (const [pointer, id] of idsIn(message.body)) {
        if (!pointer.includes('*'))
          append(
            obtain(withId, pointer, () => new Map<string, MinedMessage[]>()),
            id,
            message,
          );
        if (!isCall(message.type)) continue;
        const ids = obtain(sent, `${message.type}\n${pointer}`, () => ({
          rule: { each: message.type, grounded: [pointer] },
          conversations: new Set<number>(),
          distinct: new Set<string>(),
          areLong: true,
        }));
        ids.conversations.add(conversation);
        ids.areLong &&= id.length >= MIN_ID_LENGTH;
        noteId(ids.distinct, id);
      }
    }
    for (const [pointer, byId] of withId) {
      const { groups, distinct } = obtain(byPointer, pointer, () => ({
        groups: [],
        distinct: new Set<string>(),
      }));
      for (const [id, together] of byId) {
        groups.push(groupOf(together, conversation));
        noteId(distinct, id);
      }
    }
  }
  const isVaried = ({ distinct }: { distinct: Set<string> }): boolean =>
    distinct.size >= MIN_DISTINCT_IDS;
  return [
    ...[...sent.values()]
      .filter((ids) => ids.areLong && isVaried(ids))
      // A caller may fairly try an id in a read, since the worst that it gets is an error.
      .flatMap(({ rule, conversations: { size } }) => guessIf(rule, size, onlyReads(rule.each))),
    ...[...byPointer]
      .filter(([, found]) => isVaried(found))
      .flatMap(([pointer, { groups }]) => orderGuesses(groups, ['conversation', pointer])),
    ...orderGuesses(wholes),
  ];
}

/** The guesses for traffic without conversations. Each list has the messages with one id at `pointer`. */
export function guessById(sameIds: Iterable<MinedMessage[]>, pointer: string): Guess[] {
  return orderGuesses(
    Array.from(sameIds, (messages, at) => groupOf(withoutRefused(messages), at)),
    pointer,
  );
}
