import { InputError } from '../../support/input-error.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { isOwn, mayHaveReadings, refuseOutdatedReadings } from '../../contracts/pact/readings.ts';
import { putOff, whileRunning } from '../../contracts/pact/unwritten.ts';
import { dropStale } from '../../contracts/pact/write/save-pact.ts';
import { checkReadings } from './late-recording.ts';
import { Ledger, receiptId, type Recording } from './ledger.ts';
import { createReceiver, pactFolder, type Receiver, type ReceiverOptions } from './receiver.ts';
import { obtain } from '../../support/lists.ts';

export interface SavingOptions extends ReceiverOptions {
  /** False keeps the expectations in memory until `save`. By default each is written once it holds. */
  autosave?: boolean;
  /** Names this suite in the pact, so that `dropStale` can tell its interactions from others'. */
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
interface Run {
  ledger: Ledger;
  hasFailed: boolean;
  save: () => void;
}

const runs = new Map<string, Run>();

function saveAll(ledger: Ledger, folder: string): void {
  ledger.save();
  // Another worker may have read the pact while this write was put off.
  if (mayHaveReadings(folder)) refuseOutdatedReadings(ledger.receipts(), isOwn);
}

function runOf(folder: string, name: string, writer: string): Run {
  return obtain(runs, JSON.stringify([folder, name, writer]), () => {
    const ledger = new Ledger(() => writer);
    return { ledger, hasFailed: false, save: () => saveAll(ledger, folder) };
  });
}

/** States what an agent relies on, under any test runner. */
export function receiver(name: string, options: SavingOptions = {}): SavingReceiver {
  refuseUnknownOptions('receiver', options, ['pacts', 'broker', 'autosave', 'writer']);
  const writer = options.writer === undefined ? 'testing' : `testing:${options.writer}`;
  const held: Recording[] = [];
  const heldLedger = new Ledger(() => writer);

  async function keep(recording: Recording): Promise<void> {
    if (options.autosave === false) {
      heldLedger.add([recording]);
      held.push(recording);
      return;
    }
    const run = runOf(recording.folder, name, writer);
    run.ledger.add([recording]);
    if (!run.ledger.saveSmall()) putOff(run.save);
    await checkReadings(recording);
  }

  const base = createReceiver(name, options, async (recording) => {
    try {
      await whileRunning(recording.then(keep));
    } catch (error) {
      runOf(await pactFolder(options), name, writer).hasFailed = true;
      throw error;
    }
  });
  return {
    ...base,
    async save({ dropStale: shouldDrop = false } = {}) {
      const folder = await pactFolder(options);
      const run = runOf(folder, name, writer);
      const recordings = held.splice(0);
      run.ledger.add(recordings);
      run.save();
      for (const recording of recordings) await checkReadings(recording);
      if (!shouldDrop) return;
      if (options.writer === undefined) {
        throw new InputError(
          "dropStale needs to know whose interactions to drop: receiver(name, { writer: 'my-suite' }).",
        );
      }
      if (run.hasFailed) return;
      const recorded = new Set(run.ledger.receipts().map(receiptId));
      dropStale(
        folder,
        (claimant, { consumer, provider }, key) =>
          claimant === writer &&
          consumer === name &&
          !recorded.has(receiptId({ folder, consumer, provider, key })),
      );
    },
  };
}
