import type { Finding } from '../../../model/finding.ts';
import { InputError, messageOf } from '../../../support/input-error.ts';
import type { SampleFinding } from './judge-samples.ts';
import type { Outcome } from '../../../model/outcome.ts';

/** What became of the samples of one type that one version of a sender kept. */
export interface SamplesReport {
  sender: string;
  senderVersion: string;
  receiver: string;
  type: string;
  states: string[];
  ok: boolean;
  outcome: Outcome;
  /** Another version of the sender is live and this one is not, so its outcome does not count. */
  pending: boolean;
  samples: number;
  failed: number;
  /** Samples that a mask kept from the receiver's own rules. They are not among `failed`. */
  masked: number;
  findings: SampleFinding[];
}

export interface ReceiverReport {
  ok: boolean;
  outcome: Outcome;
  receiver: string;
  /** Absent when no published version was held against the contracts. */
  version?: string;
  routes: SamplesReport[];
  /** Why something could not be checked. */
  findings: Finding[];
  /** Remarks that are no part of the verdict, such as what was published. */
  notices: string[];
}

/** The broker did not take the validations. */
export class ValidationsNotPublished extends InputError {
  readonly report: ReceiverReport;

  constructor(report: ReceiverReport, cause: unknown) {
    super(`The validations were not published: ${messageOf(cause)}`, { cause });
    this.report = report;
  }
}
