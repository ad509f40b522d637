import type { Json } from '../../support/json.ts';
import { A2A_VERSIONS, dataParts, unwrapEvent, wirePart } from '../../protocols/a2a-shapes.ts';
import { asObject } from '../../protocols/fields.ts';
import { memoized } from '../../schema/nodes.ts';
import {
  claimCall,
  readRpc,
  rpcError,
  type RpcExpectation,
  rpcRefusal,
  rpcResult,
} from './json-rpc.ts';
import type { Round } from './round.ts';

export interface A2aExpectation extends RpcExpectation {
  protocol: 'a2a';
  reply: 'message' | 'task';
}

const SENDS = new Map<unknown, { isLegacy: boolean; isStream: boolean }>(
  Object.entries(A2A_VERSIONS).flatMap(([version, { send, stream }]) =>
    [send, stream].map((method) => [
      method,
      { isLegacy: version === '0.3', isStream: method === stream },
    ]),
  ),
);

const TASK_NOT_FOUND = -32001;
const TASK_NOT_CANCELABLE = -32002;
const UNSUPPORTED_OPERATION = -32004;

/** The methods that ask after a task, each with the error that it gets for a finished one. */
const ABOUT_TASKS = new Map<unknown, number | undefined>(
  Object.values(A2A_VERSIONS).flatMap(({ get, cancel, subscribe }) => [
    [get, undefined],
    [cancel, TASK_NOT_CANCELABLE],
    [subscribe, UNSUPPORTED_OPERATION],
  ]),
);

/** The tasks and messages that a round has answered with. */
const answersIn = memoized((_round: Round): Record<string, unknown>[] => []);

function answerAboutTask(round: Round, { id, method, params }: Record<string, unknown>): Response {
  const task = answersIn(round).find((each) => each.status && each.id === asObject(params).id);
  if (!task) return rpcError(id, TASK_NOT_FOUND, 'There is no such task.');
  const code = ABOUT_TASKS.get(method);
  return code ? rpcError(id, code, 'The task is completed.') : Response.json(rpcResult(id, task));
}

/** The card of an agent with the expected skills, for a client of A2A 1.0 or else of 0.3. */
export function agentCard(skills: readonly A2aExpectation[], request: Request): Response {
  const { url, route } = skills[0] as A2aExpectation;
  const types = [...new Set(skills.map((each) => each.route.type))];
  const isLegacy = !request.headers.get('a2a-version')?.startsWith('1');
  return Response.json({
    name: route.to,
    description: route.to,
    version: '0.0.0',
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    ...(isLegacy && { url, preferredTransport: 'JSONRPC', protocolVersion: '0.3.0' }),
    capabilities: { streaming: true },
    defaultInputModes: ['application/json'],
    defaultOutputModes: ['application/json'],
    skills: types.map((id) => ({ id, name: id, description: id, tags: [] })),
  });
}

function resultOf(
  kind: A2aExpectation['reply'],
  data: Json | undefined,
  contextId: unknown,
  isLegacy: boolean,
  number: number,
): object {
  const parts = [wirePart(isLegacy ? '0.3' : '1.0', data)];
  const result =
    kind === 'message'
      ? { messageId: `reply-${number}`, contextId, role: isLegacy ? 'agent' : 'ROLE_AGENT', parts }
      : {
          id: `task-${number}`,
          contextId,
          status: { state: isLegacy ? 'completed' : 'TASK_STATE_COMPLETED' },
          artifacts: [{ artifactId: `reply-${number}`, parts }],
        };
  return isLegacy ? { kind, ...result } : { [kind]: result };
}

/** Stands in for an A2A agent on JSON-RPC. Each data part is checked, and the first is answered. */
export async function answerA2a(
  round: Round,
  skills: readonly A2aExpectation[],
  request: Request,
): Promise<Response | undefined> {
  if (request.method !== 'POST') return undefined;
  const rpc = await readRpc(request);
  if (ABOUT_TASKS.has(rpc.method)) return answerAboutTask(round, rpc);
  const send = SENDS.get(rpc.method);
  const message = asObject(asObject(rpc.params).message);
  const parts = send ? dataParts(message) : [];
  if (!send || parts.length === 0) {
    round.unexpected(
      request,
      send ? 'a message without a data part' : `the method ${JSON.stringify(rpc.method)}`,
    );
    return rpcRefusal(rpc.id);
  }
  const met: A2aExpectation[] = [];
  for (const { body, declaredType } of parts) {
    const candidates = skills.filter(({ route }) => route.type === (declaredType ?? route.type));
    if (candidates.length === 0) round.unexpected(request, `the type ${declaredType}`);
    const chosen = await claimCall(round, candidates, body, request);
    if (!chosen) return rpcRefusal(rpc.id);
    met.push(chosen);
  }
  const first = met[0] as A2aExpectation;
  const contextId = message.contextId || 'context';
  const answers = answersIn(round);
  const reply = round.replyOf(first);
  const result = resultOf(first.reply, reply, contextId, send.isLegacy, answers.length + 1);
  answers.push(unwrapEvent(result));
  const answer = rpcResult(rpc.id, result);
  if (!send.isStream) return Response.json(answer);
  const headers = { 'content-type': 'text/event-stream' };
  return new Response(`data: ${JSON.stringify(answer)}\n\n`, { headers });
}
