import type { TrafficMessage } from '../../model/message.ts';

export interface RecorderStats {
  /** Messages that reached the disk or the stream. */
  written: number;
  /** Messages that were lost: to a full buffer, a failed write or a body that is not JSON. The recording tells of them in a gap. */
  dropped: number;
  /** Messages that sampling left out. */
  skipped: number;
}

/** Keeps messages for `replay`. No method throws or rejects, and `record` waits for nothing. */
export interface Recorder {
  /** Captures the message as it is now. Changing it afterwards does not change the recording. */
  record(message: TrafficMessage): void;
  /** Resolves when every message recorded so far has been written or counted as dropped. */
  flush(): Promise<void>;
  /** Flushes and lets go of files and connections. Later messages are counted as dropped. */
  close(): Promise<void>;
  stats(): RecorderStats;
}
