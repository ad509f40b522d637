import { setImmediate } from 'node:timers/promises';
import type { ReplayEngine } from './engine.ts';
import type { HelperThread } from './helper-thread.ts';
import type { ReplayJob } from './job.ts';
import type { Tally } from './tally/tally.ts';
import { runTask, type ThreadTask } from './task.ts';

/** Enough that a thread never waits while the main thread is busy with a task of its own. */
const QUEUED_TASKS = 3;

interface PooledThread {
  thread: HelperThread;
  isReady: boolean;
  tasks: number;
}

/** Runs tasks on helper threads, and on this one whenever they all have enough to do. */
export class ThreadPool {
  readonly #engine: ReplayEngine;
  readonly #job: ReplayJob;
  readonly #helpers: PooledThread[] = [];
  readonly #failures: unknown[] = [];

  constructor(engine: ReplayEngine, job: ReplayJob) {
    this.#engine = engine;
    this.#job = job;
  }

  async growTo(threads: number): Promise<void> {
    if (threads <= this.#helpers.length + 1) return;
    const { HelperThread } = await import('./helper-thread.ts');
    while (this.#helpers.length + 1 < threads) {
      const helper = { thread: new HelperThread(this.#job), isReady: false, tasks: 0 };
      this.#helpers.push(helper);
      this.#watch(helper.thread.ready.then(() => (helper.isReady = true)));
    }
  }

  /** Returns when the next task can be taken, which may be before `done` is called. */
  async submit(task: ThreadTask, done: (lines: number) => void): Promise<void> {
    // Lets in the helpers' answers, and whatever else the program has to do.
    await setImmediate();
    if (this.#failures.length > 0) throw this.#failures[0];
    // A whole compressed file can take long, so it must not wait in one queue while others idle.
    const isLong = !task.lines && !task.slice.range;
    const helper = this.#helpers.find(({ isReady, tasks }) =>
      isLong ? tasks === 0 : isReady && tasks < QUEUED_TASKS,
    );
    if (!helper) return done(await runTask(this.#engine, task));
    helper.tasks++;
    // Only the bytes in view are copied to the thread, not the whole buffer that they lie in.
    const lines = task.lines instanceof Uint8Array ? new Uint8Array(task.lines) : task.lines;
    this.#watch(
      helper.thread.run({ ...task, lines }).then((count) => {
        helper.tasks--;
        done(count);
      }),
    );
  }

  /** The helpers that have had work, or could take some at once. */
  get used(): HelperThread[] {
    return this.#helpers
      .filter(({ isReady, tasks }) => isReady || tasks > 0)
      .map(({ thread }) => thread);
  }

  /** Waits for all tasks, and gives each thread's tally since the last call. */
  async tallies(): Promise<Tally[]> {
    const others = await Promise.all(this.used.map((thread) => thread.tally()));
    return [this.#engine.takeTally(), ...others];
  }

  async close(): Promise<void> {
    await Promise.all(this.#helpers.map(({ thread }) => thread.stop()));
    this.#engine.store.spool.close();
  }

  #watch(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.#failures.push(error));
  }
}
