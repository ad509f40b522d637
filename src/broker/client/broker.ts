import { type HttpReply, isSuccess } from '../../support/http/client.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import type { Connection } from './connection.ts';
import { refusal } from './refusal.ts';
import { type BrokerRequest, transportTo } from './transport.ts';

export interface Link {
  href: string;
  name?: string;
}

/** A HAL document. */
export interface Resource {
  _links?: Record<string, Link | Link[] | undefined>;
}

/** Speaks the Pact Broker's protocol. A `target` is a link's address, or a path made with `path`. */
export interface Broker {
  baseUrl: string;
  /** Throws an InputError unless the broker accepts the request. */
  request<Answer>(method: BrokerRequest['method'], target: string, body?: unknown): Promise<Answer>;
  /** Like `request`, but undefined where the broker has no such thing. */
  find<Answer>(
    target: string,
    method?: BrokerRequest['method'],
    body?: unknown,
  ): Promise<Answer | undefined>;
  /** The address of a relation of the broker's index with its blanks filled, if it has one. */
  relation(name: string, values?: Record<string, string>): Promise<string | undefined>;
}

function segment(name: string): string {
  // URLs read these as steps between folders, however they are escaped.
  if (/^\.{0,2}$/.test(name)) throw new InputError(`"${name}" cannot be a name in a broker.`);
  return encodeURIComponent(name);
}

/** A template tag for a path below the broker's address, in which each value is one segment. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(segment)).replace(/^\//, './');
}

export function linksOf(resource: Resource, relation: string): Link[] {
  return [resource._links?.[relation] ?? []].flat();
}

export function hrefOf(resource: Resource, relation: string): string {
  const href = linksOf(resource, relation)[0]?.href;
  if (typeof href === 'string') return href;
  throw new InputError(`The broker's answer has no ${relation} link. The broker may be too old.`);
}

export function openBroker(connection: Connection): Broker {
  const { baseUrl } = connection;
  const { origin } = new URL(baseUrl);
  const send = transportTo(connection);
  let index: Promise<Resource> | undefined;

  // Only a link's path is taken. Credentials then cannot leave the broker's origin, and a broker
  // behind a proxy that gets its own address wrong still works.
  function exchangeFor(
    method: BrokerRequest['method'],
    target: string,
    body?: unknown,
  ): BrokerRequest {
    const { pathname, search } = new URL(target, `${baseUrl}/`);
    const url = Object.assign(new URL(origin), { pathname, search });
    return { method, url, body: body === undefined ? undefined : JSON.stringify(body) };
  }

  function answerOf<Answer>(exchange: BrokerRequest, { status, bytes }: HttpReply): Answer {
    const text = new TextDecoder().decode(bytes);
    const value = jsonOrText(text);
    const document = isObject(value) ? value : undefined;
    if (!isSuccess(status)) throw refusal(connection, exchange, status, document);
    if (document || (text === '' && exchange.method !== 'GET')) return (document ?? {}) as Answer;
    throw new InputError(`${baseUrl} does not answer in JSON. Is it a broker's address?`);
  }

  const broker: Broker = {
    baseUrl,
    async request(method, target, body) {
      const exchange = exchangeFor(method, target, body);
      return answerOf(exchange, await send(exchange));
    },
    async find(target, method = 'GET', body) {
      const exchange = exchangeFor(method, target, body);
      const reply = await send(exchange);
      return reply.status === 404 ? undefined : answerOf(exchange, reply);
    },
    async relation(name, values = {}) {
      index ??= broker.request<Resource>('GET', './');
      const [link] = linksOf(await index, name);
      return link?.href.replace(/\{(\w+)\}/g, (_, blank: string) => segment(values[blank] ?? ''));
    },
  };
  return broker;
}
