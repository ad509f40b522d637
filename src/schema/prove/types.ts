import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import type { MessageSchema } from '../types.ts';
import type { Verdict } from '../../model/outcome.ts';

export interface ProofFinding extends Finding {
  /** With `undeclared-field`: the code under which the receiver rejects such a field. */
  rejectedAs?: string;
  /** A message that shows this break, where the proof's own witness may not. A long one is left out. */
  witness?: Json;
  behind?: ProofFinding[];
}

export interface Proof {
  /** Compatible, with no error finding. */
  ok: boolean;
  verdict: Verdict;
  /** With `breaking`: a message that the sender's schema allows and the receiver's rejects. */
  witness?: Json;
  findings: ProofFinding[];
  /**
   * Present with any error: whether the findings, with those behind them, name every code and place
   * with which a message can be rejected. If not, waiving them all leaves the proof undecided.
   */
  isExhaustive?: boolean;
}

export interface ProveOptions {
  /** Assumes that the sender sends no field which its schema does not declare. */
  declaredOnly?: boolean;
  /** Lists every code and place that a waiver would have to name, which takes several times as long. */
  exhaustive?: boolean;
  /** Who sends, for the wording. The default is "the sender". */
  senderName?: string;
  /** Who receives, for the wording. The default is "the receiver". */
  receiverName?: string;
  /** Real messages. A witness borrows values from them to get past the sender's refinements. */
  examples?: readonly Json[];
  /** Both schemas are versions of one, so the same validator reads them. */
  hasOneOwner?: boolean;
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
