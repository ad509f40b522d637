import type { EventName } from '../../protocol/webhook-events.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Json } from '../../../support/json.ts';

/** A pacticipant by name, or all with a label. */
export interface WebhookScope {
  name?: string;
  label?: string;
}

export interface RequestTemplate {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: Json;
  username?: string;
  password?: string;
}

export interface WebhookDefinition {
  description?: string;
  enabled: boolean;
  /** The team that saved it, unless the administrator did. */
  team?: string;
  consumer?: WebhookScope;
  provider?: WebhookScope;
  events: { name: EventName }[];
  request: RequestTemplate;
}

export interface Webhook extends WebhookDefinition {
  uuid: string;
  createdAt: string;
  updatedAt: string;
}

/** The values of `${pactbroker.X}`, by X. */
export type WebhookParameters = Record<string, string>;

const MASK = '**********';
const PLAIN_HEADER = /^(accept|content-type|user-agent)$/i;

const maskedUrl = (url: string): string => {
  const { origin, href } = new URL(url);
  return href === `${origin}/` ? url : `${origin}/${MASK}`;
};

function mapHeaders(
  { headers }: RequestTemplate,
  replace: (value: string, name: string) => string,
): RequestTemplate['headers'] {
  return (
    headers &&
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, replace(value, name)]))
  );
}

/** Services take their secrets in the path, the query, the body or any header, so all are masked. */
export function maskSecrets(request: RequestTemplate): RequestTemplate {
  const { method, url, body, username, password } = request;
  return {
    method,
    url: maskedUrl(url),
    headers: mapHeaders(request, (value, name) => (PLAIN_HEADER.test(name) ? value : MASK)),
    body: body === undefined ? undefined : MASK,
    username: username && MASK,
    password: password && MASK,
  };
}

/**
 * Lets a webhook be read, edited and sent back. Its secrets never follow it to another URL or
 * `Host`, where someone could read them.
 */
export function restoreSecrets(
  request: RequestTemplate,
  stored?: RequestTemplate,
): RequestTemplate {
  const url = stored && request.url === maskedUrl(stored.url) ? stored.url : request.url;
  const isRerouted = Object.entries(request.headers ?? {}).some(
    ([name, value]) => /host$/i.test(name) && value !== MASK && value !== stored?.headers?.[name],
  );
  const kept = url === stored?.url && !isRerouted ? stored : undefined;
  function restore<Value>(name: string, value: Value, secret: Value | undefined): Value {
    if (value !== MASK) return value;
    if (secret !== undefined) return secret;
    throw new InputError(`The ${name} of the request is masked. Give it again.`);
  }
  if (url.endsWith(`/${MASK}`)) restore('url', MASK, undefined);
  return {
    method: request.method,
    url,
    headers: mapHeaders(request, (value, name) => restore(name, value, kept?.headers?.[name])),
    body: restore('body', request.body, kept?.body),
    username: restore('username', request.username, kept?.username),
    password: restore('password', request.password, kept?.password),
  };
}
