import * as fs from 'node:fs';
import * as promises from 'node:fs/promises';

/** One operation on the disk, in both forms. Doing it twice does no harm. */
interface Step<Result> {
  later(): Promise<Result>;
  now(): Result;
}

/** Disk work that is written once and runs in the background, or at once when the process ends. */
export type Work<Result = void> = Generator<Step<unknown>, Result, unknown>;

function* step<Result>(later: () => Promise<Result>, now: () => Result): Work<Result> {
  return (yield { later, now }) as Result;
}

const OWN_FOLDER = { recursive: true, mode: 0o700 };
const OWN_FILE = { mode: 0o600 };

export const makeFolder = (path: string): Work<unknown> =>
  step(
    () => promises.mkdir(path, OWN_FOLDER),
    () => fs.mkdirSync(path, OWN_FOLDER),
  );

export const listFolder = (path: string): Work<string[]> =>
  step(
    () => promises.readdir(path),
    () => fs.readdirSync(path),
  );

export const stat = (path: string): Work<fs.Stats> =>
  step(
    () => promises.stat(path),
    () => fs.statSync(path),
  );

export const readText = (path: string): Work<string> =>
  step(
    () => promises.readFile(path, 'utf8'),
    () => fs.readFileSync(path, 'utf8'),
  );

export const append = (path: string, text: string): Work =>
  step(
    () => promises.appendFile(path, text, OWN_FILE),
    () => fs.appendFileSync(path, text, OWN_FILE),
  );

export const remove = (path: string): Work =>
  step(
    () => promises.unlink(path),
    () => fs.unlinkSync(path),
  );

export const truncate = (path: string, length: number): Work =>
  step(
    () => promises.truncate(path, length),
    () => fs.truncateSync(path, length),
  );

/** Writes into a file that exists, and gives the number of bytes that fitted. */
export const writeAt = (path: string, chunks: Buffer[], position: number): Work<number> =>
  step(
    async () => {
      const file = await promises.open(path, 'r+');
      return (await file.writev(chunks, position).finally(() => file.close())).bytesWritten;
    },
    () => {
      const file = fs.openSync(path, 'r+');
      try {
        return fs.writevSync(file, chunks, position);
      } finally {
        fs.closeSync(file);
      }
    },
  );

/** The result of `work`, or undefined if it fails. */
export function* attempt<Result>(work: Work<Result>): Work<Result | undefined> {
  try {
    return yield* work;
  } catch {
    return undefined;
  }
}

/** Runs work in the background. `finishNow` repeats the step in flight and does the rest at once. */
export function start(work: Work): { done: Promise<void>; finishNow: () => void } {
  let current: IteratorResult<Step<unknown>> | undefined;

  async function runLater(): Promise<void> {
    // Not even the first step is taken on the caller's stack.
    await Promise.resolve();
    current ??= work.next();
    while (!current.done) {
      const resume: () => IteratorResult<Step<unknown>> = await current.value.later().then(
        (result) => () => work.next(result),
        (error: unknown) => () => work.throw(error),
      );
      if (!(current as IteratorResult<Step<unknown>>).done) current = resume();
    }
  }

  function finishNow(): void {
    current ??= work.next();
    while (!current.done) {
      try {
        current = work.next(current.value.now());
      } catch (error) {
        current = work.throw(error);
      }
    }
  }
  return { done: runLater(), finishNow };
}
