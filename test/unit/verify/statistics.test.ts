import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureRateBound, samplesFor } from '../../../src/model/statistics.ts';

test('derives the number of samples from a tolerated rate', () => {
  expect([0.1, 0.05, 0.01].map((rate) => samplesFor(rate, 0.95))).toEqual([29, 59, 299]);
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
      const samples = samplesFor(rate, confidence);
      const shows = (n: number) => failureRateBound(0, n, confidence) <= rate + 1e-12;
      return shows(samples) && (samples === 1 || !shows(samples - 1));
    }),
    { seed: 1 },
  );
});
