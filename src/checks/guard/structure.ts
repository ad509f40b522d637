import { atRoot, type Finding } from '../../model/finding.ts';
import { count } from '../../support/text.ts';

export interface SizeLimits {
  /** The most bytes of JSON text. */
  maxBytes: number;
  /** The deepest nesting of objects and lists. */
  maxNesting: number;
}

/** JSON writes a character in at most six bytes, and a number in at most 25, of which five are counted. */
const MOST_BYTES_A_UNIT = 6;
const TOO_DEEP = -1;

/** About how long `value` is as JSON, or TOO_DEEP. It stops once the answer is past `room`. */
function measure(value: unknown, levels: number, room: number): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 5;
  if (levels === 0) return TOO_DEEP;
  let size = 2;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && size <= room; index++) {
      const inner = measure(value[index], levels - 1, room - size);
      if (inner === TOO_DEEP) return inner;
      size += inner + 1;
    }
    return size;
  }
  for (const key in value) {
    const inner = measure((value as Record<string, unknown>)[key], levels - 1, room - size);
    if (inner === TOO_DEEP) return inner;
    if ((size += key.length + inner + 4) > room) break;
  }
  return size;
}

function jsonBytes(value: unknown): number {
  return Buffer.byteLength(
    JSON.stringify(value, (_, inner: unknown) =>
      typeof inner === 'bigint' ? String(inner) : inner,
    ),
  );
}

export function tooLarge(maxBytes: number): Finding {
  return atRoot('too-large', 'is too large.', `Send at most ${count(maxBytes, 'byte')} of JSON.`);
}

/** The limit that `value` passes, if any. Only a value near the size limit is serialised. */
export function structuralFault(
  value: unknown,
  { maxBytes, maxNesting }: SizeLimits,
): Finding | undefined {
  const room = maxBytes * MOST_BYTES_A_UNIT;
  const size = measure(value, maxNesting, room);
  if (size === TOO_DEEP) {
    return atRoot(
      'too-deep',
      'nests too deeply, or contains itself.',
      `Keep it within ${count(maxNesting, 'level')}.`,
    );
  }
  if (size * MOST_BYTES_A_UNIT <= maxBytes) return undefined;
  return size > room || jsonBytes(value) > maxBytes ? tooLarge(maxBytes) : undefined;
}
