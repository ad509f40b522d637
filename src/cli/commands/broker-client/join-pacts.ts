import { keepNumbers } from '../../../files/exact-json.ts';
import { mergePacts, specificationOf } from '../../../broker-client/pact-document.ts';
import type { Publication } from '../../../broker-client/publish.ts';
import { readText } from '../../../files/read-document.ts';
import { InputError } from '../../../finding/input-error.ts';
import type { JsonObject } from '../../../finding/json.ts';
import { groupBy } from '../../../finding/lists.ts';
import type { Pact } from '../../../pact/model.ts';

/** With its numbers as the file spells them: a verifier in another language tells 1.0 from 1. */
const asWritten = ({ file, document }: Pact): JsonObject =>
  file === undefined ? document : (keepNumbers(readText(file), document) as JsonObject);

const TRAITS: Record<string, (document: JsonObject) => unknown> = {
  'versions of the Pact specification': specificationOf,
  'kinds of interaction': (document) => 'messages' in document,
};

function join(pacts: readonly Pact[]): JsonObject {
  const clash = (what: string, earlier: number, later: number): InputError =>
    new InputError(
      `${pacts[earlier]?.file} and ${pacts[later]?.file} are pacts between the same agents, with different ${what}.`,
    );
  const documents = pacts.map(asWritten);
  if (documents.length === 1) return documents[0]!;
  for (const [what, traitOf] of Object.entries(TRAITS)) {
    const odd = documents.findIndex((document) => traitOf(document) !== traitOf(documents[0]!));
    if (odd !== -1) throw clash(what, 0, odd);
  }
  return mergePacts(documents, (identity, ...both) => clash(`contents for ${identity}`, ...both));
}

/** One pact for each provider of a consumer. Test runs that were split write one file each. */
export function joinPacts(pacts: readonly Pact[]): Publication['pacts'] {
  const byProvider = groupBy(pacts, ({ provider }) => provider);
  return [...byProvider].map(([provider, own]) => ({ provider, document: join(own) }));
}
