import { InputError } from '../../finding/input-error.ts';
import type { Sends } from '../sends.ts';
import { unwrapMetadata } from './metadata.ts';
import type { Sender } from './sender.ts';

/** A sender whose code runs in this process. */
export function functionSender(sends: Sends): Sender {
  return {
    sourceFor(interaction) {
      const produce = sends.find(interaction)?.produce;
      if (!produce || interaction.kind === 'http') return undefined;
      return {
        async draw(input) {
          try {
            return [unwrapMetadata(await produce(input))];
          } catch (error) {
            // Whatever the sender's own code throws is its error, and must not end the run.
            throw error instanceof InputError ? new Error(error.message, { cause: error }) : error;
          }
        },
      };
    },
  };
}
