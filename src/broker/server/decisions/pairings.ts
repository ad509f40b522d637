import { InputError } from '../../../support/input-error.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import type { Integration, Pairing, Version } from '../model.ts';
import { count } from '../../../support/text.ts';

const MAX_PAIRINGS = 50_000;

/**
 * Every version of each consumer with every version of its provider. A consumer that is not there
 * asks nothing of its provider, but a provider that is not there leaves its consumer unanswered.
 */
export function pairUp(
  integrations: readonly Integration[],
  present: readonly Version[],
): Pairing[] {
  const versions = groupBy(present, ({ pacticipant }) => pacticipant);
  const size = (name: string): number => versions.get(name)?.length ?? 0;
  const total = sum(
    integrations,
    ({ consumer, provider }) => size(consumer) * (size(provider) || 1),
  );
  if (total > MAX_PAIRINGS) {
    throw new InputError(
      `This would judge ${count(total, 'pair')} of versions, and the limit is ${count(MAX_PAIRINGS, 'pair')}. Select fewer versions.`,
    );
  }
  return integrations.flatMap(({ consumer: consumerName, provider: providerName }) =>
    (versions.get(consumerName) ?? []).flatMap((consumer): Pairing[] => {
      const providers = versions.get(providerName) ?? [];
      if (providers.length === 0) return [{ consumer, providerName }];
      return providers.map((provider) => ({ consumer, providerName, provider }));
    }),
  );
}
