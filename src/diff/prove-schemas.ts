import { isThenable } from '../contract/eventually.ts';
import { isContract } from '../contract/is-contract.ts';
import { libraryMessage } from '../contract/library-message.ts';
import { isStandardSchema } from '../contract/library.ts';
import { plainSchema } from '../contract/plain-schema.ts';
import type { Eventually, Message, MessageContract, Parsed, Schema } from '../contract/types.ts';
import { InputError, within } from '../finding/input-error.ts';
import type { Json } from '../finding/json.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import { schemaIn } from '../pact/document-kind.ts';
import { proveParties } from '../prove/prove.ts';
import type { Party, Proof, ProveOptions } from '../prove/types.ts';
import { canonicalJson } from '../schema/canonical.ts';

export type { Proof, ProofFinding, ProveOptions, Verdict } from '../prove/types.ts';

const OPTIONS = ['declaredOnly', 'senderName', 'receiverName', 'examples', 'maxSteps'];

/** The answer of a validator, unless it takes a promise, which a proof cannot wait for. */
function atOnce(parsed: Eventually<Parsed>): Parsed | undefined {
  if (!isThenable(parsed)) return parsed;
  parsed.catch(() => {});
  return undefined;
}

function senderOf(message: Message): Party {
  const sent = message.sent();
  const accepts = (body: Json): boolean | undefined => {
    const text = canonicalJson(body);
    const parsed = atOnce(message.send(body));
    if (parsed?.ok && canonicalJson(parsed.value) === text) return true;
    // Where the export lost nothing, a refusal only says that the input differs from the output.
    return parsed && sent.losses?.length ? false : undefined;
  };
  return { ...sent, accepts };
}

function receiverOf(message: Message): Party {
  return { ...message.accepted(), accepts: (body) => atOnce(message.receive(body))?.ok };
}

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
    partyOf(sender, 'the sender', senderOf),
    partyOf(receiver, 'the receiver', receiverOf),
    options,
  );
}
