import {
  type KeptMessage,
  type KeptSample,
  MAX_KEPT_BYTES,
  MAX_KEPT_SAMPLES,
} from '../../../broker/protocol/kept-samples.ts';
import { isObject, type Json } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

/** Room for a sample's `count` and the punctuation around it. */
const OVERHEAD_BYTES = 32;

interface SampleCandidate extends KeptSample {
  bytes: number;
  shape: string;
  hasFailed: boolean;
}

/** The keys and the types of a value. Neither the length of a list nor its order counts. */
function shapeOf(value: Json): string {
  if (Array.isArray(value)) return `[${[...new Set(value.map(shapeOf))].toSorted().join()}]`;
  if (!isObject(value)) return value === null ? 'null' : typeof value;
  const fields = Object.entries(value).map(([key, field]) => `${key}:${shapeOf(field as Json)}`);
  return `{${fields.toSorted().join()}}`;
}

/**
 * The samples of one set that fit within a broker's bounds. Those that failed a receiver come
 * first, then one of each shape, then the earliest.
 */
export class SampleChoice {
  /** A sample that failed a receiver found no room, so the others must not pass for all. */
  hasLostFailure = false;
  readonly #candidates = new Map<string, SampleCandidate>();
  #bytes = 0;

  add(messages: KeptMessage[], hasFailed: boolean): void {
    const text = stringifyAsRead(messages, canonicalJson);
    const candidate = obtain(this.#candidates, text, () => {
      const bytes = Buffer.byteLength(text) + OVERHEAD_BYTES;
      this.#bytes += bytes;
      return {
        messages,
        count: 0,
        bytes,
        shape: shapeOf(messages.map(({ body }) => body)),
        hasFailed,
      };
    });
    candidate.count++;
    candidate.hasFailed ||= hasFailed;
    const isCrowded =
      this.#candidates.size > 2 * MAX_KEPT_SAMPLES || this.#bytes > 2 * MAX_KEPT_BYTES;
    if (isCrowded) this.#trim();
  }

  chosen(): KeptSample[] {
    this.#trim();
    return [...this.#candidates.values()].map(({ messages, count }) => ({ messages, count }));
  }

  #trim(): void {
    const seen = new Set<string>();
    const ranked = [...this.#candidates].map(([text, candidate]) => {
      const kind = `${candidate.hasFailed} ${candidate.shape}`;
      const rank = (candidate.hasFailed ? 0 : 2) + (seen.has(kind) ? 1 : 0);
      seen.add(kind);
      return { text, candidate, rank };
    });
    let count = 0;
    this.#bytes = 0;
    for (const { text, candidate } of ranked.toSorted((a, b) => a.rank - b.rank)) {
      if (count < MAX_KEPT_SAMPLES && this.#bytes + candidate.bytes <= MAX_KEPT_BYTES) {
        count++;
        this.#bytes += candidate.bytes;
      } else {
        this.#candidates.delete(text);
        this.hasLostFailure ||= candidate.hasFailed;
      }
    }
  }
}
