import { toMilliseconds } from '../../support/setting-values.ts';
import { InputError } from '../../support/input-error.ts';
import type { SamplingOptions } from './options.ts';
import {
  DEFAULT_CONFIDENCE,
  MAX_SAMPLES,
  samplesFor,
  type Tolerance,
} from '../../model/statistics.ts';
import { wrongShape } from '../../support/shape.ts';
import { wholeNumber, wrongOption } from '../../support/options.ts';

export const DEFAULT_CONCURRENCY = 4;

export interface Sampling {
  /** With a tolerance, the most. */
  samples: number;
  tolerance: Tolerance | undefined;
  confidence: number;
  timeoutMs: number;
  retries: number;
  retryDelayMs: number;
  inputs: string[] | undefined;
  model: string | undefined;
}

function share(name: string, value: number): number {
  if (value > 0 && value < 1) return value;
  throw wrongOption(name, value, 'a number between 0 and 1, such as 0.05 for 5%');
}

const isText = (value: unknown): value is string =>
  typeof value === 'string' && value.trim() !== '';

/** An empty list or name would let any version inherit the samples of any other. */
export function checkIdentity(place: string, { inputs, model }: SamplingOptions): void {
  if (model !== undefined && !isText(model)) throw wrongShape(`${place}model`, 'a name');
  if (inputs === undefined) return;
  const globs: unknown[] = Array.isArray(inputs) ? inputs : [];
  if (!globs.every(isText) || globs.every((glob) => glob.startsWith('!'))) {
    throw wrongShape(`${place}inputs`, 'a list of files or globs, such as ["prompts/**"]');
  }
}

/** Each setting comes from the first layer that has it. Only inputs add up. */
export function resolveSampling(...layers: (SamplingOptions | undefined)[]): Sampling {
  const pick = <Key extends keyof SamplingOptions>(key: Key): SamplingOptions[Key] =>
    layers.find((layer) => layer?.[key] !== undefined)?.[key];
  const confidence = share('confidence', pick('confidence') ?? DEFAULT_CONFIDENCE);
  const rate = pick('maxFailureRate') || undefined;
  const tolerance =
    rate === undefined ? undefined : { rate: share('maxFailureRate', rate), confidence };
  const samples = wholeNumber(
    'samples',
    pick('samples') ?? (tolerance ? 2 * samplesFor(tolerance) : 1),
  );
  if (samples > MAX_SAMPLES) {
    throw new InputError(`${samples} samples are more than the limit of ${MAX_SAMPLES}.`);
  }
  const timeoutMs = toMilliseconds(pick('timeout') ?? '2m');
  const retries = wholeNumber('retries', pick('retries') ?? 4, 0);
  const retryDelayMs = toMilliseconds(pick('retryDelay') ?? '250ms', 'retryDelay');
  const inputs = pick('inputs') && [...new Set(layers.flatMap((layer) => layer?.inputs ?? []))];
  const model = pick('model');
  return { samples, tolerance, confidence, timeoutMs, retries, retryDelayMs, inputs, model };
}
