import { isObject } from '../support/json.ts';
import { asList, asName, asObject } from './fields.ts';

// A2A spells the same things in several ways: 1.0 and 0.3 on the wire, 0.3 as protobuf JSON over
// REST, and the SDK's objects in memory. Only this file knows the difference.

type Fields = Record<string, unknown>;

export interface DataPart {
  body: unknown;
  /** Its position among all the parts of its message or artifact. */
  index: number;
  /** The type that the sender wrote into the metadata of the part, or else of what holds it. */
  declaredType: string | undefined;
}

export function declaredTypeOf({ metadata }: Fields): string | undefined {
  const { type, skillId, skill } = asObject(metadata);
  return asName(type) ?? asName(skillId) ?? asName(skill);
}

export const partsOf = (holder: Fields): unknown[] => asList(holder.parts ?? holder.content);

/** Protobuf JSON of 0.3 wraps data once more. Only a message shows it, by `content` for `parts`. */
export const isProtobufMessage = ({ parts, content }: Fields): boolean =>
  !Array.isArray(parts) && Array.isArray(content);

function dataOf(part: Fields, isProtobuf: boolean): unknown {
  // SDK 0.3 hands on whatever a caller adds, so another version's members must not hide its `data`.
  const isOfLegacy = part.kind === 'data' && part.data !== undefined;
  const content = asObject(part.content);
  if (!isOfLegacy && content.$case === 'data') return content.value ?? null;
  if (part.kind !== undefined && part.kind !== 'data') return undefined;
  const data = isProtobuf && !isOfLegacy ? asObject(part.data).data : part.data;
  // 0.3 carries only objects, so the SDK wraps other values and says so. A caller may say
  // so falsely, to hide an object from the check.
  const { value, ...others } = asObject(data);
  const isWrapped =
    asObject(part.metadata).data_part_compat === true &&
    value !== undefined &&
    !isObject(value) &&
    Object.keys(others).length === 0;
  return isWrapped ? value : data;
}

/** The data parts of a message or an artifact. */
export function dataParts(holder: Fields, isProtobuf = isProtobufMessage(holder)): DataPart[] {
  return partsOf(holder).flatMap((each, index) => {
    const part = asObject(each);
    const body = dataOf(part, isProtobuf);
    if (body === undefined) return [];
    return { body, index, declaredType: declaredTypeOf(part) ?? declaredTypeOf(holder) };
  });
}

/**
 * Whether a message or artifact in the memory of SDK 1.x has a data part in the shape of the wire.
 * The SDK reads only `content`, and sends such a part empty. Only SDK 0.3 gives its parts a `kind`.
 */
export function hasUnsendablePart(holder: unknown): boolean {
  const fields = asObject(holder);
  return partsOf(fields)
    .map(asObject)
    .some(
      ({ data, content, kind }) =>
        data !== undefined && !content && (kind === undefined || typeof fields.role === 'number'),
    );
}

/** The text parts of a message, joined. */
export function textOf(message: Fields): string {
  const texts = partsOf(message).map((part) => {
    const { text, content } = asObject(part);
    const { $case, value } = asObject(content);
    return asName($case === 'text' ? value : text);
  });
  return texts.filter(Boolean).join('\n');
}

const USER_ROLES: unknown[] = ['ROLE_USER', 'user', 1];

export const isFromUser = (message: Fields): boolean => USER_ROLES.includes(message.role);

/** In the order of their numbers in protobuf, by which SDK 1.x knows them. */
export const TASK_STATES = [
  'unknown',
  'submitted',
  'working',
  'completed',
  'failed',
  'canceled',
  'input-required',
  'rejected',
  'auth-required',
] as const;

export type TaskState = (typeof TASK_STATES)[number];

export function stateOf({ state }: Fields): TaskState {
  if (typeof state === 'number') return TASK_STATES[state] ?? 'unknown';
  const spelt = String(state).replace('TASK_STATE_', '').replace('_', '-').toLowerCase();
  // The protobuf of 0.3 spells it with two letters l.
  return TASK_STATES.find((each) => each === spelt.replace('cancelled', 'canceled')) ?? 'unknown';
}

/** Whether the agent still works on a task in this state, without waiting for its caller. */
export const isUnderWay = (state: TaskState): boolean =>
  state === 'submitted' || state === 'working';

