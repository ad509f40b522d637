import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileError } from '../../../support/files/read-document.ts';

/** A holder that cannot be shown to be dead is given this long. It needs milliseconds. */
const ABANDONED_AFTER_MS = 20_000;
const POLL_MS = 2;

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

// Tests often fake timers and the clock, so waiting uses neither.
const pause = (): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);

function holderOf(lock: string): string | undefined {
  try {
    return readFileSync(lock, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function hasDied(holder: string): boolean {
  const [pid, host] = holder.split(' ');
  if (host !== hostname()) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

function take(lock: string): void {
  const token = `${process.pid} ${hostname()} ${randomUUID()}`;
  let [watched, waitedMs]: [string | undefined, number] = [undefined, 0];
  for (;;) {
    try {
      return writeFileSync(lock, token, { flag: 'wx' });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const holder = holderOf(lock);
    [watched, waitedMs] = [holder, holder === watched ? waitedMs + POLL_MS : 0];
    if (holder === undefined || !(hasDied(holder) || waitedMs > ABANDONED_AFTER_MS)) pause();
    else breakLock(lock, holder);
  }
}

/** Under a lock of its own, or a second waiter could remove the lock that the first just took. */
function breakLock(lock: string, holder: string): void {
  withLock(lock, () => {
    if (holderOf(lock) === holder) rmSync(lock);
  });
}

/** Runs `change` while no other process or thread holds the lock of `file`. */
export function withLock<Result>(file: string, change: () => Result): Result {
  const lock = join(dirname(file), `.${basename(file)}.lock`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    take(lock);
  } catch (error) {
    throw fileError(file, error);
  }
  try {
    return change();
  } finally {
    rmSync(lock, { force: true });
  }
}
