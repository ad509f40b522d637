import type { CopiedAgent, CopiedVersion, OtherBroker } from '../../protocol/copied.ts';
import type { QuietBroker } from '../broker.ts';
import type { PactContent, Ref, StoredPact, Version } from '../model.ts';
import { actionsOn } from '../store/audit.ts';
import type { Db } from '../store/db.ts';
import { ensurePacticipants, findPacticipant, updatePacticipant } from '../store/pacticipants.ts';
import { deletePact, pactsOfVersions } from '../store/pacts.ts';
import { addToRef } from '../store/refs.ts';
import { addRow, deleteRow, updateRow, selectRows } from '../store/rows.ts';
import { savePacts } from '../store/save-pacts.ts';
import { write } from '../store/transactions.ts';
import { ensureVersion, findVersion, pickVersions } from '../store/versions.ts';
import { concerning } from '../refusal.ts';
import { orderByTime } from './order.ts';
import type { ImportProgress } from './progress.ts';

const VERSIONS_IN_A_WRITE = 50;

// Kinds of the audit's actions.
const WRITING = /^publish|-(version|pact|tag|branch)$/;
const REMOVING = /^(remove|delete)-.*(tag|branch)$/;
const DESCRIBING = /^save-agent$|-label$/;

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
  hasWrittenHere: boolean,
  progress: ImportProgress,
): Promise<void> {
  const held = await pactsOfVersions(db, [version]);
  for (const pact of pacts) {
    const { provider, created = version.created } = pact;
    let stored: StoredPact | undefined = held.find(({ content }) => content.provider === provider);
    if (stored?.content.sha !== pact.sha) {
      if (stored && hasWrittenHere) continue;
      if (stored) await deletePact(db, stored);
      await ensurePacticipants(db, provider);
      [stored] = await savePacts(db, version, [pact]);
      await updateRow(db, 'pacts', { version: version.id, provider }, { created });
      progress.added.pacts++;
    }
    progress.contents.set(`${stored!.content.id} ${pact.contentId}`, stored!);
  }
}

async function addVersion(
  db: Db,
  pacticipant: string,
  { number, buildUrl, created }: CopiedVersion,
  progress: ImportProgress,
): Promise<Version> {
  const { id } = await ensureVersion(db, { pacticipant, number, buildUrl });
  await updateRow(db, 'versions', { id }, { created });
  progress.added.versions++;
  return (await findVersion(db, pacticipant, number))!;
}

async function keepRefs(
  db: Db,
  version: Version,
  refs: readonly Ref[],
  hasWrittenHere: boolean,
  progress: ImportProgress,
): Promise<void> {
  const { pacticipant, created } = version;
  for (const { kind, name } of refs) {
    if (version.refs.some((ref) => isSame(ref, { kind, name }))) continue;
    const key = { pacticipant, kind, name };
    const [known] = await selectRows(db, 'refs', key);
    const [head] = hasWrittenHere
      ? await pickVersions(db, [pacticipant], { by: 'head', kind, name })
      : [];
    await addToRef(db, version, key);
    if (head && head.created > created) await makeHead(db, head, key);
    // With the time of the import, an old branch would look new, to cleaning and to pending pacts.
    const updated = known && known.updated > created ? known.updated : created;
    await updateRow(db, 'refs', key, known ? { updated } : { created, updated });
    if (!known) progress.newRefs.push({ ...key, created });
  }
}

const leave = (db: Db, { id }: Version, { kind, name }: Ref): Promise<void> =>
  deleteRow(db, 'version_refs', { version: id, kind, name });

/** A branch's head is the version that was put on it last, which need not be its newest. */
async function makeHead(db: Db, version: Version, { kind, name }: Ref): Promise<void> {
  await leave(db, version, { kind, name });
  await addToRef(db, version, { kind, name });
}

async function setHeads(db: Db, agent: string, versions: readonly CopiedVersion[]): Promise<void> {
  for (const { number, refs } of versions) {
    for (const { kind, name } of refs.filter(({ isHead }) => isHead)) {
      const version = (await findVersion(db, agent, number))!;
      if (version.refs.some((ref) => ref.isHead && isSame(ref, { kind, name }))) continue;
      await makeHead(db, version, { kind, name });
    }
  }
}

/** `isOwn` says that what is set here stands. */
async function keepAgent(db: Db, copied: CopiedAgent, isOwn: boolean): Promise<void> {
  const here = (await findPacticipant(db, copied.name))!;
  const [weak, strong] = isOwn ? [copied, here] : [here, copied];
  await updatePacticipant(db, {
    name: here.name,
    mainBranch: strong.mainBranch ?? weak.mainBranch,
    details: { ...weak.details, ...strong.details },
  });
  for (const name of copied.labels) await addRow(db, 'labels', { pacticipant: here.name, name });
}

/**
 * Copies an agent with its versions and pacts. Once its team has written here, this broker knows
 * better than the other, so the import only adds what is missing.
 */
export async function copyAgent(
  broker: QuietBroker,
  other: OtherBroker,
  agent: CopiedAgent,
  progress: ImportProgress,
): Promise<void> {
  const { name } = agent;
  const versions = await other.versions(name);
  const numbers = new Set(versions.map(({ number }) => number));
  progress.versions.set(name, numbers);
  const [[latest], actions] = await Promise.all([
    pickVersions(broker.db, [name], { by: 'latest' }),
    actionsOn(broker.db, name),
  ]);
  const didHere = (kind: RegExp): boolean => [...actions].some((action) => kind.test(action));
  // A database may be older than its audit.
  const hasWrittenHere = didHere(WRITING) || (latest !== undefined && !numbers.has(latest.number));
  await write(broker.db, (db) => ensurePacticipants(db, name));
  for (let start = 0; start < versions.length; start += VERSIONS_IN_A_WRITE) {
    const batch = versions.slice(start, start + VERSIONS_IN_A_WRITE);
    const pacts = await Promise.all(batch.map((each) => readPacts(broker, other, name, each)));
    await write(broker.db, async (db) => {
      const times: string[] = [];
      for (const [index, copied] of batch.entries()) {
        const known = await findVersion(db, name, copied.number);
        const version = known ?? (await addVersion(db, name, copied, progress));
        if (!known) times.push(version.created);
        await keepPacts(db, version, pacts[index]!, hasWrittenHere, progress);
        // What it lacks may be what its team has removed.
        if (known && didHere(REMOVING)) continue;
        await keepRefs(db, version, copied.refs, hasWrittenHere, progress);
        const gone = version.refs.filter((ref) => !copied.refs.some((kept) => isSame(kept, ref)));
        if (!hasWrittenHere) for (const ref of gone) await leave(db, version, ref);
      }
      if (hasWrittenHere && times.length > 0) await orderByTime(db, name, times.toSorted()[0]!);
    });
  }
  await write(broker.db, async (db) => {
    if (!hasWrittenHere) await setHeads(db, name, versions);
    await keepAgent(db, agent, hasWrittenHere || didHere(DESCRIBING));
  });
}
