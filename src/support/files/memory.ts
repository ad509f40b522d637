import { getHeapStatistics } from 'node:v8';
import { InputError } from '../input-error.ts';

/** About how many bytes of the heap a parsed object or list takes, and each further member. */
const CONTAINER_BYTES = 64;
const KEY_BYTES = 64;
const VALUE_BYTES = 32;
/** The search for a fault in the text joins a string piece by piece. */
const ESCAPE_BYTES = 48;

/** A message is only checked. Of a schema, a pact or another document, several copies are made. */
export const HEAP_SHARES = { message: 1 / 2, document: 1 / 5 };

let heapBytes: number | undefined;

const heapLimit = (): number => (heapBytes ??= getHeapStatistics().heap_size_limit);

/** Whether a JSON text of this length fits whatever it holds, so that it need not be measured. */
export const surelyFits = ({ length }: string, share: number): boolean =>
  length * (CONTAINER_BYTES + VALUE_BYTES + 4) <= heapLimit() * share;

/** Refuses a file that Node.js would run out of memory on, since nothing can catch that. */
export function refuseBeyondHeap(bytes: number, share: number): void {
  const heap = heapLimit();
  if (bytes <= heap * share) return;
  throw new InputError(
    `is too large for the memory limit of Node.js, ${Math.round(heap / 2 ** 20)} MiB. Split it, or raise the limit with NODE_OPTIONS=--max-old-space-size=MiB.`,
  );
}

/** About how much of the heap a JSON text and its value take. That varies thirtyfold for one length. */
export function heapBytesOfJson(text: string): number {
  let bytes = 2 * text.length * (/[^\0-\xff]/.test(text) ? 2 : 1);
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) {
        if (text[at] !== '\\') continue;
        at++;
        bytes += ESCAPE_BYTES;
      }
    } else if (character === ',') bytes += VALUE_BYTES;
    else if (character === ':') bytes += KEY_BYTES;
    else if (character === '{' || character === '[') bytes += CONTAINER_BYTES + VALUE_BYTES;
  }
  return bytes;
}
