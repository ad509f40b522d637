import * as fs from 'node:fs';
import * as promises from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { firstNames } from '../../support/first-names.ts';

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

export const listSome = (path: string, most: number): Work<string[]> =>
  step(
    async () => {
      const names: string[] = [];
      for await (const { name } of await promises.opendir(path, { bufferSize: most })) {
        if (names.push(name) === most) break;
      }
      return names;
    },
    () => firstNames(path, most),
  );

/** Undefined for a file that is gone. Node's callbacks cost a third of its promises here. */
export const statAll = (paths: readonly string[]): Work<(fs.Stats | undefined)[]> =>
  step(
    () =>
      Promise.all(
        paths.map(
          (path) =>
            new Promise<fs.Stats | undefined>((resolve) =>
              fs.stat(path, (_, stats) => resolve(stats)),
            ),
        ),
      ),
    () => paths.map((path) => fs.statSync(path, { throwIfNoEntry: false })),
  );

const available = ({ bavail, bsize }: fs.StatsFs): number => bavail * bsize;

export const freeBytes = (path: string): Work<number> =>
  step(
    () => promises.statfs(path).then(available),
    () => available(fs.statfsSync(path)),
  );

export const readBytes = (path: string): Work<Buffer> =>
  step(
    () => promises.readFile(path),
    () => fs.readFileSync(path),
  );

/** Lets the program's own work go on. */
export const pause = (): Work => step(nextTurn, () => {});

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
export const writeAt = (path: string, bytes: Buffer, position: number): Work<number> =>
  step(
    async () => {
      const file = await promises.open(path, 'r+');
      return (await file.writev([bytes], position).finally(() => file.close())).bytesWritten;
    },
    () => {
      const file = fs.openSync(path, 'r+');
      try {
        return fs.writevSync(file, [bytes], position);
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
