import { isContract } from '../../contracts/is-contract.ts';
import { libraryMessage } from '../../contracts/library-message.ts';
import { isStandardSchema } from '../../contracts/library.ts';
import { receivingParty, sendingParty } from '../../contracts/parties.ts';
import { plainSchema } from '../../contracts/plain-schema.ts';
import type { Message, MessageContract, Schema } from '../../contracts/types.ts';
import { InputError, within } from '../../support/input-error.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { schemaIn } from '../../contracts/pact/document-kind.ts';
import { proveParties } from '../../schema/prove/prove.ts';
import type { Party, Proof, ProveOptions } from '../../schema/prove/types.ts';

const OPTIONS = [
  'declaredOnly',
  'exhaustive',
  'senderName',
  'receiverName',
  'examples',
  'maxSteps',
];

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
