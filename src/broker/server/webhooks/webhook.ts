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
const SENSITIVE_HEADER = /auth|token|secret|key|password|cookie|signature|credential/i;

function mapSecrets(
  request: RequestTemplate,
  replace: (value: string, header?: string) => string,
): RequestTemplate {
  const headers = Object.entries(request.headers ?? {}).map(([name, value]) => [
    name,
    SENSITIVE_HEADER.test(name) ? replace(value, name) : value,
  ]);
  return {
    ...request,
    headers: request.headers && (Object.fromEntries(headers) as Record<string, string>),
    password: request.password && replace(request.password),
  };
}

export const maskSecrets = (request: RequestTemplate): RequestTemplate =>
  mapSecrets(request, () => MASK);

/** Lets a webhook be read, edited and sent back. Its secrets never follow it to another host. */
export function restoreSecrets(
  request: RequestTemplate,
  stored?: RequestTemplate,
): RequestTemplate {
  const isSameOrigin = stored && new URL(stored.url).origin === new URL(request.url).origin;
  return mapSecrets(request, (value, header) => {
    if (value !== MASK) return value;
    const secret = header === undefined ? stored?.password : stored?.headers?.[header];
    if (isSameOrigin && secret !== undefined) return secret;
    throw new InputError(`The ${header ?? 'password'} of the request is masked. Give it again.`);
  });
}
