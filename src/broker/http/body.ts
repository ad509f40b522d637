import type { z } from 'zod';
import { parseJson } from '../../files/read-document.ts';
import { InputError, within } from '../../finding/input-error.ts';
import { childPointer } from '../../finding/pointer.ts';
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
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    const isTooLarge = (size: number): boolean => {
      if (size <= maxBodyMib * 2 ** 20) return false;
      incoming.off('data', take);
      reject(new Refusal(413, `The body is larger than the limit of ${maxBodyMib} MiB.`));
      return true;
    };
    let size = 0;
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      if (!isTooLarge(size)) chunks.push(chunk);
    };
    if (isTooLarge(Number(incoming.headers['content-length'] ?? 0))) return;
    incoming.on('data', take).on('end', () => resolve(Buffer.concat(chunks)));
    incoming.on('error', () => reject(new InputError('The body was cut off.')));
  });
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

/** A JSON body. An empty one reads as `{}`. */
export function parseBody<Shape extends z.ZodType>(shape: Shape, text: string): z.output<Shape> {
  return validate(shape, text.trim() === '' ? {} : within('The body', () => parseJson(text)));
}

export async function readBody<Shape extends z.ZodType>(
  c: Exchange,
  shape: Shape,
): Promise<z.output<Shape>> {
  return parseBody(shape, await readText(c));
}
