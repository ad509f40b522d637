import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { atRoot } from '../../../model/finding.ts';
import { resultType } from '../../../model/route.ts';
import { isObject, type Json } from '../../../support/json.ts';
import type { CallInteraction } from '../../../contracts/pact/model.ts';
import {
  A2A_VERSIONS,
  type A2aVersion,
  AGENT_CARD_PATH,
  isSendResult,
  isUnderWay,
  spellingFault,
  stateOf,
  textOf,
  unwrapEvent,
  wirePart,
} from '../../../protocols/a2a-shapes.ts';
import { A2aDecoder } from '../../../protocols/a2a.ts';
import { asObject, errorText } from '../../../protocols/fields.ts';
import { addressOnCard, type AgentAddress, tenantAt } from './a2a-card.ts';
import { takesAnyReply } from './any-reply.ts';
import { askServer, type Endpoint } from './http.ts';
import { readRpcResponse, type RpcResponse } from './json-rpc.ts';
import { readBody } from './read-body.ts';
import { type SenderReply, type Sender, SenderFault } from './sender.ts';
import { TurnedAway } from './turned-away.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

/** JSON-RPC's "method not found", and A2A's "version not supported". */
const OTHER_VERSION: unknown[] = [-32601, -32009];
/** An agent that validates the method with the rest calls an unknown one an "invalid request". */
const INVALID_REQUEST = -32600;
const EXTENSION_REQUIRED = -32008;
const POLL_MS = 250;
const CANCEL_TIMEOUT_MS = 2000;

const NO_DATA = atRoot(
  'no-structured-content',
  'is missing: the answer has no data part.',
  'Answer with a data part, in a message or an artifact.',
);

const codeOf = ({ error }: RpcResponse): unknown => asObject(error).code;

const brokenProtocol = (fault: string): SenderReply => ({
  findings: [
    atRoot(
      'broken-protocol',
      `cannot be read by an A2A client: ${fault}`,
      'Mend that in the agent.',
    ),
  ],
});

function sendParams(version: A2aVersion, { type, request }: CallInteraction, data: Json): object {
  const parts = [wirePart(version, data)];
  const common = { messageId: randomUUID(), metadata: { type, ...request.metadata }, parts };
  return version === '1.0'
    ? { message: { ...common, role: 'ROLE_USER' } }
    : { message: { ...common, kind: 'message', role: 'user' }, configuration: { blocking: true } };
}

/** What a message, an error, or a task on which the agent no longer works, gives its caller. */
function toReplies(interaction: CallInteraction, response: RpcResponse): SenderReply[] {
  const { status } = unwrapEvent(response.result);
  const state = stateOf(asObject(status));
  const said = textOf(asObject(asObject(status).message));
  if (state === 'auth-required') throw new TurnedAway('the task waits for authentication.');
  if (codeOf(response) === EXTENSION_REQUIRED) {
    const fix = 'Name it with --header "A2A-Extensions: URI".';
    throw new TurnedAway('the agent requires an extension.', fix);
  }
  if (state === 'input-required')
    throw new SenderFault(`the agent asked for more input, in place of an answer. ${said}`.trim());
  const lines = new A2aDecoder(interaction.type).call({}).answer(response);
  const failure = lines.find((line) => line.kind === 'error');
  if (failure) throw new SenderFault(`the agent failed: ${failure.text}`);
  const replies = lines
    .filter(({ type }) => type === resultType(interaction.type))
    .map(({ body }) => ({ value: body }));
  return replies.length > 0 ? replies : [{ findings: takesAnyReply(interaction) ? [] : [NO_DATA] }];
}

/** An agent's JSON-RPC endpoint, or its card. It is asked in A2A 1.0, and in 0.3 if it does not know that. */
export function a2aSender(endpoint: Endpoint): Sender {
  const { url, headers: given } = endpoint;
  let spoken: A2aVersion = '1.0';
  /** Set once a card has been looked for. */
  let known: AgentAddress | undefined;
  const cancellations: Promise<unknown>[] = [];

  async function draw(
    call: CallInteraction,
    data: Json,
    signal: AbortSignal,
  ): Promise<SenderReply[]> {
    let version = spoken;
    if (AGENT_CARD_PATH.test(url.pathname)) known ??= await addressOnCard(endpoint, signal);
    let address = known ?? { url };
    async function ask(
      method: 'send' | 'get' | 'cancel',
      params: object,
      until = signal,
    ): Promise<RpcResponse> {
      const headers = { accept: 'application/json', ...given, 'a2a-version': version };
      const body = stringifyAsRead({
        jsonrpc: '2.0',
        id: 1,
        method: A2A_VERSIONS[version][method],
        params: version === '1.0' ? { tenant: address.tenant, ...params } : params,
      });
      const http = await askServer(address.url, { headers, body, signal: until });
      return readRpcResponse(http, await readBody(http));
    }

    let response = await ask('send', sendParams(version, call, data));
    // An agent that shares its address refuses a request without the tenant on its card.
    const isRefused = isObject(response.error) && !OTHER_VERSION.includes(codeOf(response));
    if (version === '1.0' && isRefused && address !== known) {
      address = known ??= { url, tenant: await tenantAt(endpoint) };
      if (address.tenant) response = await ask('send', sendParams(version, call, data));
    }
    if (version === '1.0' && [...OTHER_VERSION, INVALID_REQUEST].includes(codeOf(response))) {
      version = '0.3';
      const second = await ask('send', sendParams(version, call, data));
      // If it does not know 0.3, its first answer says more.
      if (!OTHER_VERSION.includes(codeOf(second))) [spoken, response] = [version, second];
    }
    if (!isObject(response.error)) {
      if (response.id !== 1) return [brokenProtocol("its id is not the request's.")];
      if (!isSendResult(version, response.result))
        return [brokenProtocol(`its result is no task or message of A2A ${version}.`)];
    }
    // What a task holds is not its answer until the agent is through. The timeout ends the wait.
    const { id } = unwrapEvent(response.result);
    const { kind, task } = asObject(response.result);
    const isTask = kind === 'task' || isObject(task);
    // A task that is given up would go on working. The verdict stands whatever comes of cancelling it.
    const cancel = (): unknown =>
      cancellations.push(
        ask('cancel', { id }, AbortSignal.timeout(CANCEL_TIMEOUT_MS)).catch(() => {}),
      );
    signal.addEventListener('abort', cancel);
    while (isUnderWay(stateOf(asObject(unwrapEvent(response.result).status)))) {
      await sleep(POLL_MS, undefined, { signal });
      response = await ask('get', { id });
      if (isObject(response.error))
        throw new SenderFault(
          `the task was left at work, and asking after it failed: ${errorText(response.error)}`,
        );
    }
    const fault = spellingFault(version, unwrapEvent(response.result), isTask);
    return fault ? [brokenProtocol(fault)] : toReplies(call, response);
  }

  return {
    sourceFor(interaction) {
      if (interaction.kind !== 'call') return undefined;
      return {
        key: [url.href, interaction.request.metadata, takesAnyReply(interaction)],
        hasEffects: true,
        draw: ({ request = null, signal }) => draw(interaction, request, signal),
      };
    },
    async close() {
      await Promise.all(cancellations);
    },
  };
}
