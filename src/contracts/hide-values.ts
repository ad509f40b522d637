import { listedValues, memoized, reachableNodes } from '../schema/nodes.ts';
import { escapePattern } from '../schema/pattern.ts';
import type { SchemaNode } from '../schema/types.ts';

const MAX_TEXT = 2000;
const WORD = /[\p{L}\p{N}]+(?:[.@_-][\p{L}\p{N}]+)*/gu;
const QUOTED_VALUE = /(?: \(was |:? (?:but )?[Rr]eceived ["\d-]).*/s;

/** What the schema itself lists, such as the members of an enum, is no secret. */
const publicValues = memoized(
  (root: SchemaNode) =>
    new Set<unknown>([...reachableNodes(root)].flatMap((node) => listedValues(node) ?? [])),
);

function textsOf(body: unknown, known: ReadonlySet<unknown>): Set<string> {
  const texts = new Set<string>();
  const parts = new Set([body]);
  for (const part of parts) {
    if (part instanceof Date) parts.add(part.toJSON());
    else if (typeof part === 'object' && part)
      for (const inner of Object.values(part)) parts.add(inner);
    else if (/^(string|number|bigint)$/.test(typeof part) && !known.has(part)) {
      texts.add(String(part).trim().toLowerCase());
    }
  }
  return texts;
}

/** A function that takes the values of `body` out of a text that a library or its user wrote. */
export function valueHider(body: unknown, root: SchemaNode): (text: string) => string {
  const values = textsOf(body, publicValues(root));
  const phrases = [...values].filter((value) => value.length >= 4);
  phrases.sort((a, b) => b.length - a.length);
  // A word with a digit or an @ may be a slice of a value, such as the end of a card number.
  const isValue = (word: string): boolean =>
    values.has(word) ||
    (word.length >= 3 && /[\d@]/.test(word) && phrases.some((value) => value.includes(word)));
  return (text) => {
    let hidden = text.replace(QUOTED_VALUE, '');
    if (hidden.length > MAX_TEXT) return '…';
    const lowered = hidden.toLowerCase();
    for (const phrase of phrases.filter((value) => lowered.includes(value))) {
      hidden = hidden.replace(new RegExp(escapePattern(phrase), 'gi'), '…');
    }
    return hidden.replace(WORD, (word) => (isValue(word.toLowerCase()) ? '…' : word));
  };
}
