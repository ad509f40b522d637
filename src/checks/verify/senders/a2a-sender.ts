import { randomUUID } from 'node:crypto';
import { atRoot } from '../../../model/finding.ts';
import { isObject, type Json } from '../../../support/json.ts';
import type { CallInteraction } from '../../../contracts/pact/model.ts';
import { A2aDecoder } from '../../../protocols/a2a.ts';
import { asObject } from '../../../protocols/fields.ts';
import { takesAnyReply } from './any-reply.ts';
import type { Endpoint } from './http.ts';
import { postRpc, type RpcRequest, type RpcResponse } from './json-rpc.ts';
import { type SenderReply, type Sender, SenderFault } from './sender.ts';

/** JSON-RPC's "method not found", and A2A's "version not supported". */
const OTHER_VERSION: unknown[] = [-32601, -32009];

const NO_DATA = atRoot(
  'no-structured-content',
  'is missing: the answer has no data part.',
  'Answer with a data part, in a message or an artifact.',
);

function toRequest(version: string, { type, request }: CallInteraction, data: Json): RpcRequest {
  const common = { messageId: randomUUID(), metadata: { type, ...request.metadata } };
  if (version === '1.0') {
    const message = { ...common, role: 'ROLE_USER', parts: [{ data }] };
    return { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
  }
  // 0.3 carries only objects.
  const part = isObject(data)
    ? { data }
    : { data: { value: data }, metadata: { data_part_compat: true } };
  const message = { ...common, kind: 'message', role: 'user', parts: [{ kind: 'data', ...part }] };
  const params = { message, configuration: { blocking: true } };
  return { jsonrpc: '2.0', id: 1, method: 'message/send', params };
}

function toReplies(interaction: CallInteraction, response: RpcResponse): SenderReply[] {
  const replies = new A2aDecoder(interaction.type)
    .call({})
    .answer(response)
    .map((part) => {
      if (part.kind === 'error') throw new SenderFault(`the agent failed: ${part.text}`);
      return { value: part.body };
    });
  return replies.length > 0 ? replies : [{ findings: takesAnyReply(interaction) ? [] : [NO_DATA] }];
}

/** An agent's JSON-RPC endpoint. It is asked in A2A 1.0, and in 0.3 if it does not know that. */
export function a2aSender({ url, headers }: Endpoint): Sender {
  let spoken = '1.0';
  async function ask(call: CallInteraction, data: Json, signal: AbortSignal): Promise<RpcResponse> {
    const version = spoken;
    const endpoint = { url, headers: { ...headers, 'a2a-version': version } };
    const { response } = await postRpc(endpoint, toRequest(version, call, data), signal);
    if (version === '0.3' || !OTHER_VERSION.includes(asObject(response.error).code))
      return response;
    spoken = '0.3';
    return ask(call, data, signal);
  }
  return {
    sourceFor(interaction) {
      if (interaction.kind !== 'call') return undefined;
      return {
        key: [url.href, interaction.request.metadata, takesAnyReply(interaction)],
        hasEffects: true,
        draw: async ({ request = null, signal }) =>
          toReplies(interaction, await ask(interaction, request, signal)),
      };
    },
  };
}
