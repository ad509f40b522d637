import type { Finding } from '../finding/finding.ts';
import type { Json } from '../finding/json.ts';
import type { MessageSchema } from '../schema/types.ts';

export type Verdict = 'compatible' | 'breaking' | 'unknown';

export interface ProofFinding extends Finding {
  /** With `undeclared-field`: the code under which the receiver rejects such a field. */
  rejectedAs?: string;
}

export interface Proof {
  /** Compatible, with no error finding. */
  ok: boolean;
  verdict: Verdict;
  /** With `breaking`: a message that the sender's schema allows and the receiver's rejects. */
  witness?: Json;
  findings: ProofFinding[];
}

export interface ProveOptions {
  /** Assumes that the sender sends no field which its schema does not declare. */
  declaredOnly?: boolean;
  /** Who sends, for the wording. The default is "the sender". */
  senderName?: string;
  /** Who receives, for the wording. The default is "the receiver". */
  receiverName?: string;
  /** Real messages. A witness borrows values from them to get past the sender's refinements. */
  examples?: readonly Json[];
  /** The work after which the answer is `unknown`. */
  maxSteps?: number;
}

/** One side of a proof. */
export interface Party extends MessageSchema {
  /** The contract's own validator, where it is at hand. It has the last word on a witness, if it answers. */
  accepts?: (message: Json) => boolean | undefined;
  /** Whether an empty `properties` declares that there are no fields. By default it is free-form. */
  closesEmpty?: boolean;
}
