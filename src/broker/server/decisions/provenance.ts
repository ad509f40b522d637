import { costOf, type Provenance } from '../../protocol/kept-samples.ts';
import { groupBy } from '../../../support/lists.ts';
import type { StoredSet } from '../model.ts';

/** What the sets of one sender version are for and cost, for each model and fingerprint among them. */
export function provenanceOf(
  sets: readonly StoredSet[],
  version?: string,
): Provenance[] | undefined {
  const origins = sets.flatMap(({ origin, made }) => (origin ? { ...origin, samples: made } : []));
  if (origins.length === 0) return undefined;
  const groups = groupBy(origins, ({ model, fingerprint }) => JSON.stringify([model, fingerprint]));
  return [...groups.values()].map((alike) => {
    const { model, inputs, fingerprint } = alike[0]!;
    const inherited = alike
      .filter((origin) => origin.version !== version)
      .map(({ version: maker, madeAt, samples }) => ({ version: maker, madeAt, samples }));
    const cost = costOf(alike.filter((origin) => origin.version === version));
    return { model, inputs, fingerprint, ...(inherited.length > 0 && { inherited }), ...cost };
  });
}
