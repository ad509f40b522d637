import type {
  KeptSample,
  KeptSamples,
  KeptSamplesQuery,
  SampleSet,
  Validation,
} from '../../protocol/kept-samples.ts';
import { InputError } from '../../../support/input-error.ts';
import { setsSentTo } from '../decisions/sample-match.ts';
import type { StoredSet, VersionName } from '../model.ts';
import { found } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { ensurePacticipants, providersOf } from '../store/pacticipants.ts';
import { readKept, sampleSetsOf, saveValidation, setsByFingerprint } from '../store/sample-sets.ts';
import { currentVersions, findVersion } from '../store/versions.ts';
import { saveVersion } from './versions.ts';
import { parseNoting } from '../../../support/numerals.ts';

async function withMessages(db: Db, set: StoredSet): Promise<KeptSamples['senders'][0]['sets'][0]> {
  const { run: _run, keptHash: _hash, keptCount: _count, ...about } = set;
  return { ...about, kept: parseNoting(await readKept(db, set)) as KeptSample[] };
}

/** What a version of `sender` with this fingerprint may inherit. */
export async function inheritableSets(
  db: Db,
  sender: string,
  { fingerprint, since }: { fingerprint: string; since: string },
): Promise<SampleSet[]> {
  const sets = await setsByFingerprint(db, sender, fingerprint);
  const recent = sets.filter(({ origin }) => origin && origin.madeAt >= since);
  return Promise.all(recent.map((set) => withMessages(db, set)));
}

export async function keptSamplesFor(
  db: Db,
  receiver: string,
  { sender, senderVersion }: KeptSamplesQuery,
): Promise<KeptSamples> {
  const names = sender ? [sender] : await providersOf(db, receiver);
  const { live, all } = await currentVersions(db, names);
  let versions = all;
  if (senderVersion !== undefined) {
    if (!sender) throw new InputError('Name the sender beside its version.');
    const named = await findVersion(db, sender, senderVersion);
    versions = [found(named, `version ${senderVersion} of ${sender}`)];
  }
  const sets = await sampleSetsOf(
    db,
    versions.map(({ id }) => id),
  );
  const senders = versions.map(async ({ id, pacticipant, number }) => {
    const own = [...(sets.get(id)?.values() ?? [])].flatMap((ofType) =>
      setsSentTo(receiver, ofType),
    );
    return {
      sender: pacticipant,
      version: number,
      isLive: live.some((each) => each.id === id),
      sets: await Promise.all(own.map((set) => withMessages(db, set))),
    };
  });
  return { senders: await Promise.all(senders) };
}

/** A receiver's tests run before it publishes its pacts, so its version may be new. */
export async function recordValidations(
  db: Db,
  receiver: VersionName,
  validations: readonly Validation[],
): Promise<void> {
  await ensurePacticipants(db, receiver.pacticipant);
  const version = await saveVersion(db, receiver);
  await Promise.all(validations.map((validation) => saveValidation(db, version, validation)));
}
