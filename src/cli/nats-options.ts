import type { Command } from 'commander';
import type { NatsOptions } from '../traffic/nats/connect.ts';
import type { StreamSourceOptions } from '../traffic/nats/stream-source.ts';
import type { Traffic } from '../traffic/sources/source.ts';
import { positiveInteger, setting } from './options.ts';

export interface NatsFlags {
  natsUrl?: string;
  natsCreds?: string;
  natsCa?: string;
}

export function withNatsConnection(command: Command): Command {
  return command
    .addOption(setting('--nats-url <url>', 'the NATS server (default: nats://127.0.0.1:4222)'))
    .addOption(setting('--nats-creds <file>', 'a .creds file for NATS'))
    .addOption(setting('--nats-ca <file>', 'the certificate authority of the NATS server'));
}

export function natsOptionsOf({ natsUrl, natsCreds, natsCa }: NatsFlags): NatsOptions {
  return { url: natsUrl, credsFile: natsCreds, caFile: natsCa };
}

export interface StreamSourceFlags extends NatsFlags {
  stream?: string;
  firstSequence?: number;
  lastSequence?: number;
}

const NEED_A_STREAM = ['firstSequence', 'lastSequence', 'group'];

/** For a command whose last argument is a list of recordings. */
export function withStreamSource(command: Command): Command {
  command.option('--stream <name>', 'read this NATS JetStream stream instead of files');
  return withNatsConnection(command)
    .option('--first-sequence <n>', "begin at this message of the stream's", positiveInteger)
    .option('--last-sequence <n>', 'end at this one (default: the last there is)', positiveInteger)
    .hook('preAction', () => {
      const flags = command.opts();
      const stray = command.options.find(
        (option) =>
          NEED_A_STREAM.includes(option.attributeName()) && option.attributeName() in flags,
      );
      if (flags.stream === undefined && stray) command.error(`error: ${stray.long} needs --stream`);
      if (flags.stream === undefined && 'metricsPort' in flags && !flags.follow) {
        command.error('error: --metrics-port needs --stream or --follow');
      }
      if (flags.stream !== undefined && (command.processedArgs.at(-1) as string[]).length > 0) {
        command.error('error: give either recordings or --stream');
      }
    });
}

export function streamOptionsOf(stream: string, flags: StreamSourceFlags): StreamSourceOptions {
  const { firstSequence, lastSequence } = flags;
  return { ...natsOptionsOf(flags), stream, firstSequence, lastSequence };
}

/** The stream that the flags name, or else the paths. Undefined if there are neither. */
export async function trafficOf(
  paths: string[],
  flags: StreamSourceFlags,
): Promise<Traffic | undefined> {
  if (flags.stream === undefined) return paths.length > 0 ? paths : undefined;
  const { streamSource } = await import('../traffic/nats/stream-source.ts');
  return streamSource(streamOptionsOf(flags.stream, flags));
}
