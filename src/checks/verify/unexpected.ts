import { readPacts } from '../../contracts/pact/read-pacts.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { VerifyCase } from './case.ts';
import type { Sends } from './sends.ts';
import { resultType } from '../../model/route.ts';

interface Addressing {
  sender: string;
  sends: Sends;
  schemas: readonly PublishedSchema[];
  cases: readonly VerifyCase[];
  /** Whether the run has the pacts of all receivers, so that one without a pact expects nothing. */
  hasAllPacts: boolean;
}

const keyOf = (receiver: string, type: string): string => JSON.stringify([receiver, type]);

/** A warning for each type that the sender addresses to a receiver whose pacts do not expect it. */
export function unexpectedNotices(addressing: Addressing, pactsFolder: string): string[] {
  const { sender, sends, schemas, cases, hasAllPacts } = addressing;
  const receivers = new Set(cases.map(({ route }) => route.to));
  const known = new Set(
    cases.flatMap(({ route, interaction }) =>
      [route.type, interaction.type].map((type) => keyOf(route.to, type)),
    ),
  );
  const unexpected = (to: string | undefined, type: string): { to: string; type: string }[] =>
    to === undefined || known.has(keyOf(to, type)) || !(hasAllPacts || receivers.has(to))
      ? []
      : [{ to, type }];

  const ofEntries = sends.all.flatMap(({ to, type }) => unexpected(to, type));
  for (const { to, type } of ofEntries) known.add(keyOf(to, type)).add(keyOf(to, resultType(type)));
  const ofFiles = (): typeof ofEntries =>
    schemas.flatMap(({ direction, peer, type }) =>
      direction === 'sends' ? unexpected(peer, type) : [],
    );
  // Such a file may describe a request, which stands in the sender's own pact as a caller.
  for (const pact of ofFiles().length > 0 ? readPacts(pactsFolder, { optional: true }) : []) {
    const calls = pact.interactions.filter(
      ({ kind, consumer }) => kind !== 'message' && consumer === sender,
    );
    for (const { provider, type } of calls) known.add(keyOf(provider, type));
  }
  return [...ofEntries, ...ofFiles()].map(
    ({ to, type }) =>
      `Warning: ${sender} addresses ${type} to ${to}, which does not expect it in any pact, so it was not checked. Check both names, or have ${to} record what it expects.`,
  );
}
