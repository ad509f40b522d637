import type { Outcome } from './outcome.ts';

export const DEFAULT_CONFIDENCE = 0.95;
export const MAX_SAMPLES = 1_000_000;

export interface SampleCounts {
  samples: number;
  failed: number;
  /** Samples that were not seen to fail, and yet may not count towards a pass. */
  unsure?: number;
}

/** The share of samples that may fail, and how sure a verdict on that must be. */
export interface Tolerance {
  rate: number;
  confidence: number;
}

/**
 * Senders to compare with one that fails at exactly the tolerated rate. Each fails as often as
 * `tries` tries of that one would. The weights trade the cost of a perfect sender against that of
 * one with a rare failure. Any that add up to at most 1 are valid, and those for a pass leave a margin.
 */
type Rivals = readonly (readonly [tries: number, weight: number])[];

// oxfmt-ignore
const BETTER: Rivals = [[0, 0.22], [0.125, 0.44], [0.33, 0.12], [0.6, 0.06], [0.8, 0.03], [0.95, 0.01]];
// oxfmt-ignore
const WORSE: Rivals = [[1.1, 0.01], [1.3, 0.04], [2, 0.2], [4, 0.3], [10, 0.25], [30, 0.12], [100, 0.08]];

/** Whether the rivals, on average, make these counts 1 / (1 - confidence) times as likely. */
function favours(rivals: Rivals, passed: number, failed: number, tolerance: Tolerance): boolean {
  const { rate, confidence } = tolerance;
  const logOfPass = Math.log1p(-rate);
  let ratio = 0;
  for (const [tries, weight] of rivals) {
    const ofFailures = failed > 0 ? failed * Math.log(-Math.expm1(tries * logOfPass) / rate) : 0;
    ratio += weight * Math.exp(ofFailures + passed * (tries - 1) * logOfPass);
  }
  return ratio * (1 - confidence) >= 1;
}

/**
 * The sequential test: a mixture of likelihood ratios for each verdict. By Ville's inequality, the
 * chance that a wrong verdict is ever reached is at most 1 - confidence, however often the growing
 * counts are looked at. So runs may stop early and be pooled, as long as no sample is left out for
 * what it showed, and none is counted twice.
 */
export function sequentialTest(counts: SampleCounts, tolerance: Tolerance): Outcome {
  const { samples, failed, unsure = 0 } = counts;
  if (favours(WORSE, samples - failed, failed, tolerance)) return 'broken';
  return favours(BETTER, samples - failed - unsure, failed, tolerance) ? 'holds' : 'undecided';
}

/** The further samples that give a verdict if `share` of them fail, up to `MAX_SAMPLES`. */
export function samplesToSettle(counts: SampleCounts, tolerance: Tolerance, share: number): number {
  const { samples, failed, unsure } = counts;
  const settles = (more: number): boolean =>
    sequentialTest(
      { samples: samples + more, failed: failed + more * share, unsure },
      tolerance,
    ) !== 'undecided';
  if (settles(0)) return 0;
  let [tooFew, enough] = [0, MAX_SAMPLES];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (settles(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** What a sender that never fails needs. */
export const samplesFor = (tolerance: Tolerance): number =>
  samplesToSettle({ samples: 0, failed: 0 }, tolerance, 0);

/** How many more samples would probably give a verdict: as many as do if the sender goes on as it has. */
export const likelyToSettle = (counts: SampleCounts, tolerance: Tolerance): number =>
  samplesToSettle(counts, tolerance, counts.failed / Math.max(1, counts.samples));

function lowestRate(isRuledOut: (rate: number) => boolean): number {
  let [low, high] = [0, 1];
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (isRuledOut(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The lowest rate for which the sequential test holds. It is a bound wherever the run has stopped. */
export const sequentialBound = (counts: SampleCounts, confidence: number): number =>
  lowestRate((rate) => sequentialTest(counts, { rate, confidence }) === 'holds');

/** The chance of at most `failed` failures in `samples`, when each fails with chance `rate`. */
function chanceOfAtMost(failed: number, samples: number, rate: number): number {
  // Terms are kept as logarithms, since the first ones underflow for many samples.
  let logTerm = samples * Math.log1p(-rate);
  let chance = Math.exp(logTerm);
  for (let k = 1; k <= failed; k++) {
    logTerm += Math.log(((samples - k + 1) / k) * (rate / (1 - rate)));
    chance += Math.exp(logTerm);
  }
  return chance;
}

/** The highest failure rate that a fixed number of samples leaves plausible: Clopper and Pearson's one-sided bound. */
export function failureRateBound(failed: number, samples: number, confidence: number): number {
  if (failed >= samples) return 1;
  if (failed === 0) return -Math.expm1(Math.log1p(-confidence) / samples);
  return lowestRate((rate) => chanceOfAtMost(failed, samples, rate) <= 1 - confidence);
}
