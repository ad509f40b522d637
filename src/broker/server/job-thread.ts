import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import { workerFile } from '../../support/on-demand.cjs';

const MAX_HEAP_MIB = 512;

/** One worker thread, started on first use, that does one job at a time. */
export class JobThread<Job, Result> {
  readonly #name: string;
  readonly #limitMs: number;
  #worker?: Worker;
  #last: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  /** `name` is a module of src/workers that calls `serveJobs`. */
  constructor(name: string, limitMs: number) {
    this.#name = name;
    this.#limitMs = limitMs;
  }

  /** Waits its turn, and gives the outcomes that were ready when the time or the memory ran out. */
  run(job: Job, wanted: number): Promise<Result[]> {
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
    const worker = new Worker(workerFile(this.#name), {
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MIB },
    });
    this.#worker = worker;
    worker.on('error', (error) => {
      console.error(`The ${this.#name} thread failed:`, error);
      if (this.#worker === worker) this.#worker = undefined;
    });
    await once(worker, 'message');
    return worker;
  }

  #collect(worker: Worker, job: Job, wanted: number): Promise<Result[]> {
    const outcomes: Result[] = [];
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
      const take = (outcome: Result): void => {
        if (outcomes.push(outcome) === wanted) finish();
      };
      const timer = setTimeout(finish, this.#limitMs);
      worker.on('message', take).on('exit', finish).postMessage(job);
    });
  }
}

/** The worker's end of a `JobThread`. It sends each outcome of a job as soon as it is ready. */
export function serveJobs<Job>(work: (job: Job) => Iterable<unknown>): void {
  parentPort?.on('message', (job: Job) => {
    for (const outcome of work(job)) parentPort?.postMessage(outcome);
  });
  parentPort?.postMessage('ready');
}
