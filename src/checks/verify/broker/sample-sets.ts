import {
  costOf,
  type KeptMessage,
  type SampleOrigin,
  type SampleSet,
} from '../../../broker/protocol/kept-samples.ts';
import type { HeaderValues } from '../../../support/http/headers.ts';
import { isError } from '../../../model/finding.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import { requestHash } from '../../../contracts/pact/request-hash.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import {
  createRedactor,
  type RedactionOptions,
  type Redactor,
} from '../../../traffic/masking/redact.ts';
import { shareable } from '../../../traffic/masking/shareable.ts';
import { judgeOf, type VerifyCase } from '../case.ts';
import { findingWithoutSecrets, withoutHeaderSecrets } from '../header-secrets.ts';
import type { ReplyJudgement } from '../judge.ts';
import type { SamplingJob } from '../plan.ts';
import type { VerifyFinding } from '../report.ts';
import type { DrawnSamples } from '../sampler.ts';
import { SampleTally } from '../tally.ts';
import type { JudgedInteraction } from './results.ts';
import { RejectionTally } from './rejections.ts';
import { SampleChoice } from './sample-choice.ts';

interface KeepingOptions extends RedactionOptions {
  /** False sends the counts and the faults, and no message. */
  keepSamples: boolean;
  headers: HeaderValues | undefined;
  origin: Pick<SampleOrigin, 'run' | 'version' | 'madeAt'>;
}

/** One set, while it is being filled. */
interface SampleSetDraft {
  about: Pick<SampleSet, 'type' | 'peer' | 'states' | 'request'>;
  jobs: Set<SamplingJob>;
  made: number;
  faults: SampleTally;
  choice: SampleChoice;
  rejections: RejectionTally;
  /** A sample is neither a fault nor a message that can be kept. */
  hasGap: boolean;
}

/** Only the stock verifier can judge the others, and a broker does not run it. */
const keptCase = ({ cases }: SamplingJob): VerifyCase | undefined =>
  cases.find(({ interaction }) => interaction.origin !== 'stock');

/**
 * Whether the callee is known to accept the requests. A broker cannot run its validator, so replies
 * to a request that it refuses must not pass for another pact with that request.
 */
function takesRequests(
  { ownRequest, route }: VerifyCase,
  judged: JudgedInteraction | undefined,
): boolean {
  if (!ownRequest) return true;
  const isRefusal = (finding: VerifyFinding): boolean =>
    finding.route.type !== route.type &&
    finding.evidence !== 'proved' &&
    (isError(finding) || finding.evidence === 'tested');
  return judged !== undefined && !judged.report.findings.some(isRefusal);
}

/** The sets that a job has inherited, as evidence for this version and under its settings. */
export const inheritedSets = ({ inherited, sampling }: SamplingJob): SampleSet[] =>
  inherited.map((set) => ({
    ...set,
    toleratedFailureRate: sampling.tolerance?.rate,
    confidence: sampling.confidence,
  }));

/** Collects what a run makes, masked, in the sets that a broker or the cache folder keeps. */
export class SampleSets {
  readonly #drafts = new Map<string, SampleSetDraft>();
  readonly #options: KeepingOptions;
  readonly #redact: Redactor;

  constructor(options: KeepingOptions) {
    this.#options = options;
    this.#redact = createRedactor({ redact: options.redact, keep: options.keep });
  }

  /** Counts one sample, given as the judgement of each of its parts. */
  add(job: SamplingJob, request: Json | undefined, parts: readonly ReplyJudgement[]): void {
    const first = keptCase(job);
    if (!first) return;
    const { route, interaction } = first;
    const about = {
      type: route.type,
      peer: job.peer,
      states: interaction.states,
      request: requestHash(interaction, request),
    };
    const draft = obtain(this.#drafts, canonicalJson([about, job.fingerprint]), () => ({
      about,
      jobs: new Set<SamplingJob>(),
      made: 0,
      faults: new SampleTally(),
      choice: new SampleChoice(),
      rejections: new RejectionTally(),
      hasGap: false,
    }));
    draft.jobs.add(job);
    draft.made++;

    const { headers, keepSamples } = this.#options;
    for (const [judge, index] of new Map(job.cases.map((each, at) => [judgeOf(each), at]))) {
      const found = parts.flatMap(({ byCase }) => byCase[index] ?? []);
      draft.rejections.add(
        judge,
        found.map((each) => findingWithoutSecrets(each, headers)),
      );
    }
    const faults = parts.flatMap((part) => part.faults);
    if (faults.length > 0) {
      draft.faults.add(faults.map((each) => ({ ...findingWithoutSecrets(each, headers), route })));
      return;
    }
    if (!keepSamples) return;
    const messages = parts.flatMap(({ message }) => (message ? this.#masked(message) : []));
    const text = JSON.stringify(messages);
    // A server may quote a credential of the request in a place where no mask looks for one.
    if (messages.length < parts.length || withoutHeaderSecrets(text, headers) !== text) {
      draft.hasGap = true;
    } else {
      const hasFailed = parts.some(({ byCase }) => byCase.flat().some(isError));
      draft.choice.add(messages, hasFailed);
    }
  }

  /** The sets so far, without those of a sender that could not run. */
  list(
    drawnOf: (job: SamplingJob) => DrawnSamples,
    judged: ReadonlyMap<VerifyCase, JudgedInteraction>,
  ): SampleSet[] {
    // With a tolerance, the test itself says whether there are enough.
    const isWhole = (job: SamplingJob): boolean =>
      (!!job.sampling.tolerance || drawnOf(job).answered + drawnOf(job).threw >= job.wanted) &&
      job.cases.every((each) => takesRequests(each, judged.get(each)));
    const billed = new Set<SamplingJob>();
    const drafts = [...this.#drafts.values()].filter(({ jobs }) =>
      [...jobs].some((job) => !drawnOf(job).couldNotRun),
    );
    return drafts.map(({ about, jobs, made, faults, choice, rejections, hasGap }) => {
      const [first] = jobs;
      const { tolerance, confidence, model, inputs } = first!.sampling;
      const kept = choice.chosen();
      const hasGaps =
        hasGap ||
        choice.hasLostFailure ||
        [...jobs].map(drawnOf).some(({ timedOut, running }) => timedOut + running > 0);
      const isIncomplete = hasGaps || ![...jobs].every(isWhole);
      const cost = costOf([...jobs].filter((job) => !billed.has(job)).map(drawnOf));
      for (const job of jobs) billed.add(job);
      const { fingerprint } = first!;
      return {
        ...about,
        made,
        ...(isIncomplete && { isIncomplete }),
        faults: { count: faults.samples, findings: faults.findings.map(shareable) },
        kept,
        toleratedFailureRate: tolerance?.rate,
        confidence,
        rejections: rejections.list(made),
        origin: { ...this.#options.origin, model, inputs, fingerprint, ...cost, hasGaps },
      };
    });
  }

  #masked({ body, metadata }: KeptMessage): KeptMessage {
    const message = this.#redact(body);
    if (!metadata) return message;
    const { body: masked, ...marks } = this.#redact(metadata);
    return {
      ...message,
      ...(isObject(masked) && { metadata: masked as JsonObject }),
      ...(marks.redacted.length > 0 && { metadataMarks: marks }),
    };
  }
}
