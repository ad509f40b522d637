import { toMilliseconds } from '../../support/setting-values.ts';
import { InputError } from '../../support/input-error.ts';
import type { SamplingOptions } from './options.ts';
import { samplesFor, DEFAULT_CONFIDENCE } from '../../model/statistics.ts';
import { wholeNumber, wrongOption } from '../../support/options.ts';

export const DEFAULT_CONCURRENCY = 4;
const MAX_SAMPLES = 1_000_000;

export interface Sampling {
  samples: number;
  maxFailureRate: number | undefined;
  confidence: number;
  timeoutMs: number;
  retries: number;
  retryDelayMs: number;
}

function share(name: string, value: number): number {
  if (value > 0 && value < 1) return value;
  throw wrongOption(name, value, 'a number between 0 and 1, such as 0.05 for 5%');
}

/** Each setting comes from the first layer that has it. */
export function resolveSampling(...layers: (SamplingOptions | undefined)[]): Sampling {
  const pick = <Key extends keyof SamplingOptions>(key: Key): SamplingOptions[Key] =>
    layers.find((layer) => layer?.[key] !== undefined)?.[key];
  const confidence = share('confidence', pick('confidence') ?? DEFAULT_CONFIDENCE);
  const rate = pick('maxFailureRate') || undefined;
  const needed = rate === undefined ? 1 : samplesFor(share('maxFailureRate', rate), confidence);
  const samples = wholeNumber('samples', pick('samples') ?? needed);
  if (samples > MAX_SAMPLES) {
    throw new InputError(`${samples} samples are more than the limit of ${MAX_SAMPLES}.`);
  }
  const timeoutMs = toMilliseconds(pick('timeout') ?? '2m');
  const retries = wholeNumber('retries', pick('retries') ?? 4, 0);
  const retryDelayMs = toMilliseconds(pick('retryDelay') ?? '250ms', 'retryDelay');
  return { samples, maxFailureRate: rate, confidence, timeoutMs, retries, retryDelayMs };
}