export const A2A_VERSIONS = {
  '1.0': {
    send: 'SendMessage',
    stream: 'SendStreamingMessage',
    get: 'GetTask',
    subscribe: 'SubscribeToTask',
    cancel: 'CancelTask',
  },
  '0.3': {
    send: 'message/send',
    stream: 'message/stream',
    get: 'tasks/get',
    subscribe: 'tasks/resubscribe',
    cancel: 'tasks/cancel',
  },
} as const;

export type A2aVersion = keyof typeof A2A_VERSIONS;

/** A data part as JSON-RPC carries it. 0.3 carries only objects, so the SDK wraps other values and says so. */
export function wirePart(version: A2aVersion, data: unknown): Fields {
  if (version === '1.0') return { data };
  return isObject(data)
    ? { kind: 'data', data }
    : { kind: 'data', data: { value: data }, metadata: { data_part_compat: true } };
}

/** Whether a client of this version finds a task or a message in the result of sending one. */
export function isSendResult(version: A2aVersion, result: unknown): boolean {
  const { kind, task, message } = asObject(result);
  return version === '1.0' ? isObject(task ?? message) : kind === 'task' || kind === 'message';
}

/**
 * Why a client of this version would misread a task or a message, which `stateOf` and `dataParts`
 * read in any version's spelling.
 */
export function spellingFault(
  version: A2aVersion,
  answer: Fields,
  isTask: boolean,
): string | undefined {
  const status = asObject(answer.status);
  const { state } = status;
  const known = stateOf(status);
  const spellings: unknown[] =
    version === '1.0'
      ? [`TASK_STATE_${known.replace('-', '_').toUpperCase()}`, TASK_STATES.indexOf(known)]
      : [known];
  if (isTask && known === 'unknown') return 'its task has no state that A2A knows.';
  if (isTask && !spellings.includes(state))
    return `its task has the state ${String(state)}, which A2A ${version} writes as ${String(spellings[0])}.`;
  const holders = [answer, status.message, ...asList(answer.artifacts)].map(asObject);
  if (holders.some(isProtobufMessage)) return 'it has "content" in place of "parts".';
  const lacksKind = (part: unknown): boolean => asObject(part).kind === undefined;
  return version === '0.3' && holders.flatMap(partsOf).some(lacksKind)
    ? 'one of its parts has no "kind", which A2A 0.3 demands.'
    : undefined;
}

/** The JSON-RPC interfaces on an agent's card, the preferred one first. */
export function interfacesOn(card: unknown): { url: string; tenant: string | undefined }[] {
  const fields = asObject(card);
  const main = { url: fields.url, transport: fields.preferredTransport ?? 'JSONRPC' };
  return [...asList(fields.supportedInterfaces), main, ...asList(fields.additionalInterfaces)]
    .map(asObject)
    .flatMap(({ url, tenant, protocolBinding, transport = protocolBinding }) =>
      transport === 'JSONRPC' && typeof url === 'string' ? { url, tenant: asName(tenant) } : [],
    );
}

export const AGENT_CARD_PATH = /\/\.well-known\/agent(?:-card)?\.json$/;

/** The task, message, status update or artifact update inside a result or a stream's event. */
export function unwrapEvent(event: unknown): Fields {
  const { payload, kind, data, task, message, msg, statusUpdate, artifactUpdate } = asObject(event);
  if (isObject(payload)) return asObject(payload.value);
  if (kind !== undefined) return asObject(data ?? event);
  return asObject(task ?? statusUpdate ?? artifactUpdate ?? message ?? msg ?? event);
}

/** Whether a response, or an event of its stream, is an error or holds anything that A2A answers with. */
export function isA2aAnswer(received: unknown): boolean {
  const { result = received, error } = asObject(received);
  const { status, artifact, messageId, parts } = unwrapEvent(result);
  return [error, status, artifact].some(isObject) || (messageId ?? parts) !== undefined;
}

const METHODS = new Set<unknown>(
  Object.values(A2A_VERSIONS).flatMap((each) => Object.values(each)),
);

/** Whether a JSON-RPC request can carry or fetch data parts. MCP's `tasks/get` has no `id`. */
export function isA2aRequest(request: unknown): boolean {
  const { method, params } = asObject(request);
  const { message, id } = asObject(params);
  return METHODS.has(method) && (message !== undefined || id !== undefined);
}
