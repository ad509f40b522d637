// Guesses at rules from which types and ids occur together. The conversation checks then say which hold.
import { checkConversations } from '../../../checks/conversation/check-conversations.ts';
import { hashText } from '../../../checks/conversation/hash.ts';
import { clausesOf } from '../../../contracts/conversation-rules.ts';
import type { TrafficMessage } from '../../../model/message.ts';
import { requestOf, resultType } from '../../../model/route.ts';
import type { ConversationRule } from '../../../model/rule.ts';
import { isObject } from '../../../support/json.ts';
import { groupBy, obtain, sum } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { cutOff } from './cut-off.ts';
import { isDataKey, isIdName } from '../vocabulary.ts';

/** In characters of JSON. Past it, a share of the conversations is kept. */
const MAX_KEPT = 2 ** 25;
const CHARACTERS_A_MESSAGE = 400;
/** A rule that held in this many conversations fails in under 10% of them, with 95% confidence. */
const MIN_CASES = 30;
const MIN_DISTINCT_IDS = 10;
const MAX_CHANCE = 1e-6;
const MAX_GUESSES = 400;
const NO_CONVERSATIONS = new Set<unknown>();
/** Calls that only read. Repeating one does no harm, so they get no `atMost` rule. */
const ONLY_READS = /(^|[._-])(get|list|find|search|read|fetch|lookup|query|check)($|[._A-Z-])/;

type MinedMessage = Omit<TrafficMessage, 'side' | 'time'> & {
  side?: string | undefined;
  time?: unknown;
};
type KeptMessage = Omit<MinedMessage, 'body'> & { text: string };

export interface MinedConversationRule {
  rule: ConversationRule;
  /** The messages of `each` that met it. */
  support: number;
}

/** The fields of a body that are named like ids, at its top and in its lists. */
function idsIn(body: unknown, pointer = ''): [pointer: string, id: string][] {
  if (Array.isArray(body))
    return pointer.includes('*') ? [] : body.flatMap((item) => idsIn(item, `${pointer}/*`));
  if (!isObject(body)) return [];
  return Object.entries(body).flatMap(([key, value]): [string, string][] => {
    if (isDataKey(key)) return [];
    const place = childPointer(pointer, key);
    const isId = (each: unknown): boolean =>
      typeof each === 'number' || (typeof each === 'string' && /^\S+$/.test(each));
    if (isIdName(key) && isId(value)) return [[place, String(value)]];
    if (!Array.isArray(value)) return [];
    return isIdName(key)
      ? value.filter(isId).map((id) => [place, String(id)])
      : idsIn(value, place);
  });
}

const callOf = (type: string): string => requestOf({ type })?.type ?? type;

/** How often each type occurs in each group of messages that belong together. */
type Groups = Map<string, number>[];

/** Rules that ask for a type which is in every group with `each`. */
function orderGuesses(groups: Groups, by: ConversationRule['by']): ConversationRule[] {
  const byType = groupBy(
    groups.flatMap((group) => [...group.keys()].map((type) => ({ type, group }))),
    ({ type }) => type,
  );
  const shareOf = (type: string): number => (byType.get(type)?.length ?? 0) / groups.length;
  return [...byType].flatMap(([each, found]) => {
    if (found.length < MIN_CASES || callOf(each) !== each) return [];
    const always = [...found[0]!.group.keys()].filter(
      (type) =>
        callOf(type) !== each &&
        (type === callOf(type) || type === resultType(callOf(type))) &&
        found.every(({ group }) => group.has(type)) &&
        // Two messages do not share an id by chance, but a common type may be in every conversation.
        (by !== undefined || shareOf(type) ** found.length <= MAX_CHANCE),
    );
    // The rarest says most, and a reply says more than its call.
    const ranked = always.toSorted((a, b) => shareOf(a) - shareOf(b) || b.length - a.length);
    const keyed = by === undefined ? {} : { by };
    const others = [...byType].filter(([type]) => type !== each && type === callOf(type));
    const uses = others.flatMap(([type, all]) => all.map(({ group }) => group.get(type) === 1));
    const isOnce =
      by !== undefined &&
      !ONLY_READS.test(each) &&
      found.every(({ group }) => group.get(each) === 1) &&
      (uses.filter(Boolean).length / uses.length) ** found.length <= MAX_CHANCE;
    return [
      ...ranked.map((after) => ({ each, after, ...keyed })),
      // oxlint-disable-next-line unicorn/no-thenable -- The name is that of the configuration.
      ...ranked.map((then) => ({ each, then, ...keyed })),
      ...(isOnce ? [{ each, atMost: 1, ...keyed }] : []),
    ];
  });
}

