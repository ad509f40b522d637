import { InputError } from '../../support/input-error.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { isOwn, mayHaveReadings, refuseOutdatedReadings } from '../../contracts/pact/readings.ts';
import { putOff, whileRunning } from '../../contracts/pact/unwritten.ts';
import { fileWriter } from '../../contracts/pact/write/file-writer.ts';
import { dropStale } from '../../contracts/pact/write/save-pact.ts';
import { checkReadings } from './late-recording.ts';
import { PactDrafts, receiptId, type Recording } from './pact-drafts.ts';
import { createReceiver, pactFolder, type Receiver, type ReceiverOptions } from './receiver.ts';
import { currentTestFile, refuseOtherFilesDemands } from './test-files.ts';
import { obtain } from '../../support/lists.ts';

export interface SavingOptions extends ReceiverOptions {
  /** False keeps the expectations in memory until `save`. By default each is written once it holds. */
  autosave?: boolean;
  /** Names this suite in the pact, in place of the test file's path. `dropStale` needs it. */
  writer?: string;
}

export interface SavingReceiver extends Receiver {
  /**
   * Writes what is not yet written. `dropStale` also drops what this writer recorded for this
   * receiver in earlier runs and not in this one: ask for it only after a full, green run.
   */
  save(options?: { dropStale?: boolean }): Promise<void>;
}

/** All that the receivers of one name, folder and writer have done in this process. */
interface WriterRun {
  drafts: PactDrafts;
  hasFailed: boolean;
  save: () => void;
}

const runs = new Map<string, WriterRun>();

function saveAll(drafts: PactDrafts, folder: string): void {
  drafts.save();
  // Another worker may have read the pact while this write was put off.
  if (mayHaveReadings(folder)) refuseOutdatedReadings(drafts.receipts(), isOwn);
}

function runOf(folder: string, name: string, writer: string): WriterRun {
  return obtain(runs, JSON.stringify([folder, name, writer]), () => {
    const drafts = new PactDrafts(() => writer);
    return { drafts, hasFailed: false, save: () => saveAll(drafts, folder) };
  });
}

/** States what an agent relies on, under any test runner. */
export function receiver(name: string, options: SavingOptions = {}): SavingReceiver {
  refuseUnknownOptions('receiver', options, ['pacts', 'broker', 'autosave', 'writer']);
  const file = currentTestFile();
  const writerIn = (folder: string): string =>
    options.writer === undefined ? fileWriter(file, folder) : `testing:${options.writer}`;
  const runIn = (folder: string): WriterRun => runOf(folder, name, writerIn(folder));
  const held: Recording[] = [];
  const heldDrafts = new PactDrafts(writerIn);

  async function keep(recording: Recording): Promise<void> {
    refuseOtherFilesDemands(recording, file ?? `the tests in process ${process.pid}`);
    if (options.autosave === false) {
      heldDrafts.add([recording]);
      held.push(recording);
      return;
    }
    const run = runIn(recording.folder);
    run.drafts.add([recording]);
    if (!run.drafts.saveSmall()) putOff(run.save);
    await checkReadings(recording);
  }

  const base = createReceiver(name, options, async (recording) => {
    try {
      await whileRunning(recording.then(keep));
    } catch (error) {
      runIn(await pactFolder(options)).hasFailed = true;
      throw error;
    }
  });
  return {
    ...base,
    async save({ dropStale: shouldDrop = false } = {}) {
      const folder = await pactFolder(options);
      const run = runIn(folder);
      const recordings = held.splice(0);
      run.drafts.add(recordings);
      run.save();
      for (const recording of recordings) await checkReadings(recording);
      if (!shouldDrop) return;
      if (options.writer === undefined) {
        throw new InputError(
          "dropStale needs to know whose interactions to drop: receiver(name, { writer: 'my-suite' }).",
        );
      }
      if (run.hasFailed) return;
      const recorded = new Set(run.drafts.receipts().map(receiptId));
      dropStale(
        folder,
        (claimant, { consumer, provider }, key) =>
          claimant === writerIn(folder) &&
          consumer === name &&
          !recorded.has(receiptId({ folder, consumer, provider, key })),
      );
    },
  };
}
