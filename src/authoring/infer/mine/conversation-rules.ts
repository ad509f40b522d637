// Keeps a bounded part of the traffic, and has the conversation checks say which guesses hold in it.
import { checkConversations } from '../../../checks/conversation/check-conversations.ts';
import { clausesOf } from '../../../contracts/conversation-rules.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import type { ConversationRule } from '../../../model/rule.ts';
import { append, groupBy, obtain } from '../../../support/lists.ts';
import { parseTime } from '../../../support/time.ts';
import { UnitSamples } from '../../../support/unit-samples.ts';
import type { Marks } from '../../../traffic/masking/masked-body.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import { type Cuts, cutsOf } from './cut-off.ts';
import {
  CASES_OF_A_LAW,
  type Guess,
  guessById,
  guessInConversations,
  idsIn,
  type MinedMessage,
} from './guesses.ts';

/** In characters: the conversations that are kept, and the messages that belong to none. */
const [MAX_KEPT, MAX_LOOSE] = [2 ** 24, 2 ** 24];
/** What a kept message costs beside its body. */
const MESSAGE_OVERHEAD = 200;
const MAX_GUESSES = 400;
/** So many conversations are parsed and checked at a time. */
const BATCH = 50;
const ALL = '';

interface KeptMessage {
  /** One object for all that an end recorded on a route. */
  route: Route & { side: string };
  time: number;
  callId: string | undefined;
  marks: Marks | undefined;
  text: string;
}

export interface MinedConversationRule {
  rule: ConversationRule;
  /** The messages of `each` that met it. */
  support: number;
}

const revive = (kept: readonly KeptMessage[], conversationId: string): MinedMessage[] =>
  kept.map(({ route: { from, to, type, side }, time, callId, marks, text }) => ({
    from,
    to,
    type,
    side,
    time,
    callId,
    conversationId,
    body: JSON.parse(text),
    ...marks,
  }));

/** A conversation that an edge of the recording cut off says nothing about what lies beyond it. */
const canJudge = ({ then, atMost }: ConversationRule, { atStart, atEnd }: Cuts): boolean =>
  atMost !== undefined || (then ? !atEnd : !atStart);

/** A type with a wildcard in its name would be read as a glob. */
const isPlain = ({ rule: { each, after, then } }: Guess): boolean =>
  !/[*?]/.test(String([each, after, then]));

/** The guesses about these conversations that none of them broke, and that enough of them met. */
function mine(
  conversations: readonly KeptMessage[][],
  guess: (wholes: Iterable<MinedMessage[]>) => Guess[],
): MinedConversationRule[] {
  const cuts = cutsOf(conversations);
  function* wholes(): Generator<MinedMessage[]> {
    for (const [at, { atStart, atEnd }] of cuts.entries())
      if (!atStart && !atEnd) yield revive(conversations[at]!, `${at}`);
  }
  const guesses = guess(wholes()).filter(isPlain).slice(0, MAX_GUESSES);
  const unbroken = new Map(
    guesses.map((each) => [clausesOf([each.rule])[0]!.text, { ...each, support: 0 }]),
  );
  for (const alike of groupBy([...cuts.keys()], (at) => JSON.stringify(cuts[at])).values()) {
    for (let first = 0; first < alike.length; first += BATCH) {
      const rules = [...unbroken.values()]
        .map(({ rule }) => rule)
        .filter((rule) => canJudge(rule, cuts[alike[0]!]!));
      if (rules.length === 0) break;
      const messages = alike
        .slice(first, first + BATCH)
        .flatMap((at) => revive(conversations[at]!, `${at}`));
      for (const { rule, holds, broken } of checkConversations(messages, { rules }).rules) {
        if (broken > 0) unbroken.delete(rule);
        else unbroken.get(rule)!.support += holds;
      }
    }
  }
  // Masks may have left too few messages that could be judged.
  return [...unbroken.values()]
    .filter(({ support, needed }) => support >= needed)
    .map(({ rule, support }) => ({ rule, support }));
}

/** Where there are no conversations, the messages with one id stand for one. */
function mineById(messages: readonly KeptMessage[]): MinedConversationRule[] {
  const byPointer = new Map<string, Map<string, KeptMessage[]>>();
  for (const message of messages) {
    for (const [pointer, id] of idsIn(JSON.parse(message.text)))
      append(
        obtain(byPointer, pointer, () => new Map<string, KeptMessage[]>()),
        id,
        message,
      );
  }
  return [...byPointer]
    .filter(([pointer, byId]) => !pointer.includes('*') && byId.size >= CASES_OF_A_LAW)
    .flatMap(([pointer, byId]) => mine([...byId.values()], (wholes) => guessById(wholes, pointer)));
}

export class ConversationRuleMiner {
  readonly #conversations = new UnitSamples<KeptMessage[]>(MAX_KEPT, () => [], Infinity);
  /** The first messages that have no conversation. */
  readonly #loose: KeptMessage[] = [];
  #looseSize = 0;
  readonly #routes = new Map<string, KeptMessage['route']>();

  add(message: RecordedMessage, text: () => string): void {
    const keepIn = (list: KeptMessage[]): number => {
      const { from, to, type, side, time, callId, redacted, masked } = message;
      list.push({
        route: obtain(this.#routes, routeKey(message) + side, () => ({ from, to, type, side })),
        time: parseTime(time) ?? NaN,
        callId,
        marks: redacted.length > 0 ? { redacted, masked } : undefined,
        text: text(),
      });
      return text().length + MESSAGE_OVERHEAD;
    };
    if (message.conversationId) this.#conversations.update(ALL, message.conversationId, keepIn);
    else if (this.#looseSize < MAX_LOOSE) this.#looseSize += keepIn(this.#loose);
  }

  /** Some of the traffic was not kept, and may break a rule. */
  get isPartial(): boolean {
    return this.#conversations.shareOf(ALL) < 1 || this.#looseSize >= MAX_LOOSE;
  }

  /** For each type, the best rule of each kind that no message broke. */
  finish(): MinedConversationRule[] {
    const conversations = this.#conversations.of(ALL);
    // A rule by id alone would also judge the messages of its types that are in conversations.
    const inConversations = new Set(conversations.flat().map(({ route }) => route.type));
    const mined = [
      ...mine(conversations, guessInConversations),
      ...mineById(this.#loose.filter(({ route }) => !inConversations.has(route.type))),
    ];
    const kinds = groupBy(mined, ({ rule }) => {
      const { keyword, place } = clausesOf([rule])[0]!;
      return JSON.stringify([rule.each, keyword, place]);
    });
    return [...kinds.values()].map(([best]) => best!);
  }
}