function groupsOf(entries: readonly { group: string; message: MinedMessage }[]): Groups {
  return [...groupBy(entries, ({ group }) => group).values()].map((together) => {
    const counts = new Map<string, number>();
    // Both ends may have recorded a message, so one end's count is taken.
    for (const ofSide of groupBy(
      together,
      ({ message }) => `${message.type} ${message.side}`,
    ).values()) {
      const { type } = ofSide[0]!.message;
      counts.set(type, Math.max(counts.get(type) ?? 0, ofSide.length));
    }
    return counts;
  });
}

function guesses(messages: readonly MinedMessage[]): ConversationRule[] {
  const hasConversations = messages.some(({ conversationId }) => conversationId);
  const ids = messages.flatMap((message) =>
    idsIn(message.body).map(([pointer, id]) => ({ message, pointer, id })),
  );
  const byPointer = [...groupBy(ids, ({ pointer }) => pointer)];
  const isVaried = (found: typeof ids): boolean =>
    new Set(found.map(({ id }) => id)).size >= MIN_DISTINCT_IDS;
  const keyed = byPointer
    .filter(([pointer, found]) => !pointer.includes('*') && isVaried(found))
    .flatMap(([pointer, found]) => {
      const entries = found.map(({ message, id }) => ({
        message,
        group: JSON.stringify([message.conversationId, id]),
      }));
      return orderGuesses(
        groupsOf(entries),
        hasConversations ? ['conversation', pointer] : pointer,
      );
    });
  if (!hasConversations) return keyed;
  const grounded = byPointer.flatMap(([pointer, found]) =>
    [...groupBy(found, ({ message }) => message.type)]
      .filter(([type, own]) => {
        const conversations = new Set(own.map(({ message }) => message.conversationId));
        // A short id occurs in some text by chance.
        const isTelling = own.every(({ id }) => id.length >= 4) && isVaried(own);
        return type === callOf(type) && isTelling && conversations.size >= MIN_CASES;
      })
      .map(([each]) => ({ each, grounded: [pointer] })),
  );
  const entries = messages.flatMap((message) =>
    message.conversationId ? [{ message, group: message.conversationId }] : [],
  );
  return [...grounded, ...keyed, ...orderGuesses(groupsOf(entries), undefined)];
}

export class ConversationRuleMiner {
  /** One of so many conversations is kept. */
  keptOneIn = 1;
  #kept: KeptMessage[] = [];
  #size = 0;

  add(
    { from, to, type, time, side, callId, conversationId, redacted, masked }: MinedMessage,
    text: string,
  ): void {
    const kept = { from, to, type, time, side, callId, conversationId, redacted, masked, text };
    if (!this.#keeps(kept)) return;
    this.#kept.push(kept);
    this.#size += text.length + CHARACTERS_A_MESSAGE;
    while (this.#size > MAX_KEPT) {
      this.keptOneIn *= 2;
      this.#kept = this.#kept.filter((each) => this.#keeps(each));
      this.#size = sum(this.#kept, (each) => each.text.length + CHARACTERS_A_MESSAGE);
    }
  }

  #keeps({ conversationId }: KeptMessage): boolean {
    if (this.keptOneIn === 1) return true;
    return (
      !!conversationId &&
      this.keptOneIn < 2 ** 30 &&
      Math.abs(hashText(conversationId)) % this.keptOneIn === 1
    );
  }

  /** For each type, the best rule of each kind that no message broke. */
  finish(): MinedConversationRule[] {
    const messages = this.#kept.map(({ text, ...rest }) => ({
      ...rest,
      body: JSON.parse(text) as unknown,
    }));
    const isPlain = ({ each, after, then }: ConversationRule): boolean =>
      !/[*?]/.test(String([each, after, then]));
    const { atStart, atEnd } = cutOff(messages);
    const without = (cut: Set<unknown>): MinedMessage[] =>
      messages.filter(({ conversationId }) => !cut.has(conversationId));
    const rules = guesses(without(new Set([...atStart, ...atEnd])))
      .filter(isPlain)
      .slice(0, MAX_GUESSES);
    // A conversation that an edge of the recording cut off says nothing about what lies beyond it.
    const byCut = groupBy(rules, ({ then, atMost }) =>
      then ? atEnd : atMost ? NO_CONVERSATIONS : atStart,
    );
    const reports = new Map(
      [...byCut]
        .flatMap(([cut, own]) => checkConversations(without(cut), { rules: own }).rules)
        .map((each) => [each.rule, each]),
    );
    const best = new Map<string, MinedConversationRule>();
    for (const rule of rules) {
      const { text, keyword, place } = clausesOf([rule])[0]!;
      const { holds = 0, broken = 0 } = reports.get(text) ?? {};
      if (broken > 0 || holds < MIN_CASES) continue;
      obtain(best, JSON.stringify([rule.each, keyword, place]), () => ({ rule, support: holds }));
    }
    return [...best.values()];
  }
}
