import { setImmediate, setTimeout } from 'node:timers';

/** While expectations keep running, what is due waits no longer than this. */
const LONGEST_WAIT_MS = 1000;

/** So many expectations that ran side by side are worth a write of their own. */
const BATCH_SIZE = 16;

// Taken now, because tests often fake the timers later.
const [nextTurn, later] = [setImmediate, setTimeout];

const due = new Set<() => void>();
let [running, finishedTogether] = [0, 0];
let [isTurnAwaited, isTimerSet] = [false, false];

/** Writes what this process has recorded and put off. Every reader of pacts calls it first. */
export function writeUnwritten(): void {
  if (due.size > 0) process.off('exit', writeUnwritten);
  const faults: unknown[] = [];
  for (const write of due) {
    due.delete(write);
    try {
      write();
    } catch (fault) {
      faults.push(fault);
    }
  }
  if (faults.length > 0) throw faults[0];
}

// Some runners kill their workers, which then see no `exit`. So the first idle moment is used.
function writeWhenIdle(): void {
  if (isTurnAwaited || due.size === 0) return;
  isTurnAwaited = true;
  nextTurn(() => {
    isTurnAwaited = false;
    if (running === 0) return writeUnwritten();
    if (isTimerSet) return;
    isTimerSet = true;
    later(() => {
      isTimerSet = false;
      writeUnwritten();
    }, LONGEST_WAIT_MS).unref();
  });
}

/** Has `write` called once no expectation is running, before a pact is read, or at exit. */
export function putOff(write: () => void): void {
  if (due.size === 0) process.on('exit', writeUnwritten);
  due.add(write);
  writeWhenIdle();
}

/** Waits for an expectation. What is put off waits too, since more is about to be added. */
export async function whileRunning<Result>(expectation: Promise<Result>): Promise<Result> {
  running++;
  try {
    return await expectation;
  } finally {
    finishedTogether++;
    if (--running === 0) {
      const isBatch = finishedTogether >= BATCH_SIZE;
      finishedTogether = 0;
      if (isBatch) writeUnwritten();
    }
    writeWhenIdle();
  }
}
