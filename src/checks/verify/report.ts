import type { Cost, Provenance } from '../../broker/protocol/kept-samples.ts';
import type { Finding } from '../../model/finding.ts';
import { InputError } from '../../support/input-error.ts';
import type { Proof, ProofFinding } from '../../schema/prove/types.ts';
import type { Route } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import { type Outcome, worstOf } from '../../model/outcome.ts';
import type { Unreached } from './coverage.ts';

export interface VerifyFinding extends ProofFinding {
  /** The way that the message travels. For the request of a call, `from` is the caller. */
  route: Route;
  /** What showed it. Absent when it says why something could not be checked. */
  evidence?: 'tested' | 'proved';
  /** The number of samples that showed it. */
  count?: number;
  /** Of the exception that the sender threw. */
  stack?: string;
}

export interface InteractionProof extends Proof {
  findings: VerifyFinding[];
  /** The verdict of each direction that has a published schema. */
  directions: (Omit<Proof, 'findings'> & { route: Route })[];
}

/** Interactions that share their samples each show the whole cost of them. */
export interface InteractionReport extends Provenance {
  /** Set in a report on several senders. */
  sender?: string;
  receiver: string;
  /** Set when a broker gave several pacts of that receiver: the versions that have this one. */
  receiverVersions?: readonly string[];
  type: string;
  description: string;
  states: string[];
  ok: boolean;
  outcome: Outcome;
  /** Its outcome does not count towards the report's. */
  pending: boolean;
  /** It is undecided only until the receiver's own tests judge the samples, which a broker keeps. */
  awaitsReceiver?: true;
  /** Messages that were judged, and exceptions of the sender. A timeout is no sample. */
  samples: number;
  failed: number;
  /** Samples whose every fault is waived. They are not among `failed`. */
  waived: number;
  timedOut: number;
  /** Null without samples. */
  passRate: number | null;
  /** The true pass rate is at least this, with `confidence`. */
  passRateBound: number | null;
  confidence: number;
  maxFailureRate?: number;
  /** While the samples neither show nor refute that rate: how many more would probably do so. */
  moreSamples?: number;
  /** The parts of the receiver's schema that no sample reached. Absent if no message was seen. */
  unreached?: Unreached[];
  /** Null when the sender has published no schema for it. */
  proof: InteractionProof | null;
  findings: VerifyFinding[];
  /** What has shifted on its route since the live version, if anything. Each is a finding too. */
  shifts?: Shift[];
  /** The pact's file or address. */
  pact: string;
}

export interface VerifyReport extends Cost {
  ok: boolean;
  outcome: Outcome;
  sender: string;
  interactions: InteractionReport[];
  /** What concerns no single interaction, such as that there is none. */
  findings: Finding[];
  /** Remarks that are no part of the verdict, such as what was published. */
  notices: string[];
}

/** The broker did not take the results. The samples were paid for, so their report is kept. */
export class NotPublished extends InputError {
  readonly report: VerifyReport;

  constructor(report: VerifyReport, cause: Error) {
    super(`The results were not published: ${cause.message}`, { cause });
    this.report = report;
  }
}

export function reportOf(
  sender: string,
  interactions: InteractionReport[],
  findings: Finding[],
  notices: string[],
): Omit<VerifyReport, keyof Cost> {
  const outcomes = interactions.filter(({ pending }) => !pending).map(({ outcome }) => outcome);
  // A run that decided nothing is no pass, even if all of it is pending.
  const isDecided = interactions.some(({ outcome }) => outcome !== 'undecided');
  const outcome = worstOf(
    isDecided && findings.length === 0 ? outcomes : [...outcomes, 'undecided'],
  );
  return { ok: outcome === 'holds', outcome, sender, interactions, findings, notices };
}
