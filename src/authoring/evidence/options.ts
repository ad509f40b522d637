import type { ProbeOptions } from './calls/read-probes.ts';
import type { RecordingOptions } from './calls/recordings.ts';

export interface EvidenceOptions extends ProbeOptions, RecordingOptions {
  /** The names of the operations to keep in the reference. By default all. */
  only?: readonly string[] | undefined;
  /** The ids of rules whose errors are to be warnings. */
  warn?: readonly string[] | undefined;
  /** The folder for the reference, the evidence and the tools. */
  out?: string | undefined;
  /** Make no call and write nothing: only say whether the tools in `out` hold for this document. */
  check?: boolean | undefined;
}
