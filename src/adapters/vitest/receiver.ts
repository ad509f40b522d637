import { resolve } from 'node:path';
import {
  inject,
  type RunnerTask,
  type RunnerTestCase,
  type RunnerTestFile,
  TestRunner,
} from 'vitest';
import { Ledger, type Recording } from '../../expect/ledger.ts';
import { createReceiver, type Receiver, type ReceiverOptions } from '../../expect/receiver.ts';
import { refuseUnknownOptions } from '../../finding/unknown-options.ts';
import { InputError } from '../../finding/input-error.ts';
import { memoized } from '../../schema/nodes.ts';
import { SHARED_KEY, writerOf } from './file-outcome.ts';
import { noteInJournal } from './run-journal.ts';

/** The expectations of one test, or those of a file that belong to no one test. */
interface Batch {
  recordings: Recording[];
  running: number;
}

interface FileState {
  ledger: Ledger;
  unowned: Batch;
  byTest: Map<RunnerTestCase, Batch>;
}

const allTasks = (task: RunnerTask): RunnerTask[] =>
  'tasks' in task ? [task, ...task.tasks.flatMap(allTasks)] : [task];

function refuseUnawaited({ running }: Batch): void {
  if (running === 0) return;
  throw new InputError(
    'The test ended while an expectation was running. Await or return its promise.',
  );
}

/** The project's root, from a file's absolute path and its name, which is relative to that root. */
const rootOf = ({ filepath, name }: RunnerTestFile): string =>
  resolve(filepath, ...name.split('/').map(() => '..'));

function finishFile(file: RunnerTestFile, { ledger, unowned }: FileState): void {
  const tasks = allTasks(file);
  const hasFailed = tasks.some(({ result }) => result?.state === 'fail');
  try {
    if (!hasFailed) {
      refuseUnawaited(unowned);
      ledger.add(unowned.recordings);
    }
  } finally {
    ledger.save();
  }
  const receipts = ledger.receipts();
  // Also without the plugin: another project of the same run may have it.
  Object.assign(file.meta, { [SHARED_KEY]: receipts });
  // The journal cannot tell one rerun from the next.
  if (inject(SHARED_KEY as never) || process.env.VITEST_MODE === 'WATCH') return;
  const isComplete = !hasFailed && tasks.every(({ mode }) => mode !== 'skip');
  noteInJournal(rootOf(file), { file: file.filepath, isComplete, receipts });
}

const stateOf = memoized((file: RunnerTestFile): FileState => {
  const state: FileState = {
    ledger: new Ledger((folder) => writerOf(file.filepath, folder)),
    unowned: { recordings: [], running: 0 },
    byTest: new Map(),
  };
  // Hooks run from the last to the first, so the user's own hooks have had their say.
  TestRunner.getSuiteHooks(file).afterAll.unshift(() => finishFile(file, state));
  return state;
});

function batchOf(test: RunnerTestCase): Batch {
  const { ledger, byTest } = stateOf(test.file);
  const known = byTest.get(test);
  if (known) return known;
  const batch: Batch = { recordings: [], running: 0 };
  byTest.set(test, batch);
  // First in the list is last to run, after any callback of the user's that may fail the test.
  ((test as { onFinished?: (() => void)[] }).onFinished ??= []).unshift(() => {
    byTest.delete(test);
    if (test.result?.state !== 'pass' || test.fails) return;
    refuseUnawaited(batch);
    ledger.add(batch.recordings);
    ledger.saveSmall();
  });
  return batch;
}

/** vitest cannot say which of several concurrent tests is asking, so those answer as a file. */
function currentBatch(): Batch {
  const test = TestRunner.getCurrentTest<RunnerTestCase | undefined>();
  if (test && !test.concurrent) return batchOf(test);
  const file = test?.file ?? TestRunner.getCurrentSuite().file;
  if (file) return stateOf(file).unowned;
  throw new InputError(
    "No vitest test is running. Elsewhere, use receiver from 'agent-pact/testing'.",
  );
}

/** States what an agent relies on. An expectation reaches the pact when its test has passed. */
export function receiver(name: string, options: ReceiverOptions = {}): Receiver {
  refuseUnknownOptions('receiver', options, ['pacts']);
  return createReceiver(name, options, async (recording) => {
    const batch = currentBatch();
    batch.running++;
    try {
      batch.recordings.push(await recording);
    } finally {
      batch.running--;
    }
  });
}
