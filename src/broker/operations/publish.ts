import type { Broker } from '../broker.ts';
import { groupBy } from '../decisions/lists.ts';
import { describeChanges, mergePacts, type PactContent } from '../decisions/pact-content.ts';
import { similarNames } from '../decisions/similar-names.ts';
import type { Publication, Published } from '../model.ts';
import { found, Refusal } from '../refusal.ts';
import { write } from '../store/database.ts';
import { ensurePacticipant, listPacticipants, unknownNames } from '../store/pacticipants.ts';
import { pactsOfVersion, readContent } from '../store/pacts.ts';
import { savePacts } from '../store/save-pacts.ts';
import type { Db } from '../store/tables.ts';
import type { VersionKey } from '../store/versions.ts';
import { announcePacts } from '../webhooks/events.ts';
import { saveVersion, type VersionInput } from './versions.ts';

export interface OfferedPact extends PactContent {
  /** What to do when the version has a different pact already. */
  onConflict: 'refuse' | 'merge' | 'overwrite';
}

interface PublishInput extends VersionInput {
  pacts: readonly OfferedPact[];
}

/** Creates the pacticipants that are new, unless one looks like a slip for another. */
async function admit(db: Db, names: readonly string[]): Promise<void> {
  const fresh = await unknownNames(db, names);
  if (fresh.length === 0) return;
  const known = (await listPacticipants(db)).map(({ name }) => name);
  for (const name of fresh) {
    const [similar] = similarNames(name, known);
    if (similar !== undefined) {
      throw new Refusal(
        409,
        `The new name "${name}" is very similar to "${similar}". Correct it or, if it is another agent, create it first with create-or-update-pacticipant.`,
      );
    }
    await ensurePacticipant(db, name);
  }
}

async function replace(
  db: Db,
  version: VersionKey,
  earlier: Publication,
  pact: OfferedPact,
): Promise<Published> {
  if (earlier.content.sha === pact.sha) return { pact: earlier, change: 'none' };
  const stored = found(await readContent(db, earlier.content), 'such pact');
  if (pact.onConflict === 'refuse') {
    throw new Refusal(
      409,
      `Cannot change the content of the pact of ${pact.consumer} ${version.number} with ${pact.provider}: answers already rest on it. Publish the change under a new version number.\n${describeChanges(stored, pact.document())}`,
    );
  }
  const next = pact.onConflict === 'merge' ? mergePacts(stored, pact) : pact;
  if (next.sha === earlier.content.sha) return { pact: earlier, change: 'none' };
  return { pact: (await savePacts(db, version, [next]))[0]!, change: 'replaced' };
}

/** Gives the version these pacts. Any with a provider that it already has is a conflict to settle. */
async function attach(
  db: Db,
  version: VersionKey,
  pacts: readonly OfferedPact[],
): Promise<Published[]> {
  const held = new Map(
    (await pactsOfVersion(db, version)).map((pact) => [pact.content.provider, pact]),
  );
  const fresh = [...groupBy(pacts, ({ provider }) => provider).values()]
    .map((offers) => offers[0]!)
    .filter(({ provider }) => !held.has(provider));
  for (const pact of await savePacts(db, version, fresh)) held.set(pact.content.provider, pact);

  const outcomes: Published[] = [];
  for (const offered of pacts) {
    const pact = held.get(offered.provider)!;
    const outcome: Published = fresh.includes(offered)
      ? { pact, change: 'created' }
      : await replace(db, version, pact, offered);
    held.set(offered.provider, outcome.pact);
    outcomes.push(outcome);
  }
  return outcomes;
}

/** Publishes a version with its pacts and schemas: all of it, or nothing. */
export async function publish(
  broker: Broker,
  input: PublishInput,
  baseUrl: string,
): Promise<Published[]> {
  const { pacticipant, pacts } = input;
  const published = await write(broker.db, async (db) => {
    await admit(db, [pacticipant, ...pacts.map(({ provider }) => provider)]);
    const version = await saveVersion(db, input);
    const outcomes = await attach(db, version, pacts);
    return { outcomes, isAnnounced: await announcePacts(db, outcomes, baseUrl) };
  });
  if (published.isAnnounced) broker.dispatcher.wake();
  return published.outcomes;
}
