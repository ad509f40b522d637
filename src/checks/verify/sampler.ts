import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { HeaderValues } from '../../support/http/headers.ts';
import { InputError } from '../../support/input-error.ts';
import type { Json, JsonObject } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import type { Finding } from '../../model/finding.ts';
import { applyWaivers } from '../../model/waiver.ts';
import { reportable } from '../../traffic/masking/reportable.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import { findingWithoutSecrets, withoutHeaderSecrets } from './header-secrets.ts';
import { type ReplyJudgement, judgeReply } from './judge.ts';
import type { ProduceInput } from './options.ts';
import type { SamplingJob } from './plan.ts';
import type { VerifyFinding } from './report.ts';
import { isSetupError, reasonOf, senderError } from './sender-error.ts';
import { Outage, outageIn } from './senders/outage.ts';
import type { SenderReply } from './senders/sender.ts';
import { TurnedAway } from './senders/turned-away.ts';
import { tokensOf } from './senders/usage.ts';
import { StateError, type StateChanger } from './states.ts';
import type { Stock } from './stock/stock.ts';
import { isSettled, nextRound } from './stopping.ts';
import { SampleTally } from './tally.ts';
import { TIMED_OUT, withTimeout } from './timeout.ts';
import { parseNoting, stringifyAsRead } from '../../support/numerals.ts';

/** A sender that has stopped answering would otherwise hold the run for hours. */
const MAX_TIMEOUTS_IN_A_ROW = 3;
/** One exception cannot tell a sender that fails at times from one that never starts. */
const TRIES_BEFORE_GIVING_UP = 3;
const MAX_RETRY_DELAY_MS = 60_000;

/** How a job has gone. The samples themselves are in its cases' tallies. */
export interface DrawnSamples {
  /** Samples that were begun. */
  begun: number;
  /** With the retries. */
  calls: number;
  /** If the sender has told of any. */
  tokens?: number;
  /** Samples that were begun, and have not ended. */
  running: number;
  /** Samples for which the sender gave something, right or wrong. */
  answered: number;
  threw: number;
  /** Those of the exceptions that tell of a missing module or key. */
  setupErrors: number;
  firstError?: Omit<VerifyFinding, 'route'>;
  /** Its exceptions were not counted as samples. */
  couldNotRun?: true;
  timedOut: number;
  stateFault?: string;
  turnedAway?: TurnedAway;
  /** The outage that no retry got past. */
  outage?: string;
  /** What else was left unchecked, as the one who feeds the jobs knows. */
  gaps?: Finding[];
}

export interface Sampler {
  /** Makes a job's samples, the first time that it is asked. */
  run(job: SamplingJob): Promise<DrawnSamples>;
  /**
   * For the end of a run. If the sender has only thrown, this tries it a little more, and then takes
   * the exceptions out of the tallies. Gives the jobs whose tallies have changed.
   */
  settle(): Promise<SamplingJob[]>;
  /** Counts one sample of a job that is fed. */
  feed(job: SamplingJob, replies: SenderReply[]): Promise<void>;
  drawnOf: (job: SamplingJob) => DrawnSamples;
  /** Starts no further sample. */
  stop(): void;
}

interface SamplerOptions {
  concurrency: number;
  states: StateChanger;
  stock: Stock;
  headers: HeaderValues | undefined;
  /** What the budget leaves once every job has its share. */
  spareCalls: number;
  onSample?: (job: SamplingJob, request: Json | undefined, parts: ReplyJudgement[]) => void;
}

type SourceAnswer =
  | SenderReply[]
  | null
  | { thrown: unknown }
  | Outage
  | TurnedAway
  | typeof TIMED_OUT;

const requestOf = ({ requests }: SamplingJob, sample: number): Json | undefined =>
  requests[sample % requests.length];

async function ask(job: SamplingJob, sample: number, values: JsonObject): Promise<SourceAnswer> {
  const { type, states, provider } = job.interaction;
  // A copy, so that a sender which changes its input changes no later sample.
  const request = requestOf(job, sample);
  const text = stringifyAsRead({ type, states, sample: job.firstSample + sample, request });
  const input = parseNoting(text) as Omit<ProduceInput, 'signal'>;
  try {
    return await withTimeout(job.sampling.timeoutMs, (controller) =>
      job.source.draw(
        {
          ...input,
          // Node makes a signal on first use, which is slow, and most functions never ask for it.
          get signal() {
            return controller.signal;
          },
        },
        values,
      ),
    );
  } catch (thrown) {
    if (thrown instanceof InputError) throw thrown;
    if (thrown instanceof TurnedAway) return thrown;
    return outageIn(thrown, reasonOf(provider, thrown)) ?? { thrown };
  }
}

