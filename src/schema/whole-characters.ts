// JavaScript can cut a text within an emoji, and JSON can carry the half. Pydantic refuses such a document.

import type { Finding } from '../model/finding.ts';
import { isComposite, isObject } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { conjuncts } from './nodes.ts';
import type { SchemaNode } from './types.ts';

/** At a schema's root. It holds for every text and key, declared or not. Proofs take it for granted. */
export const WHOLE_CHARACTERS_KEYWORD = 'x-agent-pact-whole-characters';

const HALF = /\p{Surrogate}/u;

export const needsWholeCharacters = (root: SchemaNode): boolean =>
  conjuncts(root).some(
    ({ source }) => isObject(source) && source[WHOLE_CHARACTERS_KEYWORD] === true,
  );

/** The keys that lead to the first text with half a character, or to the object that has one in a key. */
function placeOfHalf(value: unknown): string[] | undefined {
  if (!isComposite(value)) return typeof value === 'string' && HALF.test(value) ? [] : undefined;
  for (const key of Object.keys(value as object)) {
    if (HALF.test(key)) return [];
    const place = placeOfHalf(Reflect.get(value as object, key));
    if (place) return [key, ...place];
  }
  return undefined;
}

export function halfCharacterFindings(body: unknown): Finding[] {
  const keys = placeOfHalf(body);
  if (!keys) return [];
  const path = keys.reduce(childPointer, '');
  const group = path.replaceAll(/\/\d+(?=\/|$)/g, '/*');
  const message = 'holds half of a surrogate pair, so Pydantic cannot read the message.';
  const fix = 'Cut texts between whole characters, or call toWellFormed() on them.';
  return [
    {
      code: 'invalid-value',
      severity: 'error',
      path,
      message,
      fix,
      ...(group !== path && { group }),
    },
  ];
}
