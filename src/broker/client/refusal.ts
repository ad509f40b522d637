import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import type { BrokerConnection } from './connection.ts';
import type { BrokerRequest } from './transport.ts';

const MAX_REASON_LENGTH = 4000;

/** Brokers word an error as text, a list, a problem document, or lists of text by field. */
function sentences(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(sentences);
  if (!isObject(value)) return [];
  const text = value.text ?? value.message ?? value.detail;
  if (typeof text === 'string') return [text];
  return Object.entries(value).flatMap(([field, texts]) =>
    sentences(texts).map((sentence) => `${field}: ${sentence}`),
  );
}

/** A server may repeat the request's headers in an error. */
function withoutCredentials(text: string, authorization = ''): string {
  const [, scheme, secret] = /^(\w+) (.+)/.exec(authorization) ?? [];
  if (!secret) return text;
  const password = Buffer.from(secret, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
  const hidden = text.replaceAll(secret, '[hidden]');
  return scheme === 'Basic' && password ? hidden.replaceAll(password, '[hidden]') : hidden;
}

function advice(
  { authorization, jobAuthorization }: BrokerConnection,
  { method }: BrokerRequest,
  status: number,
): string[] {
  if (status === 401 && jobAuthorization) {
    return [
      "The job's OIDC token was sent. Admit it with trust-repository, or set PACT_BROKER_TOKEN.",
    ];
  }
  if (status === 401 && !authorization) {
    return ['Set PACT_BROKER_TOKEN, or PACT_BROKER_USERNAME and PACT_BROKER_PASSWORD.'];
  }
  if (status !== 401 && status !== 403) return [];
  return [`Check the credentials${method === 'GET' ? '' : ', and that they may write'}.`];
}

/** Says what the broker refused and why, without the credentials. */
export function refusal(
  connection: BrokerConnection,
  request: BrokerRequest,
  status: number,
  document: Partial<Record<'notices' | 'errors' | 'error' | 'detail' | 'title', unknown>> = {},
): InputError {
  const { notices, errors, error, detail, title } = document;
  const reasons =
    [notices, errors, error, detail, title].map(sentences).find((all) => all[0]) ?? [];
  // A job's token is known here only by its form.
  const said = reasons.join('\n').replace(/\beyJ[\w-]+\.[\w-]+\.[\w-]+/g, '[hidden]');
  const reason = withoutCredentials(said, connection.authorization);
  const lines = [
    `The broker at ${connection.baseUrl} answered ${status} to ${request.method} ${request.url.pathname}.`,
    ...reason.slice(0, MAX_REASON_LENGTH).split('\n').filter(Boolean),
    // A 403 is for credentials that are good, and its reason says what they do not cover.
    ...(status === 403 && reason ? [] : advice(connection, request, status)),
  ];
  return new InputError(lines.join('\n  '));
}
