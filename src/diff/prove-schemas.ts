import { isContract } from '../contract/is-contract.ts';
import { libraryMessage } from '../contract/library-message.ts';
import { isStandardSchema } from '../contract/library.ts';
import { receivingParty, sendingParty } from '../contract/parties.ts';
import { plainSchema } from '../contract/plain-schema.ts';
import type { Message, MessageContract, Schema } from '../contract/types.ts';
import { InputError, within } from '../finding/input-error.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import { schemaIn } from '../pact/document-kind.ts';
import { proveParties } from '../prove/prove.ts';
import type { Party, Proof, ProveOptions } from '../prove/types.ts';

const OPTIONS = ['declaredOnly', 'senderName', 'receiverName', 'examples', 'maxSteps'];

function partyOf(given: unknown, side: string, fromMessage: (message: Message) => Party): Party {
  return within(side, () => {
    if (isStandardSchema(given)) return fromMessage(libraryMessage('schema', given));
    if (!isContract(given)) return schemaIn(plainSchema(given));
    if (given.kind === 'call') throw new InputError('is a call. Give its request or its response.');
    return fromMessage(given.message);
  });
}

/**
 * Is every message that `sender` allows accepted by `receiver`? Each is a JSON Schema, a Zod or
 * other Standard Schema, or a contract. Throws an InputError for a malformed schema.
 */
export function prove(
  sender: Schema | MessageContract,
  receiver: Schema | MessageContract,
  options: ProveOptions = {},
): Proof {
  refuseUnknownOptions('prove', options, OPTIONS);
  return proveParties(
    partyOf(sender, 'the sender', sendingParty),
    partyOf(receiver, 'the receiver', receivingParty),
    options,
  );
}
