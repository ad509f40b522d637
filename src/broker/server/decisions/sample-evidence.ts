// Gathers what a sender version's samples say of each interaction of a pact. A result counts for
// every pact that would have given the same one, and kept samples count for any pact.

import type { InteractionSamples } from '../../protocol/extras.ts';
import type { Finding } from '../../../model/finding.ts';
import { groupBy, obtain, sum } from '../../../support/lists.ts';
import type { PairingFacts, Result, StoredSet } from '../model.ts';
import type { InteractionOutline } from './outline.ts';
import { coverAll, setsFor, setsOfRoute } from './sample-match.ts';
import type { SampleRun, SampleEvidence } from './tested.ts';

/** What goes wrong in a sender whatever its receiver expects. */
const FAULTS = new Set([
  'sender-error',
  'no-message',
  'not-json',
  'no-structured-content',
  'missing-tool',
  'wrong-version',
]);

/** Text that is no JSON is a fault too. Inside a message, it depends on what the receiver expects there. */
const isFault = ({ code, path }: Pick<Finding, 'code' | 'path'>): boolean =>
  FAULTS.has(code) || (code === 'invalid-json' && path === '');

/** What an interaction's schema finds in the kept messages of one set. */
export type SetVerdict = Pick<SampleRun, 'failed' | 'findings'> & {
  /** A mask kept one of the schema's rules from being checked, so these can show only a failure. */
  hasHiddenRule?: boolean;
};

export interface SampleInputs {
  outlines: readonly InteractionOutline[];
  /** Those of the pair's other pacts that have results or traffic, by the content's id. */
  otherOutlines: ReadonlyMap<number, readonly InteractionOutline[]>;
  /** Undefined for a set that could not be judged in time. */
  verdictOn: (outline: InteractionOutline, set: StoredSet) => SetVerdict | undefined;
}

/** What one result says of one interaction. */
export interface ReportedRun extends InteractionSamples {
  result: Result;
  /** `same` would have given this very result. `changed` is another of the receiver's, and `foreign` another receiver's. */
  pact: 'same' | 'changed' | 'foreign';
  isOfFixedSize: boolean;
}

export const keyOf = ({
  description,
  states = [],
}: {
  description: string;
  states?: string[];
}): string => JSON.stringify([description, ...states.toSorted()]);

const runHashesByPact = new WeakMap<readonly InteractionOutline[], Map<string, string>>();

/** A result names an interaction only by `keyOf`, so those that share a name are compared together. */
function runHashesOf(outlines: readonly InteractionOutline[]): Map<string, string> {
  return obtain(runHashesByPact, outlines, () => {
    const named = [...groupBy(outlines, keyOf)];
    return new Map(
      named.map(([key, all]) => [
        key,
        all
          .map(({ runHash }) => runHash)
          .sort()
          .join(),
      ]),
    );
  });
}

/** By `keyOf`, oldest first. */
export function reportedRuns(
  { consumer, results, otherResults }: PairingFacts,
  { outlines, otherOutlines }: Omit<SampleInputs, 'verdictOn'>,
): Map<string, ReportedRun[]> {
  const runsOf = (result: Result, pactOf: (key: string) => ReportedRun['pact']): ReportedRun[] =>
    (result.interactions ?? []).map((run) => {
      // What another version's validator rejected, this version's may accept.
      const isOthers = run.failed > 0 && run.validatedFor?.includes(consumer.number) === false;
      const pact = pactOf(keyOf(run));
      const isOfFixedSize = run.prompts === undefined;
      return {
        ...run,
        result,
        isOfFixedSize,
        pact: isOthers && pact === 'same' ? 'changed' : pact,
      };
    });
  const others = otherResults.flatMap((result) =>
    runsOf(result, (key) => {
      if (result.content.consumer !== consumer.pacticipant) return 'foreign';
      const runHash = runHashesOf(otherOutlines.get(result.content.id) ?? []).get(key);
      return runHash !== undefined && runHash === runHashesOf(outlines).get(key)
        ? 'same'
        : 'changed';
    }),
  );
  const all = [...results.flatMap((result) => runsOf(result, () => 'same')), ...others];
  return groupBy(
    all.sort((a, b) => a.result.id - b.result.id),
    keyOf,
  );
}

