import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../../support/input-error.ts';
import type { Sends } from '../sends.ts';
import { wireBody } from '../wire-body.ts';
import { unwrapMetadata } from './metadata.ts';
import type { Sender } from './sender.ts';

/** A sender whose code runs in this process. */
export function functionSender(sends: Sends): Sender {
  return {
    sourceFor(interaction) {
      const produce = sends.find(interaction)?.produce;
      if (!produce || interaction.kind === 'http') return undefined;
      return {
        isStartedByUs: true,
        async draw(input) {
          // A producer may change and return one object, so each call gets a turn of its own.
          await setImmediate();
          try {
            const reply = unwrapMetadata(await produce(input));
            return [{ ...reply, wire: wireBody(reply) }];
          } catch (error) {
            // Whatever the sender's own code throws is its error, and must not end the run.
            throw error instanceof InputError ? new Error(error.message, { cause: error }) : error;
          }
        },
      };
    },
  };
}
