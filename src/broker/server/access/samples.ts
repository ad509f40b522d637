import {
  type KeptSamples,
  type KeptSamplesQuery,
  type SampleSet,
  promptOf,
} from '../../protocol/kept-samples.ts';
import type { Broker } from '../broker.ts';
import type { Content, PactPick } from '../model.ts';
import { keptSamplesFor } from '../operations/kept-samples.ts';
import { pickPacts } from '../store/pacts.ts';
import { read } from '../store/transactions.ts';
import { type Actor, owns } from './actor.ts';
import { verifiedContents } from '../store/results.ts';

type SenderVersion = KeptSamples['senders'][number];

const CURRENT_PACTS: PactPick[] = [
  { pact: 'newest' },
  { by: 'branch-heads' },
  { by: 'environment' },
];

const keyOf = (type: string, prompt: string): string => JSON.stringify([type, prompt]);

/** Each type that these pacts expect, with the states and requests in which they do. */
async function expectations(broker: Broker, pacts: readonly Content[]): Promise<Set<string>> {
  const outlines = (await Promise.all(pacts.map((pact) => broker.outlines(pact)))).flat();
  return new Set(
    outlines.flatMap(({ received, prompts = [] }) =>
      prompts.map((prompt) => keyOf(received.type, prompt)),
    ),
  );
}

/**
 * Anyone can publish a pact with any sender, so a pact alone puts nobody on a route. The sender must
 * have agreed: by addressing a set to the receiver, or by verifying a pact that asks for it.
 */
async function asReceiverSees(
  broker: Broker,
  consumer: string,
  version: SenderVersion,
): Promise<SenderVersion> {
  const pair = { consumer, provider: version.sender };
  const current = await Promise.all(CURRENT_PACTS.map((pick) => pickPacts(broker.db, pair, pick)));
  const verified = await verifiedContents(broker.db, pair);
  const [asked, agreed] = await Promise.all([
    expectations(
      broker,
      current.flat().map(({ content }) => content),
    ),
    expectations(broker, verified),
  ]);
  const isIn =
    (keys: Set<string>) =>
    (set: SampleSet): boolean =>
      set.peer === consumer || keys.has(keyOf(set.type, promptOf(set)));
  const wanted = version.sets.filter(isIn(asked));
  const sets = wanted.filter(isIn(agreed));
  const withheld = wanted.flatMap((set) => (sets.includes(set) ? [] : set.type));
  return { ...version, sets, ...(withheld.length > 0 && { withheld: [...new Set(withheld)] }) };
}

/** The kept samples that are for this actor's eyes: all that its agents send, and those on a route to its receiver. */
export async function readableSamples(
  broker: Broker,
  actor: Actor,
  receiver: string,
  query: KeptSamplesQuery,
): Promise<KeptSamples> {
  const all = await read(broker.db, (snapshot) => keptSamplesFor(snapshot, receiver, query));
  const senders = all.senders
    .filter(({ sender }) => owns(actor, sender) || owns(actor, receiver))
    .map(async (version) =>
      owns(actor, version.sender) ? version : asReceiverSees(broker, receiver, version),
    );
  return { senders: await Promise.all(senders) };
}
