import type { TrafficMessage } from '../../model/message.ts';
import type { Tap } from '../sinks/tap.ts';
import { listRecordings } from '../sources/list-recordings.ts';
import { type Batch, TraceFiles } from './trace-files.ts';
import type { TraceContents } from './trace-reader.ts';

/** The tap's names win over those that the trace gives to caller and callee. */
export function recordTraced(
  { recorder, from: caller, to: callee }: Tap,
  message: TrafficMessage,
): void {
  const [from, to] = message.side === 'receiver' ? [callee, caller] : [caller, callee];
  // A user's turn goes to the agent that makes the calls.
  if (message.type === 'user.message') recorder.record({ ...message, to: caller ?? message.to });
  else recorder.record({ ...message, from: from ?? message.from, to: to ?? message.to });
}

/** Records the messages in trace files. What cannot be read is told to the tap. */
export async function importTraces(
  paths: readonly string[],
  tap: Tap,
): Promise<{ contents: TraceContents; notes: string[] }> {
  const files = new TraceFiles();
  async function record({ messages, faults }: Batch): Promise<void> {
    for (const { file, line, byte, reason } of faults) {
      const place = line ? `:${line}` : byte === undefined ? '' : ` at byte ${byte}`;
      tap.onMissed(`${file}${place} ${reason}`);
    }
    for (const { message } of messages) recordTraced(tap, message);
    // Reading must not run far ahead of writing.
    await tap.recorder.flush();
  }
  for (const recording of listRecordings(paths)) {
    for await (const batch of files.read(recording)) await record(batch);
  }
  const { contents, notes, ...rest } = files.end();
  await record(rest);
  return { contents, notes };
}
