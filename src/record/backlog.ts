const WAIT_MS = 10;
const MAX_WAITING_BYTES = 2 ** 20;

/**
 * Puts off reading what was forwarded, and then reads much of it in one go, in order. That keeps
 * it out of each call's latency, and takes far less time than a little between two system calls.
 */
export class Backlog {
  #jobs: (() => void)[] = [];
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `job` holds on to `bytes` of memory, and must not throw. */
  add(bytes: number, job: () => void): void {
    this.#jobs.push(job);
    this.#bytes += bytes;
    if (this.#bytes > MAX_WAITING_BYTES) this.drain();
    else this.#timer ??= setTimeout(() => this.drain(), WAIT_MS);
  }

  drain(): void {
    const jobs = this.#jobs;
    clearTimeout(this.#timer);
    [this.#jobs, this.#bytes, this.#timer] = [[], 0, undefined];
    for (const job of jobs) job();
  }
}
