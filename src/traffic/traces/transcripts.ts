import { asList, asName, asObject } from '../../protocols/fields.ts';
import { Cache } from '../../support/cache.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { readChat } from './chat.ts';
import { findDefinition } from './definitions.ts';
import { type MessageWriter, UNNAMED_CALLER } from './message-writer.ts';

const ITEM_TYPES = new Set<unknown>(['function_call', 'function_call_output', 'reasoning']);
/** Providers' ids are at least this long. Shorter ones, such as `call_1`, recur in other conversations. */
const UNIQUE_ID_LENGTH = 20;
const ROLES = new Set<unknown>([
  'system',
  'developer',
  'user',
  'assistant',
  'tool',
  'function',
  'model',
]);

function isMessage(value: unknown): boolean {
  const item = asObject(value);
  if (ITEM_TYPES.has(item.type)) return 'call_id' in item || 'summary' in item;
  return ROLES.has(item.role) && ('content' in item || 'parts' in item || 'tool_calls' in item);
}

function hasMessages(document: unknown): boolean {
  const { messages, input, output, contents, choices } = asObject(document);
  return (
    [document, messages, input, output, contents].some((list) => asList(list).some(isMessage)) ||
    asList(choices).some((choice) => isMessage(asObject(choice).message))
  );
}

/** Reads the requests and responses of chat APIs, and their messages one by one. */
export class Transcripts {
  readonly #writer: MessageWriter;
  /** In a log of requests, each repeats the one before. These are the beginnings that were read. */
  readonly #read = new Cache<string, true>();

  constructor(writer: MessageWriter) {
    this.#writer = writer;
  }

  /** False if the document is no transcript. */
  add(document: unknown, origin: string): boolean {
    const { request, response, message, conversation_id, session_id, sessionId } =
      asObject(document);
    const isLoose = isMessage(document) || isMessage(message);
    if (!isLoose && ![document, request, response].some(hasMessages)) return false;
    const items = readChat(document).filter(({ kind }) => kind !== 'other');
    // The ids of calls tell conversations apart, where the first words may not.
    const opening = items.slice(0, items.findIndex(({ kind }) => kind === 'call') + 1 || undefined);
    const made = canonicalHash([origin, opening.filter(({ kind }) => kind !== 'reply')]).slice(
      0,
      16,
    );
    const conversationId =
      asName(conversation_id ?? session_id ?? sessionId) ??
      (isLoose ? canonicalHash(origin).slice(0, 16) : made);
    const hasIds = opening.some((item) => item.kind === 'call' && item.id);
    let beginning = conversationId;
    for (const [index, item] of items.entries()) {
      beginning = canonicalHash([beginning, item.kind === 'reply' ? (item.id ?? '') : item]);
      const key =
        item.kind === 'call' && (item.id?.length ?? 0) >= UNIQUE_ID_LENGTH
          ? canonicalHash(item)
          : beginning;
      if (hasIds && !isLoose && this.#read.get(key)) continue;
      this.#read.set(key, true);
      if (item.kind === 'user') this.#writer.userTurn(UNNAMED_CALLER, conversationId, item.text);
      else if (item.kind === 'reply') {
        const header = this.#writer.claim(item.id ?? item.name);
        if (header) this.#writer.answer(header, item.read());
      } else if (item.kind === 'call') {
        const { id, name, sent } = item;
        const header = {
          from: UNNAMED_CALLER,
          to: name,
          type: name,
          callId: id ?? `${made}-${index}`,
          conversationId,
        };
        this.#writer.counts.toolCalls++;
        this.#writer.send(header, sent ?? { body: {} }, undefined, findDefinition(document, name));
        this.#writer.unanswered.set(id ?? name, header);
      }
    }
    return true;
  }
}