/**
 * A set as a run. What its own run found for this very reader comes first. Otherwise, of a set whose
 * messages were not kept, only the faults are known.
 */
function runOfSet(set: StoredSet, verdict?: SetVerdict, reader = ''): SampleRun {
  const { made, faults, keptCount, toleratedFailureRate, confidence, origin } = set;
  const own = set.rejections?.[reader];
  const rejections = own ?? [
    faults,
    { count: verdict?.failed ?? 0, findings: verdict?.findings ?? [] },
  ];
  const samples = verdict && !own ? keptCount + faults.count : made;
  const failed = sum(rejections, ({ count }) => count);
  return {
    samples,
    failed,
    unsure: origin?.hasGaps ? samples - failed : 0,
    findings: rejections.flatMap(({ findings }) => findings),
    toleratedFailureRate,
    confidence,
    isFaultsOnly: !verdict && !own,
    isOfFixedSize: !origin,
  };
}

/** What the results say of each run that made samples. Several may tell of one run, which counts once. */
function distinctRuns(reported: readonly ReportedRun[]): (ReportedRun & { run?: string })[] {
  const byRun = new Map<unknown, ReportedRun & { run?: string }>();
  for (const each of reported) {
    const { inherited = [], result, isOfFixedSize } = each;
    const own = {
      run: result.run,
      samples: each.samples - sum(inherited, ({ samples }) => samples),
      failed: each.failed - sum(inherited, ({ failed }) => failed),
    };
    for (const part of [...inherited, own]) {
      const key = isOfFixedSize ? part : (part.run ?? part);
      if (part.failed < (byRun.get(key)?.failed ?? 0)) continue;
      // The last one has the tolerance that counts.
      byRun.delete(key);
      byRun.set(key, { ...each, ...part });
    }
  }
  return [...byRun.values()];
}

function faultsIn(runs: readonly ReportedRun[]): SampleRun[] {
  // The faults of a run that inherited samples are in the version's sets.
  return runs
    .filter(({ inherited }) => !inherited)
    .map((run) => ({ ...run, findings: run.findings.filter(isFault) }))
    .filter(({ findings }) => findings.length > 0);
}

/** Every fault of the sender on the interaction's type, whoever asked and for what. */
export function faultsOfType(
  outline: InteractionOutline,
  { sampleSets }: PairingFacts,
  reported: readonly ReportedRun[],
): SampleRun[] {
  const sets = setsOfRoute(outline, sampleSets);
  const runs = new Set(sets.map(({ run }) => run));
  return [
    ...faultsIn(reported.filter(({ result }) => !runs.has(result.run ?? ''))),
    ...sets.map((set) => runOfSet(set)),
  ];
}

interface InteractionFacts {
  outline: InteractionOutline;
  reported: readonly ReportedRun[];
  /** The places where the receiver has code of its own. */
  unproved: readonly Finding[];
  /** The `peer` of the sender's schema for this route. */
  peer?: string;
  /** Whether the interaction accepts all that this schema allows, and so whatever a mask stands for. */
  isSchemaAccepted: boolean;
}

