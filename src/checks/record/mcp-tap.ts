import { jsonOrText } from '../../support/json.ts';
import { asObject } from '../../protocols/fields.ts';
import type { McpDecoder } from '../../protocols/mcp.ts';
import { errorType, type WireLine } from '../../protocols/message.ts';
import { recordWire, type Tap } from '../../traffic/sinks/tap.ts';
import { resultType } from '../../model/route.ts';

/** The id of a JSON-RPC message that cannot be parsed. Libraries write it among the first keys, or last. */
const ID_IN_TEXT = /^\s*\{[^{]*?"id"\s*:\s*(\d+|"[^"]*")|"id"\s*:\s*(\d+|"[^"]*")[^{}]{0,40}\}\s*$/;

/** What stands for an answer that did not come as MCP. */
interface StandIn {
  kind: 'result' | 'error';
  body: unknown;
  status?: number | undefined;
}

function record(tap: Tap, { client, server, conversationId }: McpDecoder, line: WireLine): void {
  recordWire(tap, { ...line, conversationId }, { caller: client?.name, callee: server?.name });
}

/** Gives a line to each of these requests that is a tool call and still has no answer. */
export function recordUnanswered(
  tap: Tap,
  decoder: McpDecoder,
  ids: readonly unknown[],
  { kind, body, status }: StandIn,
): void {
  for (const id of ids) {
    const call = decoder.giveUp(id);
    if (!call) continue;
    const type = kind === 'result' ? resultType(call.type) : errorType(call.type, status);
    record(tap, decoder, { kind, type, body, callId: call.callId });
  }
}

function recordFromClient(tap: Tap, decoder: McpDecoder, message: unknown): void {
  const { method, params } = asObject(message);
  if (method === 'notifications/cancelled') {
    const body = 'the caller cancelled the call';
    recordUnanswered(tap, decoder, [asObject(params).requestId], { kind: 'error', body });
  }
  const request = decoder.fromClient(message);
  if (request && !request.repeat) record(tap, decoder, request);
}

function recordFromServer(tap: Tap, decoder: McpDecoder, message: unknown): void {
  // Python writes NaN, which no client can parse. Other text is a line of the server's log.
  if (typeof message === 'string' && message.includes('"jsonrpc"')) {
    const [, first, last] = ID_IN_TEXT.exec(message) ?? [];
    const id = jsonOrText(first ?? last ?? '');
    return recordUnanswered(tap, decoder, [id], { kind: 'result', body: message.trim() });
  }
  const answer = decoder.fromServer(message);
  if (!answer || answer.kind === 'tools' || answer.repeat) return;
  record(tap, decoder, answer.kind === 'text' ? { ...answer, kind: 'result' } : answer);
}

/** Records the tool calls or their answers in a JSON-RPC message, or in a batch of them. */
export function recordMcp(
  tap: Tap,
  decoder: McpDecoder,
  direction: 'fromClient' | 'fromServer',
  received: unknown,
): void {
  const recordOne = direction === 'fromClient' ? recordFromClient : recordFromServer;
  for (const each of Array.isArray(received) ? received : [received]) recordOne(tap, decoder, each);
}