export function createSampler(options: SamplerOptions): Sampler {
  const { concurrency, states, stock, headers, onSample } = options;
  let { spareCalls } = options;
  const sharedLimit = pLimit(concurrency);
  const runs = new Map<SamplingJob, Promise<DrawnSamples>>();
  const progress = new Map<SamplingJob, DrawnSamples>();
  const stopper = new AbortController();
  const { signal: stopped } = stopper;
  setMaxListeners(0, stopped);

  const drawnOf = (job: SamplingJob): DrawnSamples =>
    obtain(progress, job, () => ({
      begun: 0,
      calls: 0,
      running: 0,
      answered: 0,
      threw: 0,
      setupErrors: 0,
      timedOut: 0,
    }));
  const hasCallLeft = (job: SamplingJob): boolean =>
    drawnOf(job).calls < job.allowed || spareCalls > 0;

  /** Asks for one sample, and again after an outage, waiting twice as long each time. */
  async function askPatiently(
    job: SamplingJob,
    sample: number,
    values: JsonObject,
  ): Promise<SourceAnswer> {
    const { retries, retryDelayMs } = job.sampling;
    const drawn = drawnOf(job);
    for (let retry = 0; ; retry++) {
      if (++drawn.calls > job.allowed) spareCalls--;
      const answer = await ask(job, sample, values);
      if (!(answer instanceof Outage) || retry === retries || !hasCallLeft(job)) return answer;
      const { retryAfterMs = 0 } = answer;
      if (retryAfterMs > MAX_RETRY_DELAY_MS) return answer;
      const backoff = Math.min(retryDelayMs * 2 ** retry, MAX_RETRY_DELAY_MS);
      await sleep(Math.max(backoff, retryAfterMs), undefined, { signal: stopped }).catch(() => {});
      if (stopped.aborted || !hasCallLeft(job)) return answer;
    }
  }

  /** All the replies to one request, such as the parts of a stream, are one sample. */
  async function count(
    job: SamplingJob,
    sample: number,
    replies: SenderReply[],
    values: JsonObject,
  ): Promise<void> {
    const judged: ReplyJudgement[] = [];
    const request = requestOf(job, sample);
    for (const reply of replies)
      judged.push(await judgeReply(reply, job.cases, stock, values, request));
    onSample?.(job, request, judged);
    for (const [index, { route, tally, waivers }] of job.cases.entries()) {
      // Waivers come first, since they need the real paths.
      const counted = judged.flatMap(({ byCase, message }) =>
        reportable(applyWaivers(byCase[index] ?? [], route, waivers), message?.body),
      );
      tally.add(
        counted.map((finding) => ({
          ...findingWithoutSecrets(finding, headers),
          route,
          evidence: 'tested',
        })),
      );
    }
  }

  async function record(
    job: SamplingJob,
    sample: number,
    answer: SourceAnswer,
    values: JsonObject,
  ): Promise<void> {
    const drawn = drawnOf(job);
    const { provider } = job.interaction;
    if (answer === TIMED_OUT) drawn.timedOut++;
    else if (answer === null) drawn.answered++;
    else if (answer instanceof Outage)
      drawn.outage = shareableText(withoutHeaderSecrets(answer.message, headers));
    else if (answer instanceof TurnedAway) drawn.turnedAway = answer;
    else if ('thrown' in answer) {
      drawn.threw++;
      if (isSetupError(answer.thrown)) drawn.setupErrors++;
      const error = senderError(provider, answer.thrown);
      drawn.firstError ??= findingWithoutSecrets(error, headers);
      await count(job, sample, [{ findings: [error] }], values);
    } else {
      drawn.answered++;
      // The parts of a stream each tell the total so far.
      const tokens = answer.map(tokensOf).findLast((each) => each !== undefined);
      if (tokens !== undefined) drawn.tokens = (drawn.tokens ?? 0) + tokens;
      await count(job, sample, answer, values);
    }
  }

  /** Goes on until `total` of the job's samples have been begun. */
  async function draw(job: SamplingJob, total: number): Promise<void> {
    const { interaction, sampling, requests } = job;
    const limit = job.concurrency === undefined ? sharedLimit : pLimit(job.concurrency);
    const drawn = drawnOf(job);
    let timeoutsInARow = 0;
    const hasMore = (): boolean =>
      drawn.begun < total &&
      hasCallLeft(job) &&
      !stopped.aborted &&
      !(drawn.turnedAway ?? drawn.outage) &&
      timeoutsInARow < MAX_TIMEOUTS_IN_A_ROW &&
      !isSettled(job, drawn);

    async function drawOne(values: JsonObject, goesOn = hasMore): Promise<void> {
      if (!goesOn()) return;
      const sample = drawn.begun++;
      drawn.running++;
      const answer = await askPatiently(job, sample, values);
      timeoutsInARow = answer === TIMED_OUT ? timeoutsInARow + 1 : 0;
      await record(job, sample, answer, values);
      drawn.running--;
    }

    async function drawAll(values: JsonObject): Promise<void> {
      const lane = async (goesOn: () => boolean): Promise<void> => {
        while (goesOn()) await limit(() => drawOne(values, goesOn));
      };
      // A later step of an exchange may build on an earlier one, so they first go in their order.
      if (requests.length > 1) await lane(() => drawn.begun < requests.length && hasMore());
      while (hasMore()) {
        const end = Math.min(total, drawn.begun + nextRound(job));
        const lanes = Math.min(end - drawn.begun, job.concurrency ?? concurrency);
        const goesOn = (): boolean => drawn.begun < end && hasMore();
        await Promise.all(Array.from({ length: lanes }, () => lane(goesOn)));
      }
    }

    // A call may use its state up, as deleting an order does, so each gets a fresh one.
    const isHandled = states.handles(interaction.states);
    const work = isHandled && interaction.kind !== 'message' ? drawOne : drawAll;
    try {
      if (!isHandled) await drawAll({});
      else while (hasMore()) await states.during(interaction.states, sampling.timeoutMs, work);
    } catch (error) {
      if (!(error instanceof StateError)) throw error;
      drawn.stateFault = shareableText(withoutHeaderSecrets(error.message, headers));
    }
  }

  function discardExceptions(job: SamplingJob): void {
    drawnOf(job).couldNotRun = true;
    for (const each of job.cases) {
      each.tally = new SampleTally();
      for (const { tally } of each.inherited) each.tally.merge(tally);
    }
  }

  /** A server's error is its answer, and shows that it runs. A command's or a function's does not. */
  const hasRun = (): boolean =>
    [...progress].some(
      ([{ source }, { answered, threw, couldNotRun }]) =>
        answered > 0 || (threw > 0 && !couldNotRun && !source.isStartedByUs),
    );

  return {
    run: (job) =>
      obtain(runs, job, async () => {
        const { tolerance } = job.sampling;
        await draw(job, tolerance ? job.wanted : job.allowed);
        const drawn = drawnOf(job);
        // What an early verdict leaves of the job's share is for the others.
        if (tolerance && drawn.calls < job.allowed) {
          spareCalls += job.allowed - drawn.calls;
          job.allowed = drawn.calls;
        }
        const { answered, threw, setupErrors } = drawn;
        if (answered === 0 && threw > 0 && setupErrors === threw) discardExceptions(job);
        return drawn;
      }),

    async settle() {
      if (hasRun()) return [];
      const failing = [...progress].filter(
        ([, { threw, couldNotRun }]) => threw > 0 && !couldNotRun,
      );
      for (const [job, drawn] of failing) {
        for (let total = drawn.begun + 1; total <= TRIES_BEFORE_GIVING_UP && !hasRun(); total++) {
          await draw(job, total);
        }
      }
      const jobs = failing.map(([job]) => job);
      if (!hasRun()) jobs.forEach(discardExceptions);
      return jobs;
    },

    feed: (job, replies) => record(job, drawnOf(job).begun++, replies, {}),
    drawnOf,
    stop: () => stopper.abort(),
  };
}
