import type { IncomingMessage } from 'node:http';
import { isSuccess } from '../../../support/http/client.ts';
import { asObject } from '../../../protocols/fields.ts';
import { createEventReader, isEventStream } from '../../../protocols/sse.ts';
import { wireBody } from '../wire-body.ts';
import { type Endpoint, httpFault, askServer } from './http.ts';
import { MAX_MESSAGE_BYTES, readBody } from './read-body.ts';
import { SenderFault } from './sender.ts';
import { throwIfTurnedAway } from './turned-away.ts';

export interface RpcRequest {
  jsonrpc: '2.0';
  /** Absent on a notification. */
  id?: number;
  method: string;
  params?: Record<string, unknown>;
}

export type RpcResponse = Record<string, unknown>;

async function responseInStream(stream: IncomingMessage, id: number): Promise<RpcResponse> {
  let found: RpcResponse | undefined;
  const feed = createEventReader(({ data }) => {
    const event = wireBody({ bytes: Buffer.from(data) });
    const message = asObject('body' in event && event.body);
    if (message.id === id && message.method === undefined) found ??= message;
  }, MAX_MESSAGE_BYTES);
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    feed(chunk);
    if (found) return found;
  }
  throw new SenderFault('the server ended its stream without an answer.');
}

/** Posts one JSON-RPC message. The answer may be JSON or server-sent events. */
export async function postRpc(
  { url, headers }: Endpoint,
  message: RpcRequest,
  signal: AbortSignal,
): Promise<{ response: RpcResponse; http: IncomingMessage }> {
  const body = JSON.stringify(message);
  const accept = 'application/json, text/event-stream';
  const http = await askServer(url, { headers: { accept, ...headers }, body, signal });
  if (message.id !== undefined && isEventStream(http.headers['content-type'])) {
    return { response: await responseInStream(http, message.id), http };
  }
  const bytes = await readBody(http);
  throwIfTurnedAway(http.statusCode, http.headers);
  const wire = wireBody({ bytes });
  const response = asObject('body' in wire && wire.body);
  // A JSON-RPC error may come with any status.
  if (response.jsonrpc === '2.0' || (message.id === undefined && isSuccess(http.statusCode))) {
    return { response, http };
  }
  throw httpFault(http, bytes);
}
