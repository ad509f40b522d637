import type { z } from 'zod';
import { parseJson } from '../../../support/files/read-document.ts';
import { readWithin } from '../../../support/read-stream.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { obtain } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { Refusal } from '../refusal.ts';
import type { Exchange } from './context.ts';

const MAX_FAULTS = 10;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

export function decodeText(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new InputError('is not UTF-8 text');
  }
}

/** The request's body as text, straight from the socket and no further than the limit. */
export async function readText(c: Exchange): Promise<string> {
  const { incoming } = c.env;
  const { maxBodyMib } = c.get('broker').settings;
  const isAnnouncedTooLarge = Number(incoming.headers['content-length']) > maxBodyMib * 2 ** 20;
  const bytes = isAnnouncedTooLarge
    ? undefined
    : await readWithin(incoming, maxBodyMib).catch(() => {
        throw new InputError('The body was cut off.');
      });
  if (!bytes) throw new Refusal(413, `The body is larger than the limit of ${maxBodyMib} MiB.`);
  // A page can send a form or plain text anywhere without asking first, but not JSON.
  if (bytes.length > 0 && !/^[^;]*json/i.test(incoming.headers['content-type'] ?? '')) {
    throw new Refusal(415, 'Send the body as application/json.');
  }
  return within('The body', () => decodeText(bytes));
}

export function validate<Shape extends z.ZodType>(
  shape: Shape,
  value: unknown,
  what = 'The body',
): z.output<Shape> {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, MAX_FAULTS).map(({ path, message }) => {
    const pointer = path.map(String).reduce(childPointer, '');
    return `${what}${pointer && ` at ${pointer}`}: ${message}`;
  });
  throw new InputError(faults.join('\n'));
}

/** The names in the request's path, for a request that may store them. */
export const readAddress = <Shape extends z.ZodType>(c: Exchange, shape: Shape): z.output<Shape> =>
  validate(shape, c.req.param(), 'The address');

const parseText = (text: string): unknown =>
  text.trim() === '' ? {} : within('The body', () => parseJson(text));

/** A JSON body. An empty one reads as `{}`. */
export function parseBody<Shape extends z.ZodType>(shape: Shape, text: string): z.output<Shape> {
  return validate(shape, parseText(text));
}

const bodies = new WeakMap<Exchange, Promise<unknown>>();

/** Read once, so that a route acts on the very value for which access was granted. */
export const readJson = (c: Exchange): Promise<unknown> =>
  obtain(bodies, c, () => readText(c).then(parseText));

export async function readBody<Shape extends z.ZodType>(
  c: Exchange,
  shape: Shape,
): Promise<z.output<Shape>> {
  return validate(shape, await readJson(c));
}
