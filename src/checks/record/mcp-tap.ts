import { jsonOrText } from '../../support/json.ts';
import { asObject } from '../../protocols/fields.ts';
import { CANCELLED, type McpCall, type McpDecoder } from '../../protocols/mcp.ts';
import { errorType, type WireLine } from '../../protocols/message.ts';
import { recordWire, type Tap } from '../../traffic/sinks/tap.ts';
import { resultType } from '../../model/route.ts';

/** The id of a JSON-RPC message that cannot be parsed. Libraries write it among the first keys, or last. */
const ID_IN_TEXT = /^\s*\{[^{]*?"id"\s*:\s*(\d+|"[^"]*")|"id"\s*:\s*(\d+|"[^"]*")[^{}]{0,40}\}\s*$/;

/** A message of a call, or what stands for an answer that did not come as MCP. */
interface Said extends Pick<WireLine, 'kind' | 'body'> {
  status?: number | undefined;
}

function record(tap: Tap, { client, server }: McpDecoder, call: McpCall, said: Said): void {
  const { kind, body, status } = said;
  const { type: tool, callId, conversationId } = call;
  const type =
    kind === 'request' ? tool : kind === 'result' ? resultType(tool) : errorType(tool, status);
  const line = { kind, type, body, callId, conversationId };
  recordWire(tap, line, { caller: client?.name, callee: server?.name });
}

/** Gives a line to each of these requests that is a tool call and still has no answer. */
export function recordUnanswered(
  tap: Tap,
  decoder: McpDecoder,
  ids: readonly unknown[],
  standIn: Said,
): void {
  for (const id of ids) {
    const call = decoder.giveUp(id);
    if (call) record(tap, decoder, call, standIn);
  }
}

function recordFromClient(tap: Tap, decoder: McpDecoder, message: unknown): void {
  const { method, params } = asObject(message);
  if (method === 'notifications/cancelled') {
    recordUnanswered(tap, decoder, [asObject(params).requestId], {
      kind: 'error',
      body: CANCELLED,
    });
  }
  const request = decoder.fromClient(message);
  if (request && !request.repeat) record(tap, decoder, request.call, request);
}

function recordFromServer(tap: Tap, decoder: McpDecoder, message: unknown): void {
  // Python writes NaN, which no client can parse. Other text is a line of the server's log.
  if (typeof message === 'string' && message.includes('"jsonrpc"')) {
    const [, first, last] = ID_IN_TEXT.exec(message) ?? [];
    const id = jsonOrText(first ?? last ?? '');
    return recordUnanswered(tap, decoder, [id], { kind: 'result', body: message.trim() });
  }
  const answer = decoder.fromServer(message);
  if (answer?.kind === 'unpaired')
    tap.onMissed('it is the result of a task whose call went by unseen');
  if (!answer || !('call' in answer) || answer.repeat) return;
  const { call, kind, body } = answer;
  record(tap, decoder, call, { kind: kind === 'error' ? kind : 'result', body });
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
