import type { ApiReference } from './reference/types.ts';
import type { EvidenceFinding } from './rules/rule.ts';
import type { FieldEvidence } from './tally/statuses.ts';
import type { Tools } from './tools/make-tools.ts';

export interface OperationEvidence {
  name: string;
  method: string;
  path: string;
  calls: number;
  /** Empty in a run without any call. */
  fields: FieldEvidence[];
}

export interface EvidenceReport {
  /** No finding is an error, every recorded line was read, and the calls allow at least one tool. */
  ok: boolean;
  /** The SHA-256 of the reference's canonical JSON. */
  hash: string;
  reference: ApiReference;
  /** The calls that were held against the reference. */
  calls: number;
  /** Recorded replies that belong to no operation. */
  unmatched: number;
  unreadable: number;
  operations: OperationEvidence[];
  findings: EvidenceFinding[];
  /** By format. Only when the report is `ok`. */
  tools?: Tools | undefined;
  /** What was written to `out`. */
  files?: string[] | undefined;
}
