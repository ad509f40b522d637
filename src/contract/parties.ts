import type { Json } from '../finding/json.ts';
import { canonicalJson } from '../schema/canonical.ts';
import type { MessageSchema } from '../schema/types.ts';
import { isThenable } from './eventually.ts';
import type { Eventually, Message, Parsed } from './types.ts';

/** One side of a proof, whose contract's own validator has the last word on a witness. */
interface ContractParty extends MessageSchema {
  accepts: (body: Json) => boolean | undefined;
}

/** The answer of a validator, unless it takes a promise, which a proof cannot wait for. */
function atOnce(parsed: Eventually<Parsed>): Parsed | undefined {
  if (!isThenable(parsed)) return parsed;
  parsed.catch(() => {});
  return undefined;
}

/** The sender of every version, or of the one named. */
export function sendingParty(message: Message, version?: string): ContractParty {
  const sent = message.sent(version);
  const accepts = (body: Json): boolean | undefined => {
    const text = canonicalJson(body);
    const parsed = atOnce(message.send(body, { version }));
    if (parsed?.ok && canonicalJson(parsed.value) === text) return true;
    // Where the export lost nothing, a refusal only says that the input differs from the output.
    return parsed && sent.losses?.length ? false : undefined;
  };
  return { ...sent, accepts };
}

export function receivingParty(message: Message): ContractParty {
  return { ...message.accepted(), accepts: (body) => atOnce(message.receive(body))?.ok };
}
