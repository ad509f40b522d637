import { escape as escapeForm } from 'node:querystring';
import type { WebhookParameters, RequestTemplate } from './webhook.ts';
import { escapeMarkup } from '../../../support/text.ts';

export interface OutgoingRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

type Escape = (value: string) => string;

const PLACEHOLDER = /\$\{pactbroker\.(\w+)\}/g;

const asIs: Escape = (value) => value;
const escapeJson: Escape = (value) => JSON.stringify(value).slice(1, -1);
const escapeHeader: Escape = (value) => value.replace(/[^ -~]+/g, escapeForm);

function escapeFor(contentType: string, body: string): Escape {
  if (/x-www-form-urlencoded/i.test(contentType)) return escapeForm;
  if (/xml|html/i.test(contentType)) return escapeMarkup;
  return /json/i.test(contentType) || /^\s*[[{]/.test(body) ? escapeJson : asIs;
}

/** Fills in a template, with each value escaped for the place where it stands. */
export function renderRequest(
  template: RequestTemplate,
  parameters: WebhookParameters,
): OutgoingRequest {
  const { method, url, body, username, password = '' } = template;
  const fill = (text: string, escape: Escape): string =>
    text.replace(PLACEHOLDER, (placeholder, name: string) =>
      Object.hasOwn(parameters, name) ? escape(parameters[name]!) : placeholder,
    );
  const headers = Object.fromEntries(
    Object.entries(template.headers ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      fill(value, escapeHeader),
    ]),
  );
  if (username !== undefined) {
    headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  }
  const request = { method, url: fill(url, escapeForm), headers };
  if (body === undefined) return request;
  if (typeof body === 'string') {
    return { ...request, body: fill(body, escapeFor(headers['content-type'] ?? '', body)) };
  }
  headers['content-type'] ??= 'application/json';
  return { ...request, body: fill(JSON.stringify(body), escapeJson) };
}
