import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import type { Actor } from '../access/actor.ts';
import type { Broker } from '../broker.ts';
import type { Db } from '../store/db.ts';
import { write } from '../store/transactions.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    /** Write through this one, whose database adds the audit's event. */
    broker: Broker;
    actor: Actor;
  };
}

export type App = Hono<Env>;
export type Exchange = Context<Env>;

/** An answer kept by a proxy or a browser could go on saying yes. */
export const NEVER_STALE = 'private, no-cache';

/** Answers with a HAL document, or with its JSON text. */
export function hal(document: object | string, status = 200, location?: string): Response {
  const headers: Record<string, string> = {
    'content-type': 'application/hal+json;charset=utf-8',
    'cache-control': NEVER_STALE,
  };
  if (location !== undefined) headers.location = location;
  const body = typeof document === 'string' ? document : stringifyAsRead(document);
  return new Response(body, { status, headers });
}

/** Answers a DELETE, once `remove` has been written. */
export async function deleted(
  c: Exchange,
  remove: (transaction: Db) => Promise<void>,
): Promise<Response> {
  await write(c.var.broker.db, remove);
  return new Response(null, { status: 204 });
}

export function queryOf({ req: { url } }: Exchange): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}

export interface Link {
  href: string;
  name?: string;
  title?: string;
  templated?: true;
}

/** A link to one of the broker's paths. Names are percent-encoded, so a brace marks a template. */
export function link(c: Exchange, path: string, name?: string, title?: string): Link {
  return {
    href: c.var.broker.baseUrl + path,
    name,
    title,
    templated: path.includes('{') || undefined,
  };
}

/** A link to what was asked for. */
export const selfLink = (c: Exchange): Link => link(c, new URL(c.req.url).pathname);

export const stamps = ({ created, updated }: { created: string; updated?: string }): object => ({
  createdAt: created,
  updatedAt: updated,
});
