import { interactionsIn, LISTS, mergePacts, specificationOf } from '../protocol/pact-document.ts';
import { pairKey } from '../../model/route.ts';
import { InputError } from '../../support/input-error.ts';
import type { JsonObject } from '../../support/json.ts';
import { groupBy } from '../../support/lists.ts';
import type { Pact } from '../../contracts/pact/model.ts';

/** What pacts must have in common to be joined. */
const TRAITS: Record<string, (document: JsonObject) => unknown> = {
  'versions of the Pact specification': specificationOf,
  'kinds of interaction': (document) => 'messages' in document,
};

function join(pacts: readonly Pact[]): Pact {
  const first = pacts[0]!;
  if (pacts.length === 1) return first;
  const clash = (what: string, earlier: number, later: number): InputError =>
    new InputError(
      `${pacts[earlier]?.file} and ${pacts[later]?.file} are pacts between the same agents, with different ${what}.`,
    );
  const documents = pacts.map(({ document }) => document);
  for (const [what, traitOf] of Object.entries(TRAITS)) {
    const odd = documents.findIndex((document) => traitOf(document) !== traitOf(first.document));
    if (odd !== -1) throw clash(what, 0, odd);
  }
  const document = mergePacts(documents, (identity, ...both) =>
    clash(`contents for ${identity}`, ...both),
  );
  const kept = new Set(LISTS.flatMap((list) => interactionsIn(document, list)));
  const interactions = pacts
    .flatMap((pact) => pact.interactions)
    .filter(({ source }) => kept.has(source));
  return { ...first, document, interactions };
}

/** One pact between each two agents, as a broker holds it. Test runs that were split write one file each. */
export function joinPacts(pacts: readonly Pact[]): Pact[] {
  const byPair = groupBy(pacts, ({ consumer, provider }) => pairKey(provider, consumer));
  return [...byPair.values()].map(join);
}
