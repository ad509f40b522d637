import { resolve } from 'node:path';
import * as vitest from 'vitest';
import type { RunnerTask, RunnerTestCase, RunnerTestFile } from 'vitest';
import { PactDrafts, type Recording } from '../../checks/expect/pact-drafts.ts';
import {
  createReceiver,
  type Receiver,
  type ReceiverOptions,
} from '../../checks/expect/receiver.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { InputError } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import { refuseOutdatedReadings } from '../../contracts/pact/readings.ts';
import { SHARED_KEY, writerOf } from './file-outcome.ts';
import { noteInJournal } from './run-journal.ts';
import { runnerOf } from '../../checks/expect/vitest-runner.ts';

export const runner = await runnerOf(vitest);

/** The expectations of one test, or those of a file that belong to no one test. */
interface TestBatch {
  recordings: Recording[];
  running: number;
}

interface FileState {
  drafts: PactDrafts;
  unowned: TestBatch;
  byTest: Map<RunnerTestCase, TestBatch>;
}

const allTasks = (task: RunnerTask): RunnerTask[] =>
  'tasks' in task ? [task, ...task.tasks.flatMap(allTasks)] : [task];

function refuseUnawaited({ running }: TestBatch): void {
  if (running === 0) return;
  throw new InputError(
    'The test ended while an expectation was running. Await or return its promise.',
  );
}

/** The project's root, from a file's absolute path and its name, which is relative to that root. */
const rootOf = ({ filepath, name }: RunnerTestFile): string =>
  resolve(filepath, ...name.split('/').map(() => '..'));

const hasFailed = (file: RunnerTestFile): boolean =>
  allTasks(file).some(({ result }) => result?.state === 'fail');

const states = new WeakMap<RunnerTestFile, FileState>();

/** Writes all that a file has recorded so far. Call it while none of its tests is running. */
export function saveRecorded(file: RunnerTestFile): void {
  const state = states.get(file);
  if (!state) return;
  try {
    if (hasFailed(file)) return;
    refuseUnawaited(state.unowned);
    state.drafts.add(state.unowned.recordings.splice(0));
  } finally {
    state.drafts.save();
  }
}

function finishFile(file: RunnerTestFile, { drafts }: FileState): void {
  saveRecorded(file);
  const receipts = drafts.receipts();
  // Also without the plugin: another project of the same run may have it.
  Object.assign(file.meta, { [SHARED_KEY]: receipts });
  // Notes in files cannot tell one rerun from the next.
  if (process.env.VITEST_MODE === 'WATCH') return;
  refuseOutdatedReadings(receipts);
  if (vitest.inject(SHARED_KEY as never)) return;
  const isComplete = !hasFailed(file) && allTasks(file).every(({ mode }) => mode !== 'skip');
  noteInJournal(rootOf(file), { file: file.filepath, isComplete, receipts });
}

function startFile(file: RunnerTestFile): FileState {
  const state: FileState = {
    drafts: new PactDrafts((folder) => writerOf(file.filepath, folder)),
    unowned: { recordings: [], running: 0 },
    byTest: new Map(),
  };
  // Hooks run from the last to the first, so the user's own hooks have had their say.
  const finish = (): void => finishFile(file, state);
  // vitest 3 gives a file its hooks only once it is collected.
  if (!runner.getSuiteHooks(file)?.afterAll.unshift(finish)) vitest.afterAll(finish);
  return state;
}

const stateOf = (file: RunnerTestFile): FileState => obtain(states, file, () => startFile(file));

function batchOf(test: RunnerTestCase): TestBatch {
  const { drafts, byTest } = stateOf(test.file);
  const known = byTest.get(test);
  if (known) return known;
  const batch: TestBatch = { recordings: [], running: 0 };
  byTest.set(test, batch);
  // First in the list is last to run, after any callback of the user's that may fail the test.
  ((test as { onFinished?: (() => void)[] }).onFinished ??= []).unshift(() => {
    byTest.delete(test);
    if (test.result?.state !== 'pass' || test.fails) return;
    refuseUnawaited(batch);
    drafts.add(batch.recordings);
    drafts.saveSmall();
  });
  return batch;
}

/** vitest cannot say which of several concurrent tests is asking, so those answer as a file. */
function currentBatch(): TestBatch {
  const test = runner.getCurrentTest<RunnerTestCase | undefined>();
  if (test && !test.concurrent) return batchOf(test);
  const file = test?.file ?? runner.getCurrentSuite().file;
  if (file) return stateOf(file).unowned;
  throw new InputError(
    "No vitest test is running. Elsewhere, use receiver from 'agent-pact/testing'.",
  );
}

/** States what an agent relies on. An expectation reaches the pact when its test has passed. */
export function receiver(name: string, options: ReceiverOptions = {}): Receiver {
  refuseUnknownOptions('receiver', options, ['pacts', 'broker']);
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
