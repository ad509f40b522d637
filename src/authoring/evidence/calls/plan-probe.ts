import { InputError } from '../../../support/input-error.ts';
import { isJsonType, isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { nameAt, objectAt, wrongShape } from '../../../support/shape.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';
import { queryOf } from '../../../contracts/pact/http-exchange.ts';
import { parseUrl } from '../../../support/http/client.ts';
import { checkHeaders } from '../../../support/http/headers.ts';
import { below } from '../../../checks/verify/senders/http.ts';
import { serverPath, splitRoute } from '../reference/reading.ts';
import { type ApiReference, type Location, type Operation } from '../reference/types.ts';
import type { Credential, Credentials } from './credentials.ts';
import { pathValues, type Router } from './router.ts';
import type { ProbeRequest } from './send.ts';

const PROBE_KEYS = ['request', 'operation', 'params', 'headers', 'body', 'status'];
const FORM = 'application/x-www-form-urlencoded';

type Values = Record<Location, Record<string, unknown>>;

interface ProbePlanning {
  reference: ApiReference;
  router: Router;
  credentials: Credentials;
  baseUrl: string | undefined;
  methods: readonly string[];
}

export interface PlannedProbe {
  operation: Operation;
  parameters: Values;
  body: Json | undefined;
  status: number | undefined;
  outgoing: ProbeRequest;
  /** Whether nothing in it could be a credential. */
  isAnonymous: boolean;
}

const asText = (value: unknown, separator = ','): string =>
  Array.isArray(value)
    ? value.map((item) => asText(item)).join(separator)
    : typeof value === 'string'
      ? value
      : JSON.stringify(value);

/** Lists repeat their name unless they have a separator, and an object's fields go in brackets. */
function pairsOf(name: string, value: unknown, separator?: string): [string, string][] {
  if (isObject(value))
    return Object.entries(value).flatMap(([k, v]) => pairsOf(`${name}[${k}]`, v));
  return (separator ? [value] : [value].flat()).map((each) => [name, asText(each, separator)]);
}

function targetOf(
  probe: JsonObject,
  { reference, router }: ProbePlanning,
): [Operation, Values] | undefined {
  const values: Values = { path: {}, query: {}, header: {}, cookie: {} };
  const written = nameAt(probe.request ?? probe.operation, 'request or operation');
  const [method, address] = splitRoute(written) ?? [];
  if (!method || !address) {
    const named = reference.operations.find(({ name }) => name === written);
    if (named) return [named, values];
    const names = reference.operations.map(({ name }) => name);
    const hint = didYouMean(written, names);
    throw new InputError(`is neither an operation's name nor a call like GET /pets/1.${hint}`);
  }
  const [path = '', ...search] = address.split('?');
  const operation = router.find(method, path);
  if (!operation) return undefined;
  const filled = pathValues(operation, path).filter(([name, value]) => value !== `{${name}}`);
  const query = Object.entries(queryOf(new URLSearchParams(search.join('?'))));
  values.path = Object.fromEntries(filled);
  values.query = Object.fromEntries(
    query.map(([name, all]) => [name, all.length > 1 ? all : all[0]]),
  );
  return [operation, values];
}

function urlOf(operation: Operation, values: Values, { baseUrl, reference }: ProbePlanning): URL {
  const servers = operation.servers ?? reference.servers;
  const base = baseUrl ?? servers.find((url) => URL.canParse(url));
  if (base === undefined) throw new InputError('has no server to go to. Give one with --base-url.');
  const server = parseUrl('its server', base);
  if (server.username || server.password) {
    throw new InputError('has a server with a password in its address. Use --auth instead.');
  }
  // A bare origin stands in for that of the documented server, whose path still applies.
  if (baseUrl !== undefined && serverPath(baseUrl) === '')
    server.pathname = serverPath(servers[0] ?? '');
  const path = operation.path.replace(/\{([^{}]*)\}/g, (_, name: string) => {
    const text = Object.hasOwn(values.path, name) ? asText(values.path[name]) : '';
    if (/^\.{0,2}$/.test(text)) throw new InputError(`needs a value for {${name}}.`);
    return encodeURIComponent(text);
  });
  const url = below(server, path);
  for (const [name, value] of Object.entries(values.query)) {
    const { separator } =
      operation.parameters.find((p) => p.in === 'query' && p.name === name) ?? {};
    for (const pair of pairsOf(name, value, separator)) url.searchParams.append(...pair);
  }
  return url;
}

function bodyOf({ body: documented }: Operation, body: Json): { type: string; text: string } {
  const json = documented?.mediaTypes.find(isJsonType);
  if (json || !documented?.mediaTypes.includes(FORM) || !isObject(body)) {
    return { type: json ?? 'application/json', text: JSON.stringify(body) };
  }
  const pairs = Object.entries(body).flatMap(([name, value]) => pairsOf(name, value));
  return { type: FORM, text: new URLSearchParams(pairs).toString() };
}

/** Puts each value where the document has a parameter of its name, and else in the path or the query. */
function placeParams({ parameters, path }: Operation, params: JsonObject, values: Values): void {
  for (const [key, value] of Object.entries(params)) {
    const places = parameters.filter(
      ({ name, in: at }) => name === (at === 'header' ? key.toLowerCase() : key),
    );
    const undeclared = { name: key, in: path.includes(`{${key}}`) ? 'path' : 'query' } as const;
    for (const { name, in: at } of places.length > 0 ? places : [undeclared]) {
      values[at] = { ...values[at], [name]: value };
    }
  }
}

function headersOf(
  { responses }: Operation,
  values: Values,
  credentials: readonly Credential[],
): Map<string, string> {
  const offered = Object.values(responses).flatMap(({ mediaTypes }) => mediaTypes);
  const headers = new Map([
    ['accept', `${offered.find(isJsonType) ?? 'application/json'}, */*;q=0.1`],
    ['user-agent', 'agent-pact'],
  ]);
  for (const [name, value] of Object.entries(values.header)) headers.set(name, asText(value));
  const cookies = Object.entries(values.cookie).map(
    ([name, value]) => `${name}=${encodeURIComponent(asText(value))}`,
  );
  for (const { in: place, name, value } of credentials) {
    if (place === 'header') headers.set(name, value);
    else if (place === 'cookie') cookies.push(`${name}=${value}`);
  }
  return cookies.length > 0 ? headers.set('cookie', cookies.join('; ')) : headers;
}

/** Undefined for a call that no operation describes. Throws an InputError for one that must not go. */
export function planProbe(written: unknown, planning: ProbePlanning): PlannedProbe | undefined {
  const probe = typeof written === 'string' ? { request: written } : objectAt(written, 'it');
  refuseUnknownOptions('a probe', probe, PROBE_KEYS);
  const { body, status } = probe;
  if (status !== undefined && typeof status !== 'number') throw wrongShape('status', 'a number');
  const [operation, values] = targetOf(probe, planning) ?? [];
  if (!operation || !values) return undefined;
  const { method, parameters } = operation;
  if (!planning.methods.includes(method)) {
    throw new InputError(
      `is a ${method}, which may change data. Allow it with --allow-method ${method}.`,
    );
  }
  placeParams(operation, objectAt(probe.params, 'params'), values);

  // Credentials are for probes that expect to be let in.
  const credentials = status === 401 ? [] : planning.credentials.forOperation(operation);
  const url = urlOf(operation, values, planning);
  for (const { in: place, name, value } of credentials) {
    if (place === 'query') url.searchParams.set(name, value);
  }
  const sent = body === undefined ? undefined : bodyOf(operation, body);
  const headers = headersOf(operation, values, credentials);
  if (sent) headers.set('content-type', sent.type);
  for (const [key, value] of Object.entries(objectAt(probe.headers, 'headers'))) {
    const [name, text] = [key.toLowerCase(), planning.credentials.expand(key, asText(value))];
    headers.set(name, text);
    if (parameters.some((each) => each.in === 'header' && each.name === name))
      values.header[name] = text;
  }
  const outgoing = {
    url,
    method,
    headers: checkHeaders(Object.fromEntries(headers)),
    body: sent?.text,
  };
  const isAnonymous = credentials.length === 0 && probe.headers === undefined;
  return { operation, parameters: values, body, status, outgoing, isAnonymous };
}
