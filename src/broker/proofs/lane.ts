import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { DirectionOutcome } from '../decisions/proved.ts';
import type { ProofJob } from './prove-pact.ts';

const MAX_HEAP_MIB = 512;

/** One worker thread, started on first use, that proves one pact at a time. */
export class Lane {
  readonly #limitMs: number;
  #worker?: Worker;
  #last: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  /** Waits its turn, and gives the outcomes that were ready when the time or the memory ran out. */
  run(job: ProofJob, wanted: number): Promise<DirectionOutcome[][]> {
    const done = this.#last.then(async () => this.#collect(await this.#start(), job, wanted));
    this.#last = done.catch(() => {});
    return done;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#worker?.terminate();
  }

  async #start(): Promise<Worker> {
    if (this.#isClosed) throw new Error('The broker has stopped.');
    if (this.#worker) return this.#worker;
    const worker = new Worker(createRequire(import.meta.url).resolve('#workers/proofs'), {
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MIB },
    });
    this.#worker = worker;
    worker.on('error', (error) => {
      console.error('A proof failed:', error);
      if (this.#worker === worker) this.#worker = undefined;
    });
    await once(worker, 'message');
    return worker;
  }

  #collect(worker: Worker, job: ProofJob, wanted: number): Promise<DirectionOutcome[][]> {
    const outcomes: DirectionOutcome[][] = [];
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        worker.off('message', take).off('exit', finish);
        if (outcomes.length < wanted) {
          this.#worker = undefined;
          void worker.terminate();
        }
        resolve(outcomes);
      };
      const take = (outcome: DirectionOutcome[]): void => {
        if (outcomes.push(outcome) === wanted) finish();
      };
      const timer = setTimeout(finish, this.#limitMs);
      worker.on('message', take).on('exit', finish).postMessage(job);
    });
  }
}
