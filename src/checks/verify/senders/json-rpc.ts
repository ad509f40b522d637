import type { IncomingMessage } from 'node:http';
import { asObject } from '../../../protocols/fields.ts';
import { wireBody } from '../wire-body.ts';
import { httpFault } from './http.ts';
import { throwIfTurnedAway } from './turned-away.ts';

export interface RpcRequest {
  jsonrpc: '2.0';
  /** Absent on a notification. */
  id?: number;
  method: string;
  params?: Record<string, unknown>;
}

export type RpcResponse = Record<string, unknown>;

/** The JSON-RPC response in a body. An error may come with any status. */
export function readRpcResponse(http: IncomingMessage, bytes: Buffer): RpcResponse {
  throwIfTurnedAway(http.statusCode, http.headers);
  const wire = wireBody({ bytes });
  const response = asObject('body' in wire && wire.body);
  if (response.jsonrpc === '2.0') return response;
  throw httpFault(http, bytes);
}
