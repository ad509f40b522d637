import { InputError } from '../../support/input-error.ts';
import type { BrokerClient } from './broker.ts';
import {
  endPresence,
  listPresences,
  type VersionPlacement,
  requireEnvironment,
} from './environments.ts';
import { EXTRA_RELATIONS } from '../protocol/extras.ts';
import { requireVersion } from './versions.ts';

/** The address at which the broker reserves. Throws an InputError if it cannot. */
export async function requireReservations(broker: BrokerClient): Promise<string> {
  const address = await broker.relation(EXTRA_RELATIONS.reservations);
  if (address) return address;
  throw new InputError(
    `The broker at ${broker.baseUrl} cannot reserve: it is a stock Pact Broker, or an older agent-pact. Ask without --reserve, and run one deployment at a time.`,
  );
}

/** Gives those of the placements that were reserved. One that has lapsed is no mistake. */
export async function cancelReservations<Given extends VersionPlacement>(
  broker: BrokerClient,
  placements: readonly Given[],
): Promise<Given[]> {
  await requireReservations(broker);
  const held = await Promise.all(
    placements.map(async ({ agent, version, environment }) => {
      await requireVersion(broker, agent, version);
      const place = await requireEnvironment(broker, environment);
      const reserved = await listPresences(broker, place, 'reserved', agent);
      return reserved.filter(({ _embedded }) => _embedded.version.number === version);
    }),
  );
  await Promise.all(held.flat().map((presence) => endPresence(broker, 'reserved', presence)));
  return placements.filter((_, index) => held[index]?.length);
}
