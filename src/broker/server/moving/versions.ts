import type { CopiedAgent, CopiedVersion, OtherBroker } from '../../protocol/copied.ts';
import type { QuietBroker } from '../broker.ts';
import type { PactContent, Ref, StoredPact, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { ensurePacticipants, findPacticipant, updatePacticipant } from '../store/pacticipants.ts';
import { deletePact, pactsOfVersion } from '../store/pacts.ts';
import { addToRef } from '../store/refs.ts';
import { addRow, deleteRow, updateRow } from '../store/rows.ts';
import { savePacts } from '../store/save-pacts.ts';
import { write } from '../store/transactions.ts';
import { ensureVersion, findVersion, pickVersions } from '../store/versions.ts';
import { concerning } from '../refusal.ts';
import type { Progress } from './progress.ts';

const VERSIONS_IN_A_WRITE = 50;

interface ReadPact extends PactContent {
  created?: string;
  contentId: string;
}

const isSame = (a: Ref, b: Ref): boolean => a.kind === b.kind && a.name === b.name;

async function readPacts(
  { reader }: QuietBroker,
  other: OtherBroker,
  consumer: string,
  { number, pactAddresses }: CopiedVersion,
): Promise<ReadPact[]> {
  const pacts = pactAddresses.map(async (address) => {
    const { provider, text, ...rest } = await other.pact(address);
    const subject = `The pact of ${consumer} ${number} with ${provider}`;
    return {
      ...(await concerning(subject, reader.content(text, { consumer, provider }))),
      ...rest,
    };
  });
  return Promise.all(pacts);
}

/** A pact that differs is replaced, since a stock broker can be set to allow that. */
async function keepPacts(
  db: Db,
  version: Version,
  pacts: readonly ReadPact[],
  progress: Progress,
): Promise<void> {
  const held = await pactsOfVersion(db, version);
  for (const pact of pacts) {
    const { provider, created = version.created } = pact;
    let stored: StoredPact | undefined = held.find(({ content }) => content.provider === provider);
    if (stored?.content.sha !== pact.sha) {
      if (stored) await deletePact(db, stored);
      await ensurePacticipants(db, provider);
      [stored] = await savePacts(db, version, [pact]);
      await updateRow(db, 'pacts', { version: version.id, provider }, { created });
      progress.added.pacts++;
    }
    progress.contents.set(`${stored!.content.id} ${pact.contentId}`, stored!);
  }
}

async function keepVersion(
  db: Db,
  pacticipant: string,
  { number, buildUrl, created }: CopiedVersion,
  progress: Progress,
): Promise<Version> {
  const known = await findVersion(db, pacticipant, number);
  if (known) return known;
  const { id } = await ensureVersion(db, { pacticipant, number, buildUrl });
  await updateRow(db, 'versions', { id }, { created });
  progress.added.versions++;
  return (await findVersion(db, pacticipant, number))!;
}

async function keepRefs(
  db: Db,
  version: Version,
  refs: readonly Ref[],
  progress: Progress,
): Promise<void> {
  const { pacticipant, created } = version;
  for (const { kind, name } of refs) {
    if (version.refs.some((ref) => isSame(ref, { kind, name }))) continue;
    const key = { pacticipant, kind, name };
    const known = await db
      .selectFrom('refs')
      .select('updated')
      .where((where) => where.and(key))
      .executeTakeFirst();
    await addToRef(db, version, key);
    // With the time of the import, an old branch would look new, to cleaning and to pending pacts.
    const updated = known && known.updated > created ? known.updated : created;
    await updateRow(db, 'refs', key, known ? { updated } : { created, updated });
    if (!known) progress.newRefs.push({ ...key, created });
  }
}

const leave = (db: Db, { id }: Version, { kind, name }: Ref): Promise<void> =>
  deleteRow(db, 'version_refs', { version: id, kind, name });

/** A branch's head is the version that was put on it last, which need not be its newest. */
async function setHeads(db: Db, agent: string, versions: readonly CopiedVersion[]): Promise<void> {
  for (const { number, refs } of versions) {
    for (const { kind, name } of refs.filter(({ isHead }) => isHead)) {
      const version = (await findVersion(db, agent, number))!;
      if (version.refs.some((ref) => ref.isHead && isSame(ref, { kind, name }))) continue;
      await leave(db, version, { kind, name });
      await addToRef(db, version, { kind, name });
    }
  }
}

async function keepAgent(db: Db, { labels, ...agent }: CopiedAgent): Promise<void> {
  const { details } = (await findPacticipant(db, agent.name))!;
  await updatePacticipant(db, { ...agent, details: { ...details, ...agent.details } });
  for (const name of labels) await addRow(db, 'labels', { pacticipant: agent.name, name });
}

/**
 * Copies an agent with its versions and pacts. Once it has published here, this broker knows better
 * than the other, so nothing of the agent is removed or renamed any more.
 */
export async function copyAgent(
  broker: QuietBroker,
  other: OtherBroker,
  agent: CopiedAgent,
  progress: Progress,
): Promise<void> {
  const { name } = agent;
  const versions = await other.versions(name);
  const [latest] = await pickVersions(broker.db, [name], { by: 'latest' });
  const hasMoved = latest && !versions.some(({ number }) => number === latest.number);
  await write(broker.db, (db) => ensurePacticipants(db, name));
  for (let start = 0; start < versions.length; start += VERSIONS_IN_A_WRITE) {
    const batch = versions.slice(start, start + VERSIONS_IN_A_WRITE);
    const pacts = await Promise.all(batch.map((each) => readPacts(broker, other, name, each)));
    await write(broker.db, async (db) => {
      for (const [index, copied] of batch.entries()) {
        const version = await keepVersion(db, name, copied, progress);
        progress.versionIds.add(version.id);
        await keepPacts(db, version, pacts[index]!, progress);
        await keepRefs(db, version, copied.refs, progress);
        const gone = version.refs.filter((ref) => !copied.refs.some((kept) => isSame(kept, ref)));
        if (!hasMoved) for (const ref of gone) await leave(db, version, ref);
      }
    });
  }
  if (hasMoved) return;
  await write(broker.db, async (db) => {
    await setHeads(db, name, versions);
    await keepAgent(db, agent);
  });
}
