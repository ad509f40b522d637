import type { Config } from '../../../config/config-schema.ts';
import type { Tap } from '../../../traffic/sinks/tap.ts';
import { createRecorder } from '../../../traffic/sinks/file-recorder.ts';
import type { Recorder, RecorderStats } from '../../../traffic/sinks/recorder.ts';
import { type NatsFlags, natsOptionsOf } from '../../nats-options.ts';
import { note } from '../../output.ts';
import { count, printable } from '../../../support/text.ts';

const MAX_NOTES = 20;

export interface RecordFlags extends NatsFlags {
  config?: string;
  dir: string;
  stream?: string;
  from?: string;
  to?: string;
  redact?: string[];
  keep?: string[];
  sample?: number;
  maxDiskBytes?: number;
  /** No flag: an import sets it. */
  maxBufferBytes?: number;
}

interface RecordingSession {
  tap: Tap;
  /** Says once that something is not recorded, without counting it as missed. */
  mention(reason: string): void;
  /** Writes what is left. `missed` counts what passed by and could not be read. */
  end(): Promise<RecorderStats & { missed: number; summary: string }>;
}

async function openRecorder(
  flags: RecordFlags,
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
export async function beginSession(flags: RecordFlags, config: Config): Promise<RecordingSession> {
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
    mention,
    async end() {
      await recorder.close();
      const stats = recorder.stats();
      return { ...stats, missed, summary: summaryOf(stats, missed, flags) };
    },
  };
}

function summaryOf(stats: RecorderStats, missed: number, flags: RecordFlags): string {
  const { written, dropped, skipped } = stats;
  const where = flags.stream === undefined ? flags.dir : `the stream ${flags.stream}`;
  const rest = Object.entries({ dropped, 'left out by sampling': skipped, unreadable: missed })
    .filter(([, amount]) => amount > 0)
    .map(([what, amount]) => `; ${count(amount, what, what)}`);
  return printable(`Recorded ${count(written, 'message')} in ${where}${rest.join('')}.`);
}
