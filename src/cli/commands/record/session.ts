import type { Config } from '../../../config/config-schema.ts';
import type { Tap } from '../../../traffic/sinks/tap.ts';
import { createRecorder } from '../../../traffic/sinks/file-recorder.ts';
import type { Recorder, RecorderStats } from '../../../traffic/sinks/recorder.ts';
import { natsOptionsOf } from '../../nats-options.ts';
import { note } from '../../output.ts';
import { count, printable } from '../../../support/text.ts';
import type { RecordFlags } from './flags.ts';

const MAX_NOTES = 20;

interface Totals extends RecorderStats {
  /** What passed by and could not be read. */
  missed: number;
}

type SessionFlags = RecordFlags & { maxBufferBytes?: number };

interface Session {
  tap: Tap;
  /** Writes what is left. */
  end(): Promise<Totals>;
}

async function openRecorder(
  flags: SessionFlags,
  { record = {} }: Config,
  onError: (error: Error) => void,
): Promise<Recorder> {
  const { dir, stream, sample = record.sample, maxDiskBytes = record.maxDiskBytes } = flags;
  const redact = [...(record.redact ?? []), ...(flags.redact ?? [])];
  const { keep = record.keep, maxBufferBytes } = flags;
  const options = { redact, keep, sample, maxBufferBytes, onError };
  if (stream === undefined) return createRecorder({ ...options, dir, maxDiskBytes });
  const { createNatsRecorder } = await import('../../../traffic/nats/nats-recorder.ts');
  const target = { ...natsOptionsOf(flags), stream, maxStreamBytes: maxDiskBytes };
  return createNatsRecorder({ ...options, ...target });
}

/** Opens the recorder that the flags ask for. Each kind of trouble is mentioned once. */
export async function beginSession(flags: SessionFlags, config: Config): Promise<Session> {
  const mentioned = new Set<string>();
  function mention(reason: string): void {
    if (mentioned.has(reason) || mentioned.size >= MAX_NOTES) return;
    mentioned.add(reason);
    note(`Not recorded: ${printable(reason)}`);
  }
  const recorder = await openRecorder(flags, config, ({ message }) => mention(message));
  let missed = 0;
  function onMissed(reason: string): void {
    missed++;
    mention(reason);
  }
  return {
    tap: { recorder, from: flags.from, to: flags.to, onMissed },
    async end() {
      await recorder.close();
      return { ...recorder.stats(), missed };
    },
  };
}

export function summaryOf(
  { written, dropped, skipped, missed }: Totals,
  flags: RecordFlags,
): string {
  const where = flags.stream === undefined ? flags.dir : `the stream ${flags.stream}`;
  const rest = Object.entries({ dropped, 'left out by sampling': skipped, unreadable: missed })
    .filter(([, amount]) => amount > 0)
    .map(([what, amount]) => `; ${count(amount, what, what)}`);
  return printable(`Recorded ${count(written, 'message')} in ${where}${rest.join('')}.`);
}
