import { inspect } from 'node:util';
import pLimit from 'p-limit';
import type { HeaderValues } from '../files/headers.ts';
import { atRoot } from '../finding/finding.ts';
import { InputError } from '../finding/input-error.ts';
import type { Json, JsonObject } from '../finding/json.ts';
import { applyWaivers, type Waiver } from '../finding/waiver.ts';
import { findingWithoutSecrets, withoutHeaderSecrets } from './header-secrets.ts';
import { type Judgement, judgeReply } from './judge.ts';
import type { ProduceInput } from './options.ts';
import type { Job } from './plan.ts';
import { type VerifyFinding } from './report.ts';
import { type Reply, SenderFault } from './senders/sender.ts';
import { TurnedAway } from './senders/turned-away.ts';
import { StateError, type States } from './states.ts';
import type { Stock } from './stock/stock.ts';
import { TIMED_OUT, withTimeout } from './timeout.ts';

/** A sender that has stopped answering would otherwise hold the run for hours. */
const MAX_TIMEOUTS_IN_A_ROW = 3;

/** What kept a job from giving all its samples. The samples themselves are in its cases' tallies. */
export interface Drawn {
  timedOut: number;
  stateFault?: string;
  turnedAway?: TurnedAway;
}

export interface Sampler {
  /** Makes a job's samples, the first time that it is asked. */
  run(job: Job): Promise<Drawn>;
  /** Starts no further sample. */
  stop(): void;
}

interface SamplerOptions {
  concurrency: number;
  states: States;
  stock: Stock;
  waivers: readonly Waiver[];
  headers: HeaderValues | undefined;
  onSample?: (job: Job, request: Json | undefined, parts: Judgement[]) => void;
}

function describe(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const cause = thrown.cause instanceof Error ? `\nCaused by ${String(thrown.cause)}` : '';
  return String(thrown) + (cause.includes(thrown.message) ? '' : cause);
}

function senderError(sender: string, thrown: unknown): Omit<VerifyFinding, 'route'> {
  const fix = `Mend that error in ${sender}.`;
  if (thrown instanceof SenderFault) {
    return atRoot('sender-error', `was not made: ${thrown.message}`, fix);
  }
  const finding = atRoot('sender-error', `was not made: ${sender} threw ${describe(thrown)}`, fix);
  return thrown instanceof Error ? { ...finding, stack: thrown.stack } : finding;
}

export function createSampler(options: SamplerOptions): Sampler {
  const { concurrency, states, stock, waivers, headers, onSample } = options;
  const sharedLimit = pLimit(concurrency);
  const runs = new Map<Job, Promise<Drawn>>();
  let isStopped = false;

  async function ask(
    { source, interaction, requests, sampling }: Job,
    sample: number,
    values: JsonObject,
  ): Promise<Reply[] | TurnedAway | typeof TIMED_OUT> {
    const { type, states: given, provider } = interaction;
    const request = requests.length > 0 && { request: requests[sample % requests.length] };
    // A copy, so that a sender which changes its input changes no later sample.
    const text = JSON.stringify({ type, states: given, sample, ...request });
    const input = JSON.parse(text) as Omit<ProduceInput, 'signal'>;
    try {
      return await withTimeout(sampling.timeoutMs, (signal) =>
        source.draw({ ...input, signal }, values),
      );
    } catch (error) {
      if (error instanceof InputError) throw error;
      if (error instanceof TurnedAway) return error;
      return [{ findings: [senderError(provider, error)] }];
    }
  }

  /** All the replies to one request, such as the parts of a stream, are one sample. */
  async function count(
    job: Job,
    sample: number,
    replies: Reply[],
    values: JsonObject,
  ): Promise<void> {
    const { cases, requests } = job;
    const judged: Judgement[] = [];
    for (const reply of replies) judged.push(await judgeReply(reply, cases, stock, values));
    onSample?.(job, requests[sample % requests.length], judged);
    for (const [index, { route, tally }] of cases.entries()) {
      const findings = judged.flatMap(({ byCase }) => byCase[index] ?? []);
      const counted = findings.length > 0 ? applyWaivers(findings, route, waivers) : findings;
      tally.add(
        counted.map((finding) => ({
          ...findingWithoutSecrets(finding, headers),
          route,
          evidence: 'tested',
        })),
      );
    }
  }

  async function draw(job: Job): Promise<Drawn> {
    const { interaction, sampling } = job;
    const limit = job.concurrency === undefined ? sharedLimit : pLimit(job.concurrency);
    const drawn: Drawn = { timedOut: 0 };
    let [next, timeoutsInARow] = [0, 0];
    const hasMore = (): boolean =>
      next < job.allowed &&
      !isStopped &&
      !drawn.turnedAway &&
      timeoutsInARow < MAX_TIMEOUTS_IN_A_ROW;

    async function drawOne(values: JsonObject): Promise<void> {
      if (!hasMore()) return;
      const sample = next++;
      const replies = await ask(job, sample, values);
      timeoutsInARow = replies === TIMED_OUT ? timeoutsInARow + 1 : 0;
      if (replies === TIMED_OUT) drawn.timedOut++;
      else if (replies instanceof TurnedAway) drawn.turnedAway = replies;
      else await count(job, sample, replies, values);
    }

    async function drawAll(values: JsonObject): Promise<void> {
      const lanes = Math.min(job.allowed, job.concurrency ?? concurrency);
      const lane = async (): Promise<void> => {
        while (hasMore()) await limit(() => drawOne(values));
      };
      await Promise.all(Array.from({ length: lanes }, lane));
    }

    // A call may use its state up, as deleting an order does, so each gets a fresh one.
    const isHandled = states.handles(interaction.states);
    const work = isHandled && interaction.kind !== 'message' ? drawOne : drawAll;
    try {
      if (!isHandled) await drawAll({});
      else while (hasMore()) await states.during(interaction.states, sampling.timeoutMs, work);
    } catch (error) {
      if (!(error instanceof StateError)) throw error;
      drawn.stateFault = withoutHeaderSecrets(error.message, headers);
    }
    return drawn;
  }

  return {
    run(job) {
      const run = runs.get(job) ?? draw(job);
      runs.set(job, run);
      return run;
    },
    stop: () => void (isStopped = true),
  };
}