/** What the receiver's own code has made of the samples, and the places for which it has yet to judge. */
function validationsIn(
  { consumer, validations }: PairingFacts,
  { outline, unproved }: InteractionFacts,
  sets: readonly StoredSet[],
  runs: ReturnType<typeof distinctRuns>,
): Pick<SampleEvidence, 'validated' | 'unvalidated'> {
  const byVerifier = runs.filter(({ validatedFor }) => validatedFor?.includes(consumer.number));
  const kept = sets.filter(
    ({ keptCount, run }) => keptCount > 0 && !byVerifier.some((each) => each.run === run),
  );
  const known = kept.flatMap(({ id }) => validations.get(id) ?? []);
  const validatedSets = kept.filter(({ id }) => validations.get(id)?.isInherited === false);
  const isValidated =
    validatedSets.length === kept.length && (byVerifier.length > 0 || coverAll(outline, sets));
  const earlierFailures = known
    .filter(({ isInherited }) => isInherited)
    .flatMap(({ findings }) => findings)
    .map((finding): Finding => ({
      ...finding,
      severity: 'warning',
      fix: `${finding.fix} An earlier version of ${consumer.pacticipant} found this.`,
    }));
  return {
    validated: known.filter(({ isInherited }) => !isInherited),
    unvalidated: [...(isValidated ? [] : unproved), ...earlierFailures],
  };
}

/**
 * Joins the three sources of samples for one interaction: the results of runs that tried it, the kept
 * sets of other runs as the broker judges them, and the sender's faults on its earlier forms.
 */
export function sampleEvidenceFor(
  facts: PairingFacts,
  inputs: SampleInputs,
  situation: InteractionFacts,
): SampleEvidence {
  const { outline, reported, peer, isSchemaAccepted } = situation;
  const sampled = reported.filter(({ pact, samples }) => pact === 'same' && samples > 0);
  // Interactions that differ only in their states' parameters count as tested once all of them are.
  const namesakes = runHashesOf(inputs.outlines).get(keyOf(outline))?.split(',').length ?? 1;
  const isReported = [...groupBy(sampled, ({ result }) => result.id).values()].some(
    ({ length }) => length >= namesakes,
  );
  const isOwn = ({ prompts }: ReportedRun): boolean =>
    !prompts || !outline.prompts || prompts.join() === outline.prompts.join();
  const counted = distinctRuns(
    sampled.filter((run) => isOwn(run) && (isReported || run.failed > 0)),
  );

  // The sender's own run judged its samples before they were masked, so its word is taken first.
  const sets = setsFor(outline, facts.sampleSets);
  const judgedRuns = new Set(counted.map(({ run }) => run));
  const derived = sets
    .filter(({ run }) => !judgedRuns.has(run))
    .map((set) => ({
      set,
      verdict: set.keptCount > 0 ? inputs.verdictOn(outline, set) : undefined,
    }));
  const isJudged = derived.every(({ set, verdict }) => verdict || set.keptCount === 0);
  // A schema for this receiver alone suggests that the general samples are not what it gets.
  const areOwn = peer === undefined || sets.every((set) => set.peer === peer);
  const isHidden = !isSchemaAccepted && derived.some(({ verdict }) => verdict?.hasHiddenRule);
  const isComplete = isJudged && (isReported || (areOwn && !isHidden && coverAll(outline, sets)));

  // Until the changed interaction has been tried, the sender's faults on the earlier one stand.
  const setRuns = new Set(sets.map(({ run }) => run));
  const standing = isComplete
    ? []
    : faultsIn(
        reported.filter(({ pact, result }) => pact === 'changed' && !setRuns.has(result.run ?? '')),
      );

  const derivedRuns = derived.map(({ set, verdict }) => {
    const run = runOfSet(set, verdict, outline.reader);
    const isUnsure =
      verdict?.hasHiddenRule && !isSchemaAccepted && !set.rejections?.[outline.reader ?? ''];
    return isUnsure ? { ...run, unsure: run.samples - run.failed, isFaultsOnly: true } : run;
  });
  const stock = facts.results.findLast(({ interactions }) => !interactions);
  const isStockOutdated =
    !stock?.success && counted.some(({ result }) => result.id > (stock?.id ?? 0));
  return {
    runs: [...standing, ...derivedRuns, ...counted],
    isComplete,
    stockSuccess: isStockOutdated ? undefined : stock?.success,
    ...validationsIn(facts, situation, sets, counted),
  };
}
