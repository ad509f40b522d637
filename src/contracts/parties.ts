import type { Json } from '../support/json.ts';
import { canonicalJson } from '../support/canonical.ts';
import { checkerOf, type CheckOptions } from '../schema/checker.ts';
import type { MessageSchema } from '../schema/types.ts';
import { accepts as schemaAccepts } from '../schema/validate.ts';
import { isThenable, type Eventually } from '../support/eventually.ts';
import type { Message, Parsed } from './types.ts';

/** One side of a proof, whose contract's own validator has the last word on a witness. */
interface ContractParty extends MessageSchema {
  accepts: (body: Json) => boolean | undefined;
}

interface SendingParty extends ContractParty {
  /** The verdict of the contract's own validator on a body that was sent, where it has a say. */
  parse: (body: Json, options?: CheckOptions) => Eventually<Parsed> | undefined;
}

/** With these, what is on the wire is not what the validator was given, so its refusal says nothing. */
const CHANGES_FORM = /^(transform|pipe|unrepresentable)$/;

/** A proof leaves the rules about a request to samples, so it is not warned of them. */
const IN_PROOF = { reader: 'the receiver' };

/** The answer of a validator, unless it takes a promise, which a proof cannot wait for. */
function atOnce(parsed: Eventually<Parsed> | undefined): Parsed | undefined {
  if (!isThenable(parsed)) return parsed;
  parsed.catch(() => {});
  return undefined;
}

/** The sender of every version, or of the one named. */
export function sendingParty(message: Message, version?: string): SendingParty {
  const sent = message.sent(version);
  // The validator reads what goes into a transform, so it has no say on what only comes out.
  const read: SendingParty['parse'] = (body, options) =>
    schemaAccepts(checkerOf(message.accepted(version)).root, body)
      ? message.send(body, { ...IN_PROOF, ...options, version })
      : undefined;
  const mayRefuse = !message.accepted(version).losses?.some(({ kind }) => CHANGES_FORM.test(kind));
  const accepts = (body: Json): boolean | undefined => {
    const text = canonicalJson(body);
    const parsed = atOnce(read(body));
    // A body that is changed here may still be what another one is changed into.
    if (parsed?.ok) return canonicalJson(parsed.value) === text || undefined;
    return parsed && mayRefuse && sent.losses?.length ? false : undefined;
  };
  return { ...sent, accepts, parse: mayRefuse ? read : () => undefined };
}

export function receivingParty(message: Message): ContractParty {
  return { ...message.accepted(), accepts: (body) => atOnce(message.receive(body, IN_PROOF))?.ok };
}
