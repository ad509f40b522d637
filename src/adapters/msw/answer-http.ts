import { parseJson } from '../../support/files/read-document.ts';
import type { Finding } from '../../model/finding.ts';
import { messageOf } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { queryOf } from '../../contracts/pact/http-exchange.ts';
import type { HttpExchange } from '../../contracts/pact/model.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { isCredentialName } from '../../traffic/masking/credentials.ts';
import { holdsSecret } from '../../traffic/masking/sensitive-text.ts';
import type { Arrival, Expectation } from './expectation.ts';
import { refusal, type Round } from './round.ts';

export interface HttpExpectation extends Expectation {
  protocol: 'http';
  method: string;
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  responseHeaders: Record<string, string>;
}

export type PathParams = Record<string, string | readonly string[] | undefined>;

const JSON_HEADER = { 'content-type': 'application/json' };
const BODILESS_METHODS = new Set(['GET', 'HEAD', 'DELETE', 'OPTIONS']);
/** Names that mean a credential in a URL, though not in a message. A short value is something else. */
const SIGNING_NAME = /^key$|(^|[-_])sig(nature)?$/i;
const SHORTEST_SIGNATURE = 16;
const PLACEHOLDER = 'REDACTED';

const isSecret = (name: string, value: string): boolean =>
  isCredentialName(name) ||
  (SIGNING_NAME.test(name) && value.length >= SHORTEST_SIGNATURE) ||
  holdsSecret(value);

function withoutSecrets<Value extends string | string[]>(
  entries: Record<string, Value>,
): Record<string, Value> {
  const isPlain = ([name, value]: [string, Value]): boolean =>
    ![value].flat().some((each) => isSecret(name, String(each)));
  return Object.fromEntries(Object.entries(entries).filter(isPlain));
}

/** The path, with a placeholder for each step that is a credential by its parameter's name or its look. */
export function pathWithoutSecrets(pathname: string, params: PathParams = {}): string {
  const named = Object.entries(params).flatMap(([name, value]) =>
    [value ?? []].flat().filter((each) => isSecret(name, each)),
  );
  const secrets = new Set(named.flatMap((value) => [value, encodeURIComponent(value)]));
  const steps = pathname
    .split('/')
    .map((step) =>
      isSecret('', step)
        ? PLACEHOLDER
        : [...secrets].reduce((rest, secret) => rest.replaceAll(secret, PLACEHOLDER), step),
    );
  return steps.join('/');
}

function headerFindings({ headers }: HttpExpectation, request: Request): Finding[] {
  const wrong = Object.keys(headers).filter((name) => request.headers.get(name) !== headers[name]);
  return wrong.map((name) => ({
    code: 'header-mismatch',
    severity: 'error',
    path: '',
    message: request.headers.has(name) ? `has another ${name} header.` : `has no ${name} header.`,
    fix: 'Send the header that the expectation names.',
  }));
}

/** What the contract checks: the JSON body or, without one, the parameters of the path and the query. */
function checkedBody(text: string, request: Request, params: PathParams): Json {
  if (text !== '' || !BODILESS_METHODS.has(request.method))
    return text === '' ? {} : parseJson(text);
  const query = Object.entries(queryOf(new URL(request.url).searchParams));
  const values = query.map(([name, all]) => [name, all.length === 1 ? all[0] : all]);
  return { ...Object.fromEntries(values), ...params } as Json;
}

function arrivalOf(
  expectation: HttpExpectation,
  request: Request,
  params: PathParams,
  hasBody: boolean,
): Omit<Arrival, 'body'> {
  const { route, states, method, status } = expectation;
  const url = new URL(request.url);
  const http: HttpExchange = {
    method,
    path: pathWithoutSecrets(url.pathname, params),
    query: withoutSecrets(queryOf(url.searchParams)),
    headers: { ...(hasBody && JSON_HEADER), ...withoutSecrets(expectation.headers) },
    status,
    responseHeaders: {
      ...(expectation.response && JSON_HEADER),
      ...withoutSecrets(expectation.responseHeaders),
    },
  };
  const toInteraction: Arrival['toInteraction'] = (sent, response) => ({
    kind: 'http',
    provider: route.to,
    type: route.type,
    states,
    http,
    request: hasBody ? sent : { examples: [], metadata: {} },
    response,
  });
  return { address: canonicalJson(http), toInteraction };
}

export async function answerHttp(
  round: Round,
  expectations: readonly HttpExpectation[],
  request: Request,
  params: PathParams,
): Promise<Response | undefined> {
  const candidates = expectations.filter(({ method }) => method === request.method);
  if (candidates.length === 0) return undefined;
  const text = await request.text();
  let body: Json;
  try {
    body = checkedBody(text, request, params);
  } catch (error) {
    round.unexpected(request, `its body ${messageOf(error)}`);
    return refusal();
  }
  const met = await round.claim(
    candidates,
    body,
    (candidate) => headerFindings(candidate, request),
    (candidate) => arrivalOf(candidate, request, params, text !== ''),
  );
  if (!met) return refusal();
  const init = { status: met.status, headers: met.responseHeaders };
  return met.response ? Response.json(round.replyOf(met), init) : new Response(null, init);
}
