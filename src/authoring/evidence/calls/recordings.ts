import { routeKey } from '../../../model/route.ts';
import { Cache } from '../../../support/cache.ts';
import { isJsonType, isObject } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { fault } from '../../../schema/diagnosis/fault.ts';
import type { LogMappings } from '../../../traffic/sources/log-mapping.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import { forEachMessage } from '../../../traffic/sources/read-messages.ts';
import type { Traffic } from '../../../traffic/sources/source.ts';
import { RouteLines, unreadableFindings } from '../../recorded.ts';
import { splitRoute } from '../reference/reading.ts';
import type { Api } from '../reference/read-reference.ts';
import type { Location, Operation } from '../reference/types.ts';
import {
  type ApiCall,
  type CallTally,
  type ParameterValues,
  responseKey,
} from '../tally/call-tally.ts';
import type { CallBody } from '../tally/compare-body.ts';
import { argumentNames, toolName } from '../tools/names.ts';
import type { Router } from './router.ts';

/** Gives the type of the call, whether it failed, and its HTTP status. */
const REPLY = /^(.*)\.(?:result|(error)(?:\.([3-9]\d\d))?)$/s;

export interface RecordingOptions {
  /** Recordings, plain or gzip, or folders of them. */
  recordings?: Traffic | undefined;
  /** Only the calls to this agent count. */
  to?: string | undefined;
  /** The types that the recordings give to routes: `{ 'POST /invoices': 'billing.request' }`. */
  routes?: Readonly<Record<string, string>> | undefined;
  /** How to read a log that is not in the traffic format. */
  mapping?: LogMappings | undefined;
}

/** The proxy records a request's body. The harness records arguments: parameters, and `body`. */
function isArguments(
  operation: Operation,
  sent: Record<string, unknown>,
  { graphs }: Api,
): boolean {
  const names = argumentNames(operation);
  const keys = Object.keys(sent);
  if (!operation.body) return keys.some((key) => names.has(key));
  if (!keys.every((key) => key === 'body' || names.has(key))) return false;
  const { fields } = MergedSchema.NONE.and(graphs.lenient.get(operation.body.schema ?? true));
  if (!('body' in sent))
    return !operation.body.required && keys.length > 0 && !keys.some((key) => fields.has(key));
  return !fields.has('body') || (isObject(sent.body) && 'body' in sent.body);
}

/** Sorts what a caller sent into parameters and a body. A location with a redacted value is left out. */
function readRequest(
  operation: Operation,
  { body, redacted = [], masked = [] }: CallBody,
  api: Api,
): Pick<ApiCall, 'parameters' | 'request'> {
  if (!isObject(body) || !isArguments(operation, body, api))
    return { request: { body, redacted, masked } };
  const parameters: ParameterValues = {};
  const hidden = new Set<Location>();
  for (const [key, value] of Object.entries(body)) {
    if (key === 'body' && operation.body) continue;
    const { name = key, in: place = 'query' } = argumentNames(operation).get(key) ?? {};
    parameters[place] = { ...parameters[place], [name]: value };
    if (redacted.includes(childPointer('', key))) hidden.add(place);
  }
  for (const place of hidden) delete parameters[place];
  const inBody = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => /^\/body(\/.*|)$/s.exec(path)?.[1] ?? []);
  return {
    parameters,
    request:
      operation.body && 'body' in body
        ? { body: body.body, redacted: inBody(redacted), masked: inBody(masked) }
        : undefined,
  };
}

