import { InputError } from '../../../finding/input-error.ts';
import type { Pact } from '../../../pact/model.ts';
import { canonicalJson } from '../../../schema/canonical.ts';
import { pactContentHash } from '../../../broker-client/extras.ts';

// The hash of a pact without interactions stands for its version of the specification.
const formatOf = ({ document }: Pact): string => pactContentHash({ metadata: document.metadata });

function join(first: Pact, second: Pact): Pact {
  const clash = (what: string): InputError =>
    new InputError(
      `${first.file} and ${second.file} are pacts between the same agents, with different ${what}.`,
    );
  if (formatOf(first) !== formatOf(second)) throw clash('versions of the Pact specification');
  const interactions = [...first.interactions];
  const known = new Map(
    interactions.map((each) => [canonicalJson([each.description, each.states]), each.source]),
  );
  for (const interaction of second.interactions) {
    const twin = known.get(canonicalJson([interaction.description, interaction.states]));
    if (!twin) interactions.push(interaction);
    else if (canonicalJson(twin) !== canonicalJson(interaction.source)) {
      throw clash(`contents for "${interaction.description}"`);
    }
  }
  const [list, otherList] = [first, second].map(({ document }) =>
    'messages' in document ? 'messages' : 'interactions',
  );
  if (!list || list !== otherList) throw clash('kinds of interaction');
  return {
    ...first,
    interactions,
    document: { ...first.document, [list]: interactions.map(({ source }) => source) },
  };
}

/** One pact for each provider of a consumer. Test runs that were split write one file each. */
export function joinPacts(pacts: readonly Pact[]): Pact[] {
  const byProvider = new Map<string, Pact>();
  for (const pact of pacts) {
    const earlier = byProvider.get(pact.provider);
    byProvider.set(pact.provider, earlier ? join(earlier, pact) : pact);
  }
  return [...byProvider.values()];
}
