/** The fewest samples that, all passing, show a failure rate of at most `rate`. */
export function samplesFor(rate: number, confidence: number): number {
  return Math.max(1, Math.ceil(Math.log1p(-confidence) / Math.log1p(-rate)));
}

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

/** The highest failure rate that the samples leave plausible: Clopper and Pearson's one-sided bound. */
export function failureRateBound(failed: number, samples: number, confidence: number): number {
  if (failed >= samples) return 1;
  if (failed === 0) return -Math.expm1(Math.log1p(-confidence) / samples);
  let [low, high] = [0, 1];
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (chanceOfAtMost(failed, samples, middle) > 1 - confidence) low = middle;
    else high = middle;
  }
  return high;
}

export const DEFAULT_CONFIDENCE = 0.95;
