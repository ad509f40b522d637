import { asList, asName, asObject } from '../../protocols/fields.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import { decode, type Payload, resultOf, unpack } from './payloads.ts';
import { PYTHON_STRING, pythonString } from './python-repr.ts';

export interface ChatCall {
  kind: 'call';
  id: string | undefined;
  name: string;
  sent: Payload | undefined;
}

/** What matters of a model's messages, in any provider's or framework's form. */
export type ChatItem =
  | ChatCall
  | { kind: 'reply'; id: string | undefined; name: string | undefined; read: () => Payload }
  | { kind: 'user' | 'other'; text: string };

type Fields = Record<string, unknown>;

const CALL_TYPES = new Set<unknown>([
  'tool_call',
  'tool-call',
  'tool_use',
  'toolUse',
  'function_call',
  'mcp_tool_use',
]);
const CALL_KEYS = new Set([
  'tool_calls',
  'toolCalls',
  'invalid_tool_calls',
  'tool_call',
  'toolUse',
  'function_call',
  'functionCall',
]);
const REPLY_TYPES = new Set<unknown>([
  'tool_call_response',
  'tool-result',
  'tool_result',
  'toolResult',
  'function_call_output',
  'function_call_result',
  'mcp_tool_result',
]);
const REPLY_KEYS = new Set(['toolResult', 'function_response', 'functionResponse']);
const MEDIA_TYPES = new Set<unknown>(['blob', 'file', 'image', 'audio', 'document']);
/** The keys under which messages and their parts are found. */
const INNER_KEYS = [
  'request',
  'messages',
  'input',
  'prompt',
  'contents',
  'response',
  'choices',
  'candidates',
  'generations',
  'output',
  'message',
  'kwargs',
  'data',
  'content',
  'message_content',
  'parts',
  'text',
  ...CALL_KEYS,
  ...REPLY_KEYS,
];
const RANKS = new Map(INNER_KEYS.map((key, rank) => [key, rank]));
const ROLES = new Map<unknown, string>([
  ['human', 'user'],
  ['HumanMessage', 'user'],
  ['ai', 'assistant'],
  ['AIMessage', 'assistant'],
  ['system', 'system'],
  ['SystemMessage', 'system'],
]);
const CALL_REPR = new RegExp(
  String.raw`ResponseFunctionToolCall\(arguments=(${PYTHON_STRING}), call_id='([^']*)', name='([^']*)'`,
  'g',
);

const idOf = (node: Fields): string | undefined =>
  asName(
    node.tool_call_id ??
      node.call_id ??
      node.callId ??
      node.toolCallId ??
      node.tool_use_id ??
      node.toolUseId ??
      node.id,
  );

/** In the order of INNER_KEYS. A node has far fewer keys than that list. */
function innerKeysOf(node: Fields): string[] {
  const keys = [];
  for (const key in node) if (RANKS.has(key) && node[key]) keys.push(key);
  return keys.length > 1 ? keys.sort((a, b) => RANKS.get(a)! - RANKS.get(b)!) : keys;
}

/** Where the text around it is whole, broken JSON is what the model wrote, and no tracer's cut. */
function sentArguments(value: unknown, mayBeCut: boolean): Payload | undefined {
  if (value === undefined || value === null) return undefined;
  if (value === '') return { body: {} };
  const payload = decode(value);
  const isModelsFault =
    !mayBeCut &&
    typeof value === 'string' &&
    !/truncated|REDACTED|Scrubbed|^\{'|\.\.\.$/i.test(value);
  return payload.isUnknown && isModelsFault ? { body: jsonOrText(value) } : payload;
}

function replyOf(node: Fields): ChatItem {
  function read(): Payload {
    const given =
      node.response ?? node.result ?? node.output ?? node.content ?? node.contents ?? null;
    // The AI SDK says what kind of output it is.
    const { type, value } = asObject(given);
    const kind = 'toolCallId' in node && value !== undefined ? asName(type) : undefined;
    const payload = resultOf(kind ? value : given);
    const hasFailed =
      (node.is_error ?? node.isError) === true ||
      node.status === 'error' ||
      kind?.startsWith('error');
    return hasFailed ? { ...payload, isError: true } : payload;
  }
  return { kind: 'reply', id: idOf(node), name: asName(node.name ?? node.toolName), read };
}

/** The calls, replies and texts in messages. `mayBeCut` says that each field was an attribute of its own. */
export function readChat(messages: unknown, mayBeCut = false): ChatItem[] {
  const items: ChatItem[] = [];

  function addText(text: string, role: unknown): void {
    if (text === '') return;
    if (role !== 'user' && text.startsWith('Response')) {
      for (const [, sent = '', id, name = ''] of text.matchAll(CALL_REPR)) {
        items.push({ kind: 'call', id, name, sent: sentArguments(pythonString(sent), false) });
      }
    }
    items.push({ kind: role === 'user' ? 'user' : 'other', text });
  }

  function visit(node: unknown, role: unknown, key: string): void {
    if (typeof node === 'string')
      return addText(node, role ?? (/^(?:prompt|input)$/.test(key) ? 'user' : role));
    if (Array.isArray(node)) {
      for (const each of node) visit(each, role, key);
      return;
    }
    if (!isObject(node) || MEDIA_TYPES.has(node.type)) return;
    const called = isObject(node.function) ? node.function : node;
    const name = asName(called.name ?? node.toolName);
    if (
      name &&
      (CALL_KEYS.has(key) || CALL_TYPES.has(node.type) || (key === '' && 'toolCallId' in node))
    ) {
      const sent = sentArguments(called.arguments ?? node.args ?? node.input, mayBeCut);
      items.push({ kind: 'call', id: idOf(node), name, sent });
      return;
    }
    const isToolMessage =
      node.tool_call_id ||
      ((node.role === 'tool' || node.role === 'function') && typeof node.content === 'string');
    if (isToolMessage || REPLY_KEYS.has(key) || REPLY_TYPES.has(node.type)) {
      items.push(replyOf(node));
      return;
    }
    const ownRole = node.role ?? ROLES.get(node.type) ?? ROLES.get(asList(node.id).at(-1)) ?? role;
    const before = items.length;
    for (const inner of innerKeysOf(node))
      visit(CALL_KEYS.has(inner) ? unpack(node[inner]) : node[inner], ownRole, inner);
    // LangChain repeats here, as the provider wrote them, the calls that it has parsed.
    if (node.additional_kwargs && !items.slice(before).some(({ kind }) => kind === 'call')) {
      visit(node.additional_kwargs, ownRole, 'additional_kwargs');
    }
    if (ownRole !== role && ownRole === 'user') joinTexts(items, before);
  }

  visit(messages, undefined, '');
  return items;
}

/** The parts of one message of the user's are one turn. */
function joinTexts(items: ChatItem[], from: number): void {
  if (items.length - from < 2) return;
  const parts = items.splice(from);
  const texts = parts.flatMap((part) => (part.kind === 'user' ? [part.text] : []));
  for (const part of parts) if (part.kind !== 'user') items.push(part);
  if (texts.length > 0) items.push({ kind: 'user', text: texts.join('\n') });
}
