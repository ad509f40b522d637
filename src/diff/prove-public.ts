import { createRequire } from 'node:module';
import { isThenable } from '../contract/eventually.ts';
import { isContract } from '../contract/is-contract.ts';

import type { Eventually, Message, MessageContract, Parsed, Schema } from '../contract/types.ts';
import { InputError, within } from '../finding/input-error.ts';
import type { Json } from '../finding/json.ts';
import { proveParties } from '../prove/prove.ts';
import type { Party, Proof, ProveOptions } from '../prove/types.ts';
import { canonicalJson } from '../schema/canonical.ts';
import { schemaIn } from './subjects.ts';

export type { Proof, ProveOptions, Verdict } from '../prove/types.ts';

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

/** What `z.toJSONSchema()` gives is plain data, though it hides a `~standard` too. */
function isFromLibrary(given: unknown): boolean {
  if (Object(given) !== given || !('~standard' in (given as object))) return false;
  return (
    Object.getPrototypeOf(given) !== Object.prototype ||
    Object.keys(given as object).includes('~standard')
  );
}

/** Loaded on demand, since importing `contract` would load Zod for every user of this entry. */
function asMessage(schema: Schema): Message {
  const entry = createRequire(import.meta.url)(
    'agent-pact',
  ) as typeof import('../contract/contract.ts');
  return entry.contract('schema', schema).message;
}

function partyOf(given: unknown, side: string, fromMessage: (message: Message) => Party): Party {
  return within(side, () => {
    if (isFromLibrary(given)) return fromMessage(asMessage(given as Schema));
    if (!isContract(given)) return schemaIn(given);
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
  options?: ProveOptions,
): Proof {
  return proveParties(
    partyOf(sender, 'the sender', senderOf),
    partyOf(receiver, 'the receiver', receiverOf),
    options,
  );
}
