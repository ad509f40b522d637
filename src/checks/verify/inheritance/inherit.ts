import { join, resolve } from 'node:path';
import type { InheritableSet, SampleSet } from '../../../broker/protocol/kept-samples.ts';
import type { Config } from '../../../config/config-schema.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { toFileName } from '../../../support/files/file-name.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { InputError } from '../../../support/input-error.ts';
import { groupBy, inTextOrder } from '../../../support/lists.ts';
import { wrongOption } from '../../../support/options.ts';
import type { BrokerLink } from '../broker/link.ts';
import type { VerifyCase } from '../case.ts';
import type { VerifyOptions } from '../options.ts';
import type { SamplingJob } from '../plan.ts';
import type { CaseProof } from '../prover.ts';
import type { Sends } from '../sends.ts';
import { readCache, writeCache } from './cache-folder.ts';
import { countInherited } from './count-inherited.ts';
import { fingerprintOf, hashOfInputs } from './fingerprint.ts';
import { DAY_MS } from '../../../support/time.ts';

const DEFAULT_SAMPLE_DAYS = 7;
/** One run with a short `sampleDays` must not delete what the usual ones inherit. */
const LEAST_DAYS_ON_DISK = 30;
const DEFAULT_CACHE = join('.agent-pact', 'samples');

interface InheritingRun {
  sender: string;
  /** As they were given, and with the configuration. */
  given: VerifyOptions;
  options: VerifyOptions;
  config: Config;
  sends: Sends;
  link: BrokerLink | undefined;
  prove: (each: VerifyCase) => CaseProof[];
  /** The report's, to add to. */
  notices: string[];
}

async function fromBroker(
  { link, notices }: InheritingRun,
  fingerprints: string[],
  since: string,
): Promise<InheritableSet[]> {
  if (!link) return [];
  try {
    return (
      await Promise.all(fingerprints.map((each) => link.fetchInheritable(each, since)))
    ).flat();
  } catch (error) {
    // A token that may only read gets no samples. A run that publishes must not pass over a failure.
    if (!(error instanceof InputError) || link.version !== undefined) throw error;
    notices.push(`No samples were inherited from the broker: ${error.message}`);
    return [];
  }
}

/**
 * Gives each job with `inputs` its fingerprint, and the samples that earlier runs made under it.
 * Resolves to the function that adds this run's samples to the cache folder.
 */
export async function inherit(
  jobs: readonly SamplingJob[],
  run: InheritingRun,
): Promise<(sets: readonly SampleSet[]) => void> {
  const { sender, given, options, config, sends, prove } = run;
  const { sampleDays = DEFAULT_SAMPLE_DAYS, command, keepSamples = true } = options;
  if (!Number.isFinite(sampleDays) || sampleDays < 0) {
    throw wrongOption('sampleDays', sampleDays, 'a number of days, such as 7');
  }
  const baseOf = (option: unknown): string => resolve((!option && config.fileFolder) || '.');
  const cache = resolve(baseOf(given.cache), options.cache ?? DEFAULT_CACHE);
  const folder = join(cache, toFileName(sender));

  const ofRun = options.inputs && (await hashOfInputs(options.inputs, baseOf(given.inputs), cache));
  const ofEntries = new Map<unknown, string>();
  for (const send of sends.all) {
    if (send.inputs) ofEntries.set(send, await hashOfInputs(send.inputs, resolve(), cache));
  }
  // Samples that were masked under other settings may show what is now to be hidden.
  const masking = [config.record?.redact, config.record?.keep, keepSamples];
  for (const job of jobs.filter(({ sampling }) => sampling.inputs)) {
    const ofEntry = ofEntries.get(sends.find(job.interaction));
    job.fingerprint = fingerprintOf(job, [ofRun, ofEntry, command, masking]);
  }

  const fingerprints = new Set(jobs.flatMap(({ fingerprint }) => fingerprint ?? []));
  const since = new Date(Math.max(0, Date.now() - sampleDays * DAY_MS)).toISOString();
  const found = [
    ...(await fromBroker(run, [...fingerprints], since)),
    ...readCache(folder, fingerprints),
  ];
  const keyOf = ({ origin, request }: InheritableSet): string =>
    canonicalJson([origin.run, origin.fingerprint, request]);
  const fresh = [...new Map(found.map((set) => [keyOf(set), set])).values()]
    .filter(({ origin }) => Math.abs(Date.now() - Date.parse(origin.madeAt)) < sampleDays * DAY_MS)
    .toSorted((a, b) => inTextOrder(a.origin.madeAt, b.origin.madeAt));
  const byFingerprint = groupBy(fresh, ({ origin }) => origin.fingerprint);
  const isProved = (each: VerifyCase): boolean =>
    prove(each).some(({ role, proof }) => role !== 'request' && proof?.ok);
  for (const job of jobs) {
    job.inherited = byFingerprint.get(job.fingerprint) ?? [];
    if (job.inherited.length > 0) await countInherited(job, isProved);
  }

  return (sets) => {
    if (!sets.some(({ origin }) => origin?.fingerprint)) return;
    if (!options.cache) writeAtomically(join(cache, '.gitignore'), '*\n');
    writeCache(folder, sets, Date.now() - Math.max(sampleDays, LEAST_DAYS_ON_DISK) * DAY_MS);
  };
}
