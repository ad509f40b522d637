import type { BrokerClient } from './broker.ts';
import { KEPT_SAMPLES } from './extra-shapes.ts';
import { EXTRA_RELATIONS } from '../protocol/extras.ts';
import type { KeptSamples, KeptSamplesQuery, Validation } from '../protocol/kept-samples.ts';

/** Undefined for a broker that keeps no samples. One that does not know an agent has none of it. */
export async function fetchKeptSamples(
  broker: BrokerClient,
  receiver: string,
  query: KeptSamplesQuery,
): Promise<KeptSamples['senders'] | undefined> {
  const target = await broker.relation(EXTRA_RELATIONS.keptSamples, { receiver });
  if (target === undefined) return undefined;
  const given = Object.entries<string | undefined>({ ...query });
  const search = new URLSearchParams(
    given.filter((entry): entry is [string, string] => !!entry[1]),
  );
  return (
    (await broker.expecting(KEPT_SAMPLES).find(`${target}?${search.toString()}`))?.senders ?? []
  );
}

export async function publishValidations(
  broker: BrokerClient,
  receiver: string,
  version: string,
  validations: Validation[],
): Promise<void> {
  const target = await broker.relation(EXTRA_RELATIONS.validations, { receiver, version });
  if (target !== undefined) await broker.request('POST', target, { validations });
}
