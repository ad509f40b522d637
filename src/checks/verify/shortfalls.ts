import { atRoot, type Finding } from '../../model/finding.ts';
import type { VerifyCase } from './case.ts';
import type { SamplingJob } from './plan.ts';
import type { DrawnSamples } from './sampler.ts';
import { likelyToSettle, MAX_SAMPLES, samplesFor, sequentialTest } from '../../model/statistics.ts';
import { count } from '../../support/text.ts';

/** How many more samples would probably settle a sequential test. Undefined when it needs none. */
export function moreSamplesFor(
  { tally }: VerifyCase,
  job: SamplingJob,
  drawn: DrawnSamples,
): number | undefined {
  const { tolerance } = job.sampling;
  if (!tolerance || sequentialTest(tally, tolerance) === 'broken') return undefined;
  const more = Math.max(likelyToSettle(tally, tolerance), job.least - drawn.begun);
  return more > 0 ? more : undefined;
}

/** Why the samples that the budget allowed give no verdict, if they give none. */
function budgetFindings(each: VerifyCase, job: SamplingJob, drawn: DrawnSamples): Finding[] {
  const { tolerance } = job.sampling;
  if (!tolerance) {
    const message = `got ${Math.min(job.allowed, drawn.begun)} of ${count(job.wanted, 'sample')} from the budget of calls.`;
    const fix = 'Raise the budget, or ask for fewer samples.';
    return drawn.answered + drawn.threw < job.wanted ? [atRoot('budget-spent', message, fix)] : [];
  }
  const more = moreSamplesFor(each, job, drawn);
  if (more === undefined) return [];
  const isCut = drawn.begun < job.wanted;
  const code = !isCut && job.wanted < samplesFor(tolerance) ? 'too-few-samples' : 'budget-spent';
  const message = `has too few samples to show or refute a failure rate of at most ${tolerance.rate}.`;
  const fix =
    more < MAX_SAMPLES
      ? `About ${count(more, 'more sample')} would probably settle it: raise ${isCut ? 'maxCalls' : 'samples'}${job.fingerprint ? ', or run it again' : ''}.`
      : 'It fails at about that rate, so more samples will hardly settle it: mend it, or allow more.';
  return [atRoot(code, message, fix)];
}

/** Why there are fewer samples than were asked for, or than the tolerated rate needs. */
export function shortfalls(each: VerifyCase, job: SamplingJob, drawn: DrawnSamples): Finding[] {
  const { timedOut, stateFault, turnedAway, outage, couldNotRun, firstError } = drawn;
  const { timeoutMs, tolerance } = job.sampling;
  const found = [...(drawn.gaps ?? [])];
  if (stateFault) {
    found.push(atRoot('state-error', `was not checked: ${stateFault}`, 'Mend that state handler.'));
  }
  if (turnedAway) {
    found.push(atRoot('turned-away', `was not checked: ${turnedAway.message}`, turnedAway.fix));
  }
  if (outage) {
    const fix =
      'An outage is no sample. Run it again later, with more retries or a lower concurrency.';
    found.push(atRoot('outage', `was not checked: ${outage}`, fix));
  }
  if (couldNotRun && firstError) {
    const fix =
      'Give the sender what it needs to run, such as its modules and keys, or mend that error.';
    found.push({ ...firstError, code: 'could-not-run', fix });
  }
  if (timedOut > 0) {
    const message = `did not come: ${count(timedOut, 'sample')} timed out after ${timeoutMs / 1000} s.`;
    found.push(atRoot('sender-timeout', message, 'Raise the timeout, or find what holds it up.'));
  }
  // Retries may have used up the calls that the budget had left for it.
  const isOfBudget = found.length === 0 || (!tolerance && job.allowed < job.wanted);
  return isOfBudget ? [...found, ...budgetFindings(each, job, drawn)] : found;
}
