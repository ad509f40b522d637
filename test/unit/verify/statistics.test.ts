import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureRateBound, samplesFor, sequentialTest } from '../../../src/model/statistics.ts';

test('derives the number of samples from a tolerated rate', () => {
  expect([0.1, 0.05, 0.01].map((rate) => samplesFor({ rate, confidence: 0.95 }))).toEqual([
    35, 71, 359,
  ]);
});

test('gives the bounds that have a closed form', () => {
  expect(failureRateBound(0, 50, 0.95)).toBeCloseTo(1 - 0.05 ** (1 / 50), 10);
  expect(failureRateBound(9, 10, 0.95)).toBeCloseTo(0.95 ** (1 / 10), 10);
  expect(failureRateBound(10, 10, 0.95)).toBe(1);
});

test('nears the normal approximation for many samples', () => {
  const normal = 0.1 + 1.645 * Math.sqrt((0.1 * 0.9) / 100_000);
  expect(failureRateBound(10_000, 100_000, 0.95)).toBeCloseTo(normal, 4);
});

test('the derived number is the fewest that shows the rate', () => {
  const share = fc.integer({ min: 1, max: 998 }).map((n) => n / 1000 + 1e-7);
  fc.assert(
    fc.property(share, share, (rate, confidence) => {
      const needed = samplesFor({ rate, confidence });
      const shows = (samples: number) =>
        sequentialTest({ samples, failed: 0 }, { rate, confidence }) === 'holds';
      return shows(needed) && !shows(needed - 1);
    }),
    { seed: 1 },
  );
});

/** The exact chances that a test which is looked at after every sample ever says each verdict. */
function chances(trueRate: number, rate: number, most: number) {
  const reached = { holds: 0, broken: 0, undecided: 0, meanSamples: 0 };
  let open = new Map([[0, 1]]);
  for (let samples = 1; samples <= most; samples++) {
    const next = new Map<number, number>();
    for (const [failed, chance] of open) {
      reached.meanSamples += chance;
      next.set(failed, (next.get(failed) ?? 0) + chance * (1 - trueRate));
      next.set(failed + 1, (next.get(failed + 1) ?? 0) + chance * trueRate);
    }
    for (const [failed, chance] of next) {
      const outcome = sequentialTest({ samples, failed }, { rate, confidence: 0.95 });
      if (outcome === 'undecided') continue;
      reached[outcome] += chance;
      next.delete(failed);
    }
    open = next;
  }
  return reached;
}

test.each([0.01, 0.1, 0.5])('at exactly %d, either verdict has a chance of at most 5%', (rate) => {
  const { holds, broken } = chances(rate, rate, Math.round(20 / rate));
  expect(Math.max(holds, broken)).toBeLessThanOrEqual(0.05);
});

test('at 1%, a sender within the rate is rarely broken, and a bad one soon is', () => {
  expect(chances(0.005, 0.01, 1000).broken).toBeLessThan(0.01);
  expect(chances(0.05, 0.01, 700).meanSamples).toBeLessThan(110);
  expect(chances(0.5, 0.01, 10).broken).toBeGreaterThan(0.98);
});

test('in a seeded simulation, 20 pooled reruns at exactly 1% give either verdict in at most 5% of trials', () => {
  const tolerance = { rate: 0.01, confidence: 0.95 };
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const [trials, most] = [2000, 20 * 2 * samplesFor(tolerance)];
  const seen = { holds: 0, broken: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const verdicts = new Set<string>();
    // A pass is nearest just before a failure, and a break just after one.
    for (let samples = 0, failed = 0; samples < most;) {
      samples = Math.min(most, samples + Math.floor(Math.log(1 - random()) / Math.log(0.99)));
      verdicts.add(sequentialTest({ samples, failed }, tolerance));
      verdicts.add(sequentialTest({ samples: ++samples, failed: ++failed }, tolerance));
    }
    for (const verdict of ['holds', 'broken']) if (verdicts.has(verdict)) seen[verdict]++;
  }
  expect(seen.holds / trials).toBeLessThanOrEqual(0.05);
  expect(seen.broken / trials).toBeLessThanOrEqual(0.05);
  expect(Math.min(seen.holds, seen.broken)).toBeGreaterThan(0);
});
