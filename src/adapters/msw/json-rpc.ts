import type { Json } from '../../support/json.ts';
import { asObject } from '../../protocols/fields.ts';
import { pathWithoutSecrets } from './answer-http.ts';
import type { Expectation } from './expectation.ts';
import type { Round } from './round.ts';

export interface RpcExpectation extends Expectation {
  protocol: 'mcp' | 'a2a';
}

const INVALID_REQUEST = -32600;

/** The JSON-RPC message of a request. Empty when the body is something else. */
export const readRpc = async (request: Request): Promise<Record<string, unknown>> =>
  asObject(
    await request
      .clone()
      .json()
      .catch(() => undefined),
  );

export const rpcResult = (id: unknown, result: object): object => ({ jsonrpc: '2.0', id, result });

export const rpcError = (id: unknown, code: number, message: string): Response =>
  Response.json({ jsonrpc: '2.0', id, error: { code, message } });

export const rpcRefusal = (id: unknown = null): Response =>
  rpcError(id, INVALID_REQUEST, 'agent-pact: this request meets no expectation');

export function claimCall<Candidate extends RpcExpectation>(
  round: Round,
  candidates: readonly Candidate[],
  body: unknown,
  { url }: Request,
): Promise<Candidate | undefined> {
  const path = pathWithoutSecrets(new URL(url).pathname);
  return round.claim(
    candidates,
    body as Json,
    () => [],
    ({ route, states, protocol }) => ({
      toInteraction: (request, response) => ({
        kind: 'call',
        provider: route.to,
        type: route.type,
        states,
        transport: { protocol, path },
        request,
        response,
      }),
    }),
  );
}
