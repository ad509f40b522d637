import { Worker } from 'node:worker_threads';
import { InputError } from '../../support/input-error.ts';
import type { StoredRecords, JudgingThread, JudgeRequest } from './conversations/judge-stored.ts';
import type { ReplayJob } from './job.ts';
import type { Tally } from './tally/tally.ts';
import type { ThreadTask } from './task.ts';
import { workerFile } from '../../support/on-demand.cjs';

/** Lines die young, and a small nursery keeps each thread's memory low. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 4 };

export type ThreadRequest = ThreadTask | JudgeRequest | 'tally' | 'records';

/** A thread answers requests in order, after one answer that says that it is ready. */
export type ThreadReply = { value: unknown } | { inputError: string };

/** The main thread's handle on a thread that runs tasks. */
export class HelperThread implements JudgingThread {
  readonly ready: Promise<unknown>;
  readonly #worker: Worker;
  readonly #waiting: { resolve(value: unknown): void; reject(error: unknown): void }[] = [];
  #failure: Error | undefined;

  constructor(job: ReplayJob) {
    const file = workerFile('replay');
    this.#worker = new Worker(file, { workerData: job, resourceLimits: RESOURCE_LIMITS });
    this.ready = this.#nextAnswer();
    this.#worker
      .on('message', (answer: ThreadReply) => {
        if ('value' in answer) this.#waiting.shift()?.resolve(answer.value);
        else this.#fail(new InputError(answer.inputError));
      })
      .on('error', (error) => this.#fail(error))
      .on('exit', () => this.#fail(new Error('A replay thread ended before its work was done.')));
  }

  /** Gives the task's number of lines. */
  run(task: ThreadTask): Promise<number> {
    return this.#ask(task) as Promise<number>;
  }

  tally(): Promise<Tally> {
    return this.#ask('tally') as Promise<Tally>;
  }

  takeRecords(): Promise<StoredRecords> {
    return this.#ask('records') as Promise<StoredRecords>;
  }

  async judge(request: JudgeRequest): Promise<void> {
    await this.#ask(request);
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }

  #ask(request: ThreadRequest): Promise<unknown> {
    this.#worker.postMessage(request);
    return this.#nextAnswer();
  }

  #nextAnswer(): Promise<unknown> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const waiting of this.#waiting.splice(0)) waiting.reject(this.#failure);
  }
}
