// When a job with a tolerated failure rate has enough samples.

import { samplesToSettle, sequentialTest } from '../../model/statistics.ts';
import type { VerifyCase } from './case.ts';
import type { SamplingJob } from './plan.ts';

/** A sender that is badly broken shows it within so many samples, so these go two at a time. */
const FIRST_SAMPLES = 10;

/** Those of the job, and of each follower that has been reached. */
const casesOf = ({ cases, followers = [] }: SamplingJob): VerifyCase[] => [
  ...cases,
  ...followers.flatMap((follower) =>
    follower.inherited.length > 0 || follower.cases.some(({ tally }) => tally.samples > 0)
      ? follower.cases
      : [],
  ),
];

export function isSettled(
  job: SamplingJob,
  drawn: Record<'begun' | 'answered' | 'threw', number>,
): boolean {
  const { sampling, source, least } = job;
  const cases = casesOf(job);
  const { tolerance } = sampling;
  if (!tolerance) return false;
  // A few exceptions cannot tell a sender that often fails from one that cannot run.
  const hasOnlyThrown = source.isStartedByUs && drawn.threw > 0 && drawn.answered === 0;
  if (hasOnlyThrown && drawn.begun < FIRST_SAMPLES) return false;
  // Followers come together, so one that is broken ends the run for all.
  const isBroken = ({ tally, pact, interaction }: VerifyCase): boolean =>
    !interaction.pending && !pact.fetched?.pending && sequentialTest(tally, tolerance) === 'broken';
  if (job.followers && drawn.begun >= least && cases.some(isBroken)) return true;
  return cases.every(({ tally }) => {
    const outcome = sequentialTest(tally, tolerance);
    return outcome === 'broken' || (outcome === 'holds' && drawn.begun >= least);
  });
}

/**
 * How many samples to begin before waiting for all of them: at most as many as there are, and no
 * more than a pass needs. The verdict is only ever taken from all that were begun, so it cannot
 * favour the samples that come back first.
 */
export function nextRound(job: SamplingJob): number {
  const { tolerance } = job.sampling;
  if (!tolerance) return Infinity;
  const cases = casesOf(job);
  const needed = Math.max(1, ...cases.map(({ tally }) => samplesToSettle(tally, tolerance, 0)));
  const known = Math.min(...job.cases.map(({ tally }) => tally.samples));
  return Math.min(needed, known < FIRST_SAMPLES ? 2 : known);
}
