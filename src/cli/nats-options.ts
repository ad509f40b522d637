import type { Command } from 'commander';
import type { NatsOptions } from '../traffic/nats/connect.ts';
import { setting } from './options.ts';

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
