import { type Command, Option } from 'commander';
import { type NatsFlags, withNatsConnection } from '../../nats-options.ts';
import { positiveInteger } from '../../options.ts';
import { portNumber } from '../../serving.ts';

export interface StreamFlags extends NatsFlags {
  stream?: string;
  firstSequence?: number;
  lastSequence?: number;
  follow?: boolean;
  group?: string;
  metricsPort?: number;
  metricsHost?: string;
}

const NEED_A_STREAM = ['firstSequence', 'lastSequence', 'follow', 'group', 'metricsPort'];

export function withStreamOptions(command: Command): Command {
  const stream = new Option('--stream <name>', 'read this NATS JetStream stream instead of files');
  const follow = new Option('--follow', 'go on with new messages until stopped');
  return withNatsConnection(command.addOption(stream.conflicts('shard')))
    .option('--first-sequence <n>', "begin at this message of the stream's", positiveInteger)
    .option('--last-sequence <n>', 'end at this one (default: the last there is)', positiveInteger)
    .addOption(follow.conflicts('lastSequence'))
    .option('--group <name>', 'share the stream with the other workers of this name')
    .option('--metrics-port <n>', 'serve Prometheus metrics at /metrics', portNumber)
    .option('--metrics-host <host>', 'address for the metrics (default: 127.0.0.1)')
    .hook('preAction', () => {
      const flags = command.opts();
      const stray = command.options.find(
        (option) =>
          NEED_A_STREAM.includes(option.attributeName()) && option.attributeName() in flags,
      );
      if (flags.stream === undefined && stray) command.error(`error: ${stray.long} needs --stream`);
      if (flags.metricsHost !== undefined && flags.metricsPort === undefined) {
        command.error('error: --metrics-host needs --metrics-port');
      }
      if (flags.stream !== undefined && command.args.length > 0) {
        command.error('error: give either recordings or --stream');
      }
    });
}
