import { InputError } from '../../../support/input-error.ts';
import { sum } from '../../../support/lists.ts';
import { JobThread } from '../job-thread.ts';
import type { Integration, PactContent } from '../model.ts';
import { Refusal } from '../refusal.ts';
import { runTask, type TaskCall, type TaskOutcome, type Tasks } from './tasks.ts';
import { Cache } from '../../../support/cache.ts';
import { pairKey } from '../../../model/route.ts';

/** More text than this would hold up other requests, so a worker thread reads it. */
const MAX_INLINE_CHARACTERS = 100_000;
const MAX_KEPT_CHARACTERS = 8_000_000;
const LIMIT_MS = 60_000;

/** Reads the text of pacts. */
export class Reader {
  readonly #thread = new JobThread<TaskCall, TaskOutcome>('pact-reader', LIMIT_MS);
  readonly #contents = new Cache<string, PactContent>(
    MAX_KEPT_CHARACTERS,
    ({ document }, key) => document.length + key.length,
  );

  async run<Name extends keyof Tasks>(
    name: Name,
    ...inputs: Parameters<Tasks[Name]>
  ): Promise<ReturnType<Tasks[Name]>> {
    const size = sum<unknown>(inputs, (input) => (typeof input === 'string' ? input.length : 0));
    const [outcome] =
      size > MAX_INLINE_CHARACTERS
        ? await this.#thread.run({ name, inputs }, 1)
        : [runTask({ name, inputs })];
    if (!outcome) throw new Refusal(413, 'The pact needs too much time or memory to read.');
    if ('value' in outcome) return outcome.value as ReturnType<Tasks[Name]>;
    const { status, refusal } = outcome;
    throw status ? new Refusal(status, refusal) : new InputError(refusal);
  }

  /** A pact that is being published. Most versions publish the very text of the one before. */
  content(text: string, { consumer, provider }: Integration): Promise<PactContent> {
    const pair = { consumer, provider };
    return this.#contents.fetch(pairKey(provider, consumer) + text, () =>
      this.run('content', text, pair),
    );
  }

  close(): Promise<void> {
    return this.#thread.close();
  }
}