/** A function that gives the operation of a recorded type: by its name, its tool's, or its route. */
function operationFinder(
  { reference }: Api,
  router: Router,
  routes: Readonly<Record<string, string>>,
): (type: string) => Operation | null {
  const atRoute = (route: string): Operation | null => {
    const [method, path] = splitRoute(route) ?? [];
    return (method && path && router.find(method, path)) || null;
  };
  const named = new Map<string, Operation>();
  for (const [route, type] of Object.entries(routes)) {
    const operation = atRoute(route.replace(/(?<=\/)[:{][^/]*/g, ':id'));
    if (operation) named.set(type, operation);
  }
  for (const operation of reference.operations) {
    named.set(operation.name, operation).set(toolName(operation), operation);
  }
  const routed = new Cache<string, Operation | null>();
  return (type) => named.get(type) ?? obtain(routed, type, () => atRoute(type));
}

function reportStray(type: string, source: string, { words }: Router, callTally: CallTally): void {
  const [method, path] = splitRoute(type) ?? [];
  if (!path) return;
  // Past its first step, a path that the document does not know may be somebody's name.
  const steps = path.split('/').map((step, i) => (i < 2 || words.has(step) ? step : '*'));
  const message = `has no one operation for the recorded ${method} ${steps.join('/')}.`;
  const fix = 'Document it, or name the agent that serves this API with --to.';
  callTally.report(fault('undocumented-operation', message, fix), { severity: 'warning', source });
}

/** The proxy answers so itself when it cannot reach the API. */
const isFromGateway = (status: number, { body }: CallBody): boolean =>
  status === 502 && typeof body === 'string';

function addReply(call: ApiCall, reply: CallBody, callTally: CallTally): void {
  const { operation, status, request } = call;
  if (status && responseKey(operation, status) === undefined) {
    const found = fault('undocumented-status', `answered with ${status}.`, 'Document that status.');
    callTally.reportCall(call, found, { severity: 'warning' });
  }
  // The proxy records what is not JSON as text: a form, or a gateway's error page.
  const takesJson = operation.body?.mediaTypes.some(isJsonType);
  if (typeof request?.body === 'string' && !takesJson) call.request = undefined;
  const givesJson = Object.entries(operation.responses).every(
    ([key, { mediaTypes }]) => !key.startsWith('2') || mediaTypes.some(isJsonType),
  );
  if (typeof reply.body !== 'string' || (!status && givesJson)) call.response = reply;
  callTally.add(call);
}

/** Streams recordings into the tally. Gives the replies of no operation, and the unreadable lines. */
export async function addRecordings(
  api: Api,
  router: Router,
  callTally: CallTally,
  { recordings = [], to, routes = {}, mapping }: RecordingOptions,
): Promise<{ unmatched: number; unreadable: number }> {
  const operationOf = operationFinder(api, router, routes);
  const waiting = new Cache<string, CallBody>();
  const replies = new Cache<string, RouteLines>();
  let unmatched = 0;

  /** Whether the other end has recorded this reply already. */
  function isRepeat(reply: RecordedMessage): boolean {
    if (reply.side === '') return false;
    const route = obtain(replies, routeKey(reply), () => new RouteLines());
    const before = route.messages;
    route.add(reply.side);
    return route.messages === before;
  }

  function take(message: RecordedMessage, file: string, line: number): void {
    const [, replied, error, code] = REPLY.exec(message.type) ?? [];
    const [caller, callee] = replied ? [message.to, message.from] : [message.from, message.to];
    if (to !== undefined && callee !== to) return;
    const type = replied ?? message.type;
    const operation = operationOf(type);
    const source = `${file}:${line}`;
    if (!operation) {
      if (replied && !isRepeat(message)) unmatched++;
      if (replied && !error && !api.isNarrowed) reportStray(type, source, router, callTally);
      return;
    }
    // Without an id, a reply belongs to the last request of its type.
    const key = `${routeKey({ from: caller, to: callee, type })} ${message.callId}`;
    if (!replied) return waiting.set(key, message);
    const sent = waiting.get(key);
    waiting.delete(key);
    const status = code === undefined ? undefined : Number(code);
    // A redirect, a cut connection or a gateway without a target says nothing of the operation.
    if (error && (status === undefined || status < 400 || isFromGateway(status, message))) return;
    const request = sent && readRequest(operation, sent, api);
    addReply(
      { operation, source, status, isRepeat: isRepeat(message), ...request },
      message,
      callTally,
    );
  }

  const unreadable = await forEachMessage(recordings, mapping, take);
  for (const finding of unreadableFindings(unreadable)) callTally.report(finding, finding);
  return { unmatched, unreadable: unreadable.count };
}
