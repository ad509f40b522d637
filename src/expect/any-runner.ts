import { InputError } from '../finding/input-error.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import { putOff, whileRunning } from '../pact/unwritten.ts';
import { dropStale } from '../pact/write/save-pact.ts';
import { Ledger, receiptId, type Recording } from './ledger.ts';
import { createReceiver, pactFolder, type Receiver, type ReceiverOptions } from './receiver.ts';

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

function runOf(id: string, writer: string): Run {
  let run = runs.get(id);
  if (!run) {
    const ledger = new Ledger(() => writer);
    runs.set(id, (run = { ledger, hasFailed: false, save: () => ledger.save() }));
  }
  return run;
}

/** States what an agent relies on, under any test runner. */
export function receiver(name: string, options: SavingOptions = {}): SavingReceiver {
  refuseUnknownOptions('receiver', options, ['pacts', 'autosave', 'writer']);
  const writer = options.writer === undefined ? 'testing' : `testing:${options.writer}`;
  const idIn = (folder: string): string => JSON.stringify([folder, name, writer]);
  const held: Recording[] = [];
  const heldLedger = new Ledger(() => writer);

  function keep(recording: Recording): void {
    if (options.autosave === false) {
      heldLedger.add([recording]);
      held.push(recording);
      return;
    }
    const run = runOf(idIn(recording.folder), writer);
    run.ledger.add([recording]);
    if (!run.ledger.saveSmall()) putOff(run.save);
  }

  const base = createReceiver(name, options, async (recording) => {
    try {
      await whileRunning(recording.then(keep));
    } catch (error) {
      runOf(idIn(await pactFolder(options)), writer).hasFailed = true;
      throw error;
    }
  });
  return {
    ...base,
    async save({ dropStale: shouldDrop = false } = {}) {
      const folder = await pactFolder(options);
      const run = runOf(idIn(folder), writer);
      run.ledger.add(held.splice(0));
      run.save();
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
