import type { z } from 'zod';
import type * as Shapes from './shapes/requests.ts';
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

type ShapeName = keyof typeof Shapes;
export type Valid<Name extends ShapeName> = z.output<(typeof Shapes)[Name]>;

/** Zod is slow to load, and most questions need none of it. So shapes go by their names. */
let shapes: typeof Shapes | undefined;

export async function validate<Name extends ShapeName>(
  name: Name,
  value: unknown,
  what = 'The body',
): Promise<Valid<Name>> {
  shapes ??= await import('./shapes/requests.ts');
  const parsed = shapes[name].safeParse(value);
  if (parsed.success) return parsed.data as Valid<Name>;
  const faults = parsed.error.issues.slice(0, MAX_FAULTS).map(({ path, message }) => {
    const pointer = path.map(String).reduce(childPointer, '');
    return `${what}${pointer && ` at ${pointer}`}: ${message}`;
  });
  throw new InputError(faults.join('\n'));
}

/** For a request that may store the names in its path. */
export const validNames = <Names extends object>(names: Names): Promise<Names> =>
  validate('Names', names, 'The address').then(() => names);

/** An empty body reads as `{}`. */
export const parseText = (text: string): unknown =>
  text.trim() === '' ? {} : within('The body', () => parseJson(text));

const bodies = new WeakMap<Exchange, Promise<unknown>>();

/** Read once, so that a route acts on the very value for which access was granted. */
export const readJson = (c: Exchange): Promise<unknown> =>
  obtain(bodies, c, () => readText(c).then(parseText));

export const readBody = async <Name extends ShapeName>(
  c: Exchange,
  name: Name,
): Promise<Valid<Name>> => validate(name, await readJson(c));
