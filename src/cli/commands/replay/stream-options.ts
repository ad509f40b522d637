import { type Command, Option } from 'commander';
import { type StreamSourceFlags, withStreamSource } from '../../nats-options.ts';
import { portNumber } from '../../serving.ts';

export interface StreamFlags extends StreamSourceFlags {
  follow?: boolean;
  group?: string;
  metricsPort?: number;
  metricsHost?: string;
}

export function withStreamOptions(command: Command): Command {
  const follow = new Option('--follow', 'go on with new messages until stopped');
  return withStreamSource(command)
    .addOption(follow.conflicts('lastSequence'))
    .option('--group <name>', 'share the stream with the other workers of this name')
    .option('--metrics-port <n>', 'serve Prometheus metrics at /metrics', portNumber)
    .option('--metrics-host <host>', 'address for the metrics (default: 127.0.0.1)')
    .hook('preAction', () => {
      const { metricsHost, metricsPort } = command.opts();
      if (metricsHost !== undefined && metricsPort === undefined) {
        command.error('error: --metrics-host needs --metrics-port');
      }
    });
}
