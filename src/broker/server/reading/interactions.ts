import { InputError } from '../../../support/input-error.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import { parsePact } from '../../../contracts/pact/parse-pact.ts';
import { textOf } from '../../protocol/pact-document.ts';
import { parseNoting } from '../../../support/numerals.ts';

/** None for a pact that we cannot read, which a stock verifier still may. */
function readable(document: string): Interaction[] {
  try {
    return parsePact(parseNoting(document)).interactions;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** In an order that depends only on the content, like the keys under which they are cached. */
export function readInteractions(document: string): Interaction[] {
  return readable(document)
    .map((each) => ({ interaction: each, order: each.description + textOf(each.source) }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ interaction }) => interaction);
}
