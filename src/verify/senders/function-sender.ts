import { InputError } from '../../finding/input-error.ts';
import type { Sends } from '../sends.ts';
import { wireBody } from '../wire-body.ts';
import { unwrapMetadata } from './metadata.ts';
import type { Sender } from './sender.ts';

/** A sender whose code runs in this process. */
export function functionSender(sends: Sends): Sender {
  // A producer may change and return one object, so a body that is ready is read before the next call.
  let turn = Promise.resolve();
  return {
    sourceFor(interaction) {
      const produce = sends.find(interaction)?.produce;
      if (!produce || interaction.kind === 'http') return undefined;
      return {
        async draw(input) {
          await (turn = turn.then().then());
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
