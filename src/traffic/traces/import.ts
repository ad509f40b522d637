import { fileError, reasonOf } from '../../support/files/read-document.ts';
import type { TrafficMessage } from '../../model/message.ts';
import type { Tap } from '../sinks/tap.ts';
import { DamagedData } from '../sources/decompress.ts';
import { listRecordings } from '../sources/list-recordings.ts';
import { readBlocks } from '../sources/read-chunks.ts';
import { recognise } from '../sources/recognise.ts';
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
  async function record({ messages, faults }: Batch, file: string): Promise<void> {
    for (const fault of faults) {
      tap.onMissed(
        `${file}:${'line' in fault ? fault.line : ` byte ${fault.byte}`} ${fault.reason}`,
      );
    }
    for (const message of messages) recordTraced(tap, message);
    // Reading must not run far ahead of writing.
    await tap.recorder.flush();
  }
  for (const recording of listRecordings(paths)) {
    const { file, fault, size } = recording;
    try {
      if (fault) throw new Error(fault);
      const { format = 'json', blocks } = await recognise(readBlocks(recording));
      for await (const batch of files.read(blocks, format)) await record(batch, file);
    } catch (error) {
      if (size === undefined && !(error instanceof DamagedData)) throw fileError(file, error);
      tap.onMissed(`${file} ${reasonOf(error)}`);
    }
  }
  const { contents, notes, ...rest } = files.end();
  await record(rest, '');
  return { contents, notes };
}
