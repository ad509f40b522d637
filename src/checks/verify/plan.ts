import type { InheritableSet } from '../../broker/protocol/kept-samples.ts';
import { atRoot } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { didYouMean } from '../../support/resemblance.ts';
import type { Interaction } from '../../contracts/pact/model.ts';
import { canonicalJson } from '../../support/canonical.ts';
import type { VerifyCase } from './case.ts';
import type { VerifyOptions } from './options.ts';
import { resolveSampling, type Sampling } from './sampling.ts';
import type { NoSampleSource, Sender, SampleSource } from './senders/sender.ts';
import type { Sends } from './sends.ts';
import { wholeNumber } from '../../support/options.ts';

/** One set of samples, and the interactions that it serves. */
export interface SamplingJob {
  /** The first of them. All have its type and states. */
  interaction: Interaction;
  cases: VerifyCase[];
  source: SampleSource;
  /** The one receiver for which its entry in `sends` holds. */
  peer: string | undefined;
  /** The samples of a call take these in turn. */
  requests: Json[];
  sampling: Sampling;
  /** Set when its type has a limit of its own. */
  concurrency: number | undefined;
  /** The new samples to make. With a tolerance, the most. */
  wanted: number;
  /** What the budget leaves of `wanted`. */
  allowed: number;
  /** The fewest new samples that a pass needs, so that each request has been tried. */
  least: number;
  /** The number that the sender is told for the first new sample. */
  firstSample: number;
  /** Set when it has `inputs`. */
  fingerprint?: string;
  inherited: InheritableSet[];
  /** The jobs that its calls feed. It goes on until they are settled too. */
  followers?: SamplingJob[];
}

export type SamplingPlan = SamplingJob | NoSampleSource;

interface JobPlanning {
  senders: readonly Sender[];
  sends: Sends;
  options: VerifyOptions;
}

/** `unused` are the keys of `sends` that no interaction has, and so may be misspelt. */
function howToProduce(
  { kind, type, provider, consumer }: Interaction,
  sends: Sends,
  unused: string[],
): string {
  if (kind === 'http')
    return `Give the address of ${provider} as --url, or as url in verifySender.`;
  if (sends.all.length === 0) return 'Give --command or --url, or sends in verifySender.';
  const peers = sends.all.flatMap((send) => (send.type === type ? (send.to ?? []) : []));
  if (peers.length > 0 && !peers.includes(consumer)) {
    return `sends has it only for ${peers.join(', ')}. Add an entry with to: ${JSON.stringify(consumer)}.`;
  }
  return `Add ${JSON.stringify(type)} to sends, with produce.${didYouMean(type, unused)}`;
}

function noProducer(interaction: Interaction, sends: Sends, unused: string[]): NoSampleSource {
  const message = `was not checked: nothing makes it for ${interaction.provider}.`;
  const finding = atRoot('no-producer', message, howToProduce(interaction, sends, unused));
  return { finding, outcome: 'undecided' };
}

/** The examples of a call's request. One that is not JSON is given as the pact holds it. */
function requestsOf(interaction: Interaction): Json[] {
  if (interaction.kind === 'message') return [];
  const { request, kind, origin, source } = interaction;
  const isForeign = origin === 'stock' && kind === 'call' && request.examples.length === 0;
  return isForeign ? [source.request ?? null] : request.examples;
}

/** Shares the budget evenly. What a small job does not need goes to the larger ones. Gives the rest. */
export function allotCalls(jobs: readonly SamplingJob[], maxCalls: number | undefined): number {
  let left = maxCalls === undefined ? Infinity : wholeNumber('maxCalls', maxCalls);
  for (const [index, job] of jobs.toSorted((a, b) => a.wanted - b.wanted).entries()) {
    job.allowed = Math.min(job.wanted, Math.ceil(left / (jobs.length - index)));
    left -= job.allowed;
  }
  return left;
}

/** Where the samples of each case come from. Cases that can share their samples get the same job. */
export function planJobs(
  cases: readonly VerifyCase[],
  { senders, sends, options }: JobPlanning,
): Map<VerifyCase, SamplingPlan> {
  const jobs = new Map<string, SamplingJob>();
  const used = new Set(cases.map(({ interaction }) => sends.find(interaction)));
  const unused = sends.all.filter((send) => !used.has(send)).map(({ type }) => type);

  function plan(each: VerifyCase): SamplingPlan {
    const { interaction } = each;
    const send = sends.find(interaction);
    const source = senders.map((sender) => sender.sourceFor(interaction)).find(Boolean);
    if (!source || 'finding' in source) return source ?? noProducer(interaction, sends, unused);
    const requests = [...requestsOf(interaction), ...(source.furtherRequests ?? [])];
    const { kind, type, states } = interaction;
    const key = canonicalJson([kind, type, states, requests, send?.to, source.key]);
    const job = obtain(jobs, key, (): SamplingJob => {
      const sampling = resolveSampling(send, options);
      const asked = sampling.samples * (source.isPerRequest ? requests.length : 1);
      const wanted = source.isFed ? 0 : Math.max(asked, requests.length);
      const concurrency =
        send?.concurrency === undefined ? undefined : wholeNumber('concurrency', send.concurrency);
      const amounts = {
        wanted,
        allowed: wanted,
        least: requests.length,
        firstSample: 0,
        concurrency,
      };
      return {
        interaction,
        cases: [],
        inherited: [],
        source,
        peer: source.peer ?? send?.to,
        requests,
        sampling,
        ...amounts,
      };
    });
    job.cases.push(each);
    return job;
  }

  return new Map(cases.map((each) => [each, plan(each)]));
}
