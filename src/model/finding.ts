import type { FindingCode } from './codes.ts';

export type Severity = 'error' | 'warning';

/** The one shape in which every check reports. */
export interface Finding {
  /** Stable, such as `lookalike-field`. */
  code: FindingCode;
  severity: Severity;
  /** A JSON Pointer to the offending place: the wrong key itself for a rename or an extra field. */
  path: string;
  /** Reads on from the path: "is a string that holds a number." Holds no value of the message. */
  message: string;
  /** What to do, as a sentence. Holds no value of the message. */
  fix: string;
  /** `path` with `*` for array indices and record keys. Absent when the two are the same. */
  group?: string;
  /** A short rendering of the offending value, where values were asked for. */
  actual?: string;
  /** The expression of the rule that it is about. Two rules at one path are two findings. */
  rule?: string;
  /** In a proof: `path` with `*` where any item or entry can break. A waiver must cover them all. */
  standsFor?: string;
  /** In a proof: further findings, which are only shown once this one is waived. */
  behind?: Finding[];
  /** Set when a waiver accepts this finding. Its severity is then `warning`. */
  waived?: { reason: string; expires: string };
}

/** The same for findings that are counted as one: a code at a grouped path, for one rule. */
export function findingKey({ code, path, group, rule }: Finding): string {
  return JSON.stringify([code, group ?? path, rule]);
}

export function isError(finding: Pick<Finding, 'severity'>): boolean {
  return finding.severity === 'error';
}

export function errorsFirst<Found extends Pick<Finding, 'severity'>>(
  findings: readonly Found[],
): Found[] {
  return findings.toSorted((a, b) => Number(isError(b)) - Number(isError(a)));
}

/** An error about a message or a run as a whole. */
export function atRoot(code: FindingCode, message: string, fix: string): Finding {
  return { code, severity: 'error', path: '', message, fix };
}

/** A finding of the diagnosis, about the metadata rather than the body. */
export function inMetadata(finding: Finding): Finding {
  return { ...finding, code: 'wrong-metadata', message: `in the metadata ${finding.message}` };
}
