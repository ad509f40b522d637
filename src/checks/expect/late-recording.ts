// Fails a run of any test runner in which a pact changed after its sender was verified.

import { messageOf } from '../../support/input-error.ts';
import {
  isOwn,
  mayHaveReadings,
  type PactReading,
  refuseOutdatedReadings,
} from '../../contracts/pact/readings.ts';
import { receiptsOf, type Recording } from './pact-drafts.ts';
import { runnerOf } from './vitest-runner.ts';

/** Throws if a reading that was outdated still stands, unless it was made from `since` on. */
type ReadingCheck = (since?: number) => void;

const dueAtExit: ReadingCheck[] = [];

function checkAtExit(): void {
  try {
    for (const check of dueAtExit) check();
  } catch (error) {
    process.stderr.write(`agent-pact: ${messageOf(error)}\n`);
    process.exitCode ||= 1;
  }
}

/** vitest and Jest pay no heed to the exit status of their workers, so there a test must fail. */
async function checkLater(check: ReadingCheck): Promise<void> {
  if (process.env.JEST_WORKER_ID) return check();
  if ('__vitest_worker__' in globalThis) {
    const vitest = await import('vitest');
    if (!(await runnerOf(vitest)).getCurrentTest()) return check();
    // A test that verifies and then records has chosen that order itself.
    return vitest.onTestFinished(({ task }) => check(task.result?.startTime));
  }
  if (dueAtExit.push(check) === 1) process.on('exit', checkAtExit);
}

/** Call it once a recording is written. A file that verified the sender itself may yet do so again. */
export async function checkReadings(recording: Recording): Promise<void> {
  if (!mayHaveReadings(recording.folder)) return;
  const receipts = receiptsOf(recording);
  const own = new Set<PactReading['id']>();
  refuseOutdatedReadings(receipts, (reading) => {
    if (isOwn(reading)) own.add(reading.id);
    return isOwn(reading);
  });
  if (own.size === 0) return;
  await checkLater((since = Infinity) =>
    refuseOutdatedReadings(receipts, ({ id, time }) => !own.has(id) || time >= since),
  );
}
