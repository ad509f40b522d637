import { type KeptSamples, type KeptSamplesQuery, promptOf } from '../../protocol/kept-samples.ts';
import type { Broker } from '../broker.ts';
import type { PactPick } from '../model.ts';
import { keptSamplesFor } from '../operations/kept-samples.ts';
import { pickPacts } from '../store/pacts.ts';
import { read } from '../store/transactions.ts';
import { type Actor, owns } from './actor.ts';

const CURRENT_PACTS: PactPick[] = [
  { pact: 'newest' },
  { by: 'branch-heads' },
  { by: 'environment' },
];

const keyOf = (type: string, prompt: string): string => JSON.stringify([type, prompt]);

/** Each type that the receiver expects, with the states and requests in which it does. */
async function expectations(broker: Broker, consumer: string, provider: string): Promise<string[]> {
  const picked = CURRENT_PACTS.map((pick) => pickPacts(broker.db, { consumer, provider }, pick));
  const pacts = (await Promise.all(picked)).flat();
  const outlines = await Promise.all(pacts.map(({ content }) => broker.outlines(content)));
  return outlines
    .flat()
    .flatMap(({ received, prompts = [] }) => prompts.map((prompt) => keyOf(received.type, prompt)));
}

/**
 * The kept samples that are for this actor's eyes: all that its own agents send, and those on a
 * route to its receiver. Either the sender has addressed them to it, or its pact asks for them: the
 * reply to another caller's request is on that caller's route.
 */
export async function readableSamples(
  broker: Broker,
  actor: Actor,
  receiver: string,
  query: KeptSamplesQuery,
): Promise<KeptSamples> {
  const all = await read(broker.db, (snapshot) => keptSamplesFor(snapshot, receiver, query));
  const senders = all.senders
    .filter(({ sender }) => owns(actor, sender) || owns(actor, receiver))
    .map(async (version) => {
      if (owns(actor, version.sender)) return version;
      const expected = new Set(await expectations(broker, receiver, version.sender));
      const sets = version.sets.filter(
        (set) => set.peer === receiver || expected.has(keyOf(set.type, promptOf(set))),
      );
      return { ...version, sets };
    });
  return { senders: await Promise.all(senders) };
}
