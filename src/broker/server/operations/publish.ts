import { groupBy } from '../../../support/lists.ts';
import type { Broker } from '../broker.ts';
import { findSlip } from '../decisions/similar-names.ts';
import type { PactContent, StoredPact, Published } from '../model.ts';
import type { Reader } from '../reading/reader.ts';
import { Refusal } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { ensurePacticipants, pacticipantNames } from '../store/pacticipants.ts';
import { deletePact, readContent, pactsOfVersions } from '../store/pacts.ts';
import { linkPacts, savePacts } from '../store/save-pacts.ts';
import type { VersionKey } from '../store/versions.ts';
import { announcePacts } from '../webhooks/events.ts';
import { saveVersion, type VersionInput } from './versions.ts';
import { writeAndAnnounce } from '../webhooks/judged-events.ts';

export interface OfferedPact extends PactContent {
  /** What to do when the version has a different pact already. */
  onConflict: 'refuse' | 'merge' | 'overwrite';
}

interface PublishInput extends VersionInput {
  pacts: readonly OfferedPact[];
}

/** Leaves the write at once. Listing the differences takes time, in which no writer should wait. */
class Conflict extends Error {
  readonly explain: (reader: Reader) => Promise<Refusal>;

  constructor({ pacticipant, number }: VersionKey, stored: string, offered: PactContent) {
    super(
      `Cannot change the content of the pact of ${pacticipant} ${number} with ${offered.provider}: answers already rest on it. Publish the change under a new version number.`,
    );
    this.explain = async (reader) =>
      new Refusal(409, `${this.message}\n${await reader.run('changes', stored, offered.document)}`);
  }
}

const firstForEachProvider = (pacts: readonly OfferedPact[]): OfferedPact[] =>
  [...groupBy(pacts, ({ provider }) => provider).values()].map((offers) => offers[0]!);

/** Creates the pacticipants that are new, unless one looks like a slip for another. */
async function admit(db: Db, names: readonly string[]): Promise<void> {
  const fresh = new Set(await ensurePacticipants(db, ...names));
  if (fresh.size === 0) return;
  const known = (await pacticipantNames(db)).filter((name) => !fresh.has(name));
  const slip = findSlip([...fresh], known);
  if (!slip) return;
  throw new Refusal(
    409,
    `The new name "${slip.name}" is very similar to "${slip.similar}". Correct it or, if it is another agent, create it first with create-or-update-pacticipant.`,
  );
}

async function replace(
  db: Db,
  reader: Reader,
  version: VersionKey,
  earlier: StoredPact,
  pact: OfferedPact,
): Promise<Published> {
  if (earlier.content.sha === pact.sha) return { pact: earlier, change: 'none' };
  const stored = await readContent(db, earlier.content);
  if (pact.onConflict === 'refuse') throw new Conflict(version, stored, pact);
  const next =
    pact.onConflict === 'merge'
      ? await reader.run('merge', stored, pact.document, earlier.content)
      : pact;
  if (next.sha === earlier.content.sha) return { pact: earlier, change: 'none' };
  await deletePact(db, earlier);
  return { pact: (await savePacts(db, version, [next]))[0]!, change: 'replaced' };
}

/** Gives the version the pacts that are not yet linked. One that it already has is a conflict to settle. */
async function attach(
  db: Db,
  reader: Reader,
  version: VersionKey,
  pacts: readonly OfferedPact[],
  linked: readonly StoredPact[],
): Promise<Published[]> {
  const all = linked.length === pacts.length ? linked : await pactsOfVersions(db, [version]);
  const held = new Map(all.map((pact) => [pact.content.provider, pact]));
  const unseen = firstForEachProvider(pacts).filter(({ provider }) => !held.has(provider));
  const saved = await savePacts(db, version, unseen);
  for (const pact of saved) held.set(pact.content.provider, pact);
  const fresh = new Set([...linked, ...saved].map(({ content }) => content.provider));

  const outcomes: Published[] = [];
  for (const offered of pacts) {
    const pact = held.get(offered.provider)!;
    const outcome: Published = fresh.delete(offered.provider)
      ? { pact, change: 'created' }
      : await replace(db, reader, version, pact, offered);
    held.set(offered.provider, outcome.pact);
    outcomes.push(outcome);
  }
  return outcomes;
}

/** Publishes a version with its pacts and schemas: all of it, or nothing. */
export function publish(broker: Broker, input: PublishInput): Promise<Published[]> {
  const { pacticipant, pacts } = input;
  async function save(db: Db): Promise<Published[]> {
    // In this order, and in one round trip. That is all when only the version is new.
    const [, version, linked] = await Promise.all([
      admit(db, [pacticipant, ...pacts.map(({ provider }) => provider)]),
      saveVersion(db, input),
      linkPacts(db, input, firstForEachProvider(pacts)),
    ]);
    return attach(db, broker.reader, version, pacts, linked);
  }
  return writeAndAnnounce(broker, save, announcePacts).catch(async (error: unknown) => {
    throw error instanceof Conflict ? await error.explain(broker.reader) : error;
  });
}
