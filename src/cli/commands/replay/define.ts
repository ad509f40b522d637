import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Shard } from '../../../checks/replay/slices.ts';
import {
  positiveInteger,
  repeated,
  runOf,
  setting,
  share,
  withContractOptions,
  withReportOptions,
} from '../../options.ts';
import { withStreamSource } from '../../nats-options.ts';
import { withOwnCodeOptions } from '../../python-options.ts';
import { portNumber } from '../../serving.ts';

const MAX_THREADS = 256;

function threadCount(text: string): number {
  const threads = positiveInteger(text);
  if (threads > MAX_THREADS) throw new InvalidArgumentError(`Give at most ${MAX_THREADS}.`);
  return threads;
}

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.');
}

function withStreamOptions(command: Command): Command {
  const follow = new Option(
    '--follow',
    'go on with what files, a pipe or a stream get, until stopped',
  );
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

export function defineReplay(program: Command): void {
  const command = withContractOptions(
    program
      .command('replay')
      .description('check recorded traffic against expectations and published schemas')
      .argument(
        '[paths...]',
        'JSON or JSON Lines files, also as gzip, zst or xz; folders; - for standard input',
      ),
  )
    .option('--contracts <module>', 'also check with the contracts that this module exports')
    .option('-e, --environment <name>', "where it was recorded: use the broker's live contracts")
    .option('--publish', 'send counts and paths to the broker, for can-i-deploy')
    .option('--receiver-version <version>', 'whose code --contracts is (default: the git commit)')
    .option('--from <agent>', 'only this sender; may be repeated and hold *', repeated)
    .option('--to <agent>', 'only this receiver; may be repeated and hold *', repeated)
    .option('--type <type>', 'only this type; may be repeated and hold *', repeated)
    .option('--since <time>', 'only messages from this time on, or of the last 30m, 24h, 7d')
    .option('--until <time>', 'only messages before this time')
    .option(
      '--min-coverage <share>',
      'exit with 1 when fewer messages have a contract, such as 80%',
      share,
    )
    .option('--whole', 'no conversation reaches beyond the recordings, as in a test run')
    .option('--drift', 'also count optional fields, enum values, versions and undeclared fields')
    .addOption(
      new Option('--baseline <path>', 'earlier traffic: report what has shifted; may be repeated')
        .argParser(repeated)
        .conflicts(['stream', 'follow', 'shard', 'merge']),
    )
    .option('--fail-on-shift', 'exit with 1 when anything has shifted')
    .option('--html <file>', 'also write a page with the findings over time')
    .option('--save <dir>', 'also write one redacted sample of each finding')
    .option('--values', 'show the offending values, which are production data')
    .addOption(
      setting('--threads <n>', 'threads to use (default: by cores and input)', threadCount),
    )
    .addOption(
      new Option('--shard <i/n>', 'check only share i of n').argParser(shard).conflicts('stream'),
    )
    .addOption(
      new Option('--merge', "the paths are the shards' JSON reports: merge them").conflicts([
        'shard',
        'stream',
      ]),
    )
    .option('--progress', 'show progress even when standard error is no terminal')
    .option('--no-progress', 'never show progress')
    .option('--receiver <name>', 'the agent whose code --pydantic or --command is');
  withReportOptions(withStreamOptions(withOwnCodeOptions(command))).action(
    runOf(() => import('./run.ts')),
  );
}
