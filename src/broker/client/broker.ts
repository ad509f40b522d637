import { keepNumbers } from '../../support/exact-json.ts';
import { type HttpReply, isSuccess } from '../../support/http/client.ts';
import { InputError, within } from '../../support/input-error.ts';
import { isObject, type JsonObject, jsonOrText } from '../../support/json.ts';
import {
  listOf,
  members,
  nameAt,
  nullable,
  objectAt,
  optional,
  type Shape,
  type Shaped,
  textAt,
} from '../../support/shape.ts';
import type { BrokerConnection } from './connection.ts';
import { refusal } from './refusal.ts';
import { type BrokerRequest, transportTo } from './transport.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

const LINKS = listOf(members({ href: textAt, name: nullable(textAt) }));

/** A HAL document. A link is checked when it is followed. */
export const RESOURCE = { _links: optional(objectAt) };
export type HalResource = { _links?: JsonObject };

export const NAMED = members({ name: nameAt });
export const NUMBERED = members({ number: nameAt });
export const NOTICES = optional(listOf(members({ type: textAt, text: textAt })));

/** A list that a HAL document embeds. One that is missing is not an empty one. */
export function embedded<Item>(name: string, item: Shape<Item>): Shape<Item[]> {
  const document = members({ _embedded: members({ [name]: listOf(item) }) });
  return (value, pointer) => document(value, pointer)._embedded[name]!;
}

type Method = BrokerRequest['method'];

/** A `target` is a link's address, or a path made with `path`. */
interface BrokerRequests<Answer> {
  /** Throws an InputError unless the broker accepts the request. */
  request(method: Method, target: string, body?: unknown): Promise<Answer>;
  /** Like `request`, but undefined where the broker has no such thing. */
  find(target: string, method?: Method, body?: unknown): Promise<Answer | undefined>;
}

/** Speaks the Pact Broker's protocol. */
export interface BrokerClient extends BrokerRequests<JsonObject> {
  baseUrl: string;
  /** Requests whose answers are refused unless they have this shape. */
  expecting<Answer>(shape: Shape<Answer>): BrokerRequests<Answer>;
  /** A document with its numbers as they are spelled, for `stringifyExactly`. */
  readExactly(target: string): Promise<JsonObject>;
  /** The address of a relation of the broker's index with its blanks filled, if it has one. */
  relation(name: string, values?: Record<string, string>): Promise<string | undefined>;
}

export function segment(name: string): string {
  // URLs read these as steps between folders, however they are escaped.
  if (/^\.{0,2}$/.test(name)) throw new InputError(`"${name}" cannot be a name in a broker.`);
  return encodeURIComponent(name);
}

/** A template tag for a path below the broker's address, in which each value is one segment. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(segment)).replace(/^\//, './');
}

export function linksOf(resource: HalResource, relation: string): Shaped<typeof LINKS> {
  const links = [resource._links?.[relation] ?? []].flat();
  return within("The broker's answer is malformed", () => LINKS(links, `/_links/${relation}`));
}

export function hrefOf(resource: HalResource, relation: string): string {
  const href = linksOf(resource, relation)[0]?.href;
  if (href !== undefined) return href;
  throw new InputError(`The broker's answer has no ${relation} link. The broker may be too old.`);
}

export function openBroker(connection: BrokerConnection): BrokerClient {
  const { baseUrl } = connection;
  const { origin } = new URL(baseUrl);
  const send = transportTo(connection);
  let index: Promise<HalResource> | undefined;

  // Only a link's path is taken. Credentials then cannot leave the broker's origin, and a broker
  // behind a proxy that gets its own address wrong still works.
  function requestFor(method: Method, target: string, body?: unknown): BrokerRequest {
    const { pathname, search } = new URL(target, `${baseUrl}/`);
    const url = Object.assign(new URL(origin), { pathname, search });
    return { method, url, body: body === undefined ? undefined : stringifyAsRead(body) };
  }

  function answerOf<Answer>(
    shape: Shape<Answer>,
    request: BrokerRequest,
    { status, bytes }: HttpReply,
  ): Answer {
    const text = new TextDecoder().decode(bytes);
    const value = text === '' && request.method !== 'GET' ? {} : jsonOrText(text);
    const document = isObject(value) ? value : undefined;
    if (!isSuccess(status)) throw refusal(connection, request, status, document);
    if (!document)
      throw new InputError(`${baseUrl} does not answer in JSON. Is it a broker's address?`);
    const malformed = `The answer of ${baseUrl} to ${request.method} ${request.url.pathname} is malformed`;
    return within(malformed, () => shape(document, ''));
  }

  const expecting = <Answer>(shape: Shape<Answer>): BrokerRequests<Answer> => ({
    async request(method, target, body) {
      const request = requestFor(method, target, body);
      return answerOf(shape, request, await send(request));
    },
    async find(target, method = 'GET', body) {
      const request = requestFor(method, target, body);
      const reply = await send(request);
      return reply.status === 404 ? undefined : answerOf(shape, request, reply);
    },
  });

  return {
    baseUrl,
    expecting,
    ...expecting(objectAt),
    async readExactly(target) {
      const request = requestFor('GET', target);
      const reply = await send(request);
      const document = answerOf(objectAt, request, reply);
      return keepNumbers(new TextDecoder().decode(reply.bytes), document) as JsonObject;
    },
    async relation(name, values = {}) {
      index ??= expecting(members(RESOURCE)).request('GET', './');
      const [link] = linksOf(await index, name);
      return link?.href.replace(/\{(\w+)\}/g, (_, blank: string) => segment(values[blank] ?? ''));
    },
  };
}
