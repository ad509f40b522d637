import { InputError } from '../finding/input-error.ts';
import { dropStale } from '../pact/write/save-pact.ts';
import { Ledger, receiptId } from './ledger.ts';
import { createReceiver, pactFolder, type Receiver, type ReceiverOptions } from './receiver.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';

export interface SavingOptions extends ReceiverOptions {
  /** False keeps the expectations in memory until `save`. By default each is written when it holds. */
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

/** States what an agent relies on, under any test runner. */
export function receiver(name: string, options: SavingOptions = {}): SavingReceiver {
  refuseUnknownOptions('receiver', options, ['pacts', 'autosave', 'writer']);
  const writer = options.writer === undefined ? 'testing' : `testing:${options.writer}`;
  const ledger = new Ledger(() => writer);
  let hasFailed = false;
  const base = createReceiver(name, options, async (recording) => {
    try {
      ledger.add([await recording]);
    } catch (error) {
      hasFailed = true;
      throw error;
    }
    if (options.autosave !== false) ledger.save();
  });
  return {
    ...base,
    async save({ dropStale: shouldDrop = false } = {}) {
      ledger.save();
      if (!shouldDrop || hasFailed) return;
      if (options.writer === undefined) {
        throw new InputError(
          "dropStale needs to know whose interactions to drop: receiver(name, { writer: 'my-suite' }).",
        );
      }
      const folder = await pactFolder(options);
      const recorded = new Set(ledger.receipts().map(receiptId));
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
