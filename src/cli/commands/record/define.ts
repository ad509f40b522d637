import { type Command, Option } from 'commander';
import { withNatsConnection } from '../../nats-options.ts';
import {
  configOption,
  jsonOption,
  positiveInteger,
  repeated,
  runOf,
  setting,
  share,
} from '../../options.ts';
import { portNumber } from '../../serving.ts';

function withRecordOptions(command: Command): Command {
  command
    .option('--from <agent>', "the caller's name (default: what the traffic says)")
    .option('--to <agent>', "the callee's name (default: what the traffic says)")
    .addOption(setting('--dir <dir>', 'folder for the recordings').default('traffic'))
    .option('--stream <name>', 'write to this NATS JetStream stream instead')
    .option('--redact <place>', 'also redact this JSON Pointer or field; may be repeated', repeated)
    .option('--keep <place>', 'this place holds no credential; may be repeated', repeated)
    .option('--sample <share>', 'keep only this share of the calls, from 0 to 1', share)
    .option('--max-disk-bytes <n>', 'cap on all the recordings (default: 1 GiB)', positiveInteger);
  return withNatsConnection(command).addOption(configOption());
}

export function defineRecord(program: Command): void {
  const record = program
    .command('record')
    .description('capture the traffic of agents in any language, for replay')
    .enablePositionalOptions();

  withRecordOptions(
    record
      .command('http')
      .description('stand in front of an HTTP server: JSON, A2A, MCP and server-sent events')
      .requiredOption('--target <url>', 'the server to forward to')
      .addOption(new Option('--host <host>', 'address to listen on').default('127.0.0.1'))
      .option('--port <n>', 'port to listen on; 0 is any free one', portNumber, 0)
      .option('--type <type>', 'the type of A2A messages, and of requests that no route names')
      .option('--route <route=type>', 'such as "POST /bills/:id=bill"; may be repeated', repeated)
      .addOption(setting('--pacts <dir>', 'pacts whose HTTP interactions name routes')),
  ).action(runOf(() => import('./run-http.ts')));

  withRecordOptions(
    record
      .command('mcp')
      .description('stand in for an MCP server that speaks on standard input and output')
      .argument('<command...>', "the server's command and its arguments")
      .passThroughOptions(),
  ).action(runOf(() => import('./run-mcp.ts')));

  withRecordOptions(
    record
      .command('import')
      .description('turn traces and transcripts into recordings; their content tells the format')
      .argument('<paths...>', 'files, plain or compressed; folders; - for standard input')
      .addOption(jsonOption()),
  ).action(runOf(() => import('./run-import.ts')));

  withRecordOptions(
    record
      .command('nats')
      .description("listen to agents' own NATS subjects")
      .argument('<subjects...>', 'such as "agents.{from}.{to}.{type}" or "billing.>"')
      .option('--type <type>', 'the type of every message (default: {type}, or the subject)')
      .option('--replies', 'also record the answers to requests'),
  ).action(runOf(() => import('./run-nats.ts')));

  withRecordOptions(
    record
      .command('otel')
      .description('receive OpenTelemetry traces from exporters, or import them from files')
      .argument('[paths...]', 'files, plain or compressed; folders; - for standard input')
      .option('--listen', 'receive OTLP over HTTP and gRPC')
      .option('--host <host>', 'address to listen on (default: 127.0.0.1); others need a token')
      .option('--port <n>', 'one port for both (default: 4318 and 4317); 0 is any', portNumber)
      .addOption(setting('--otlp-token <token>', 'the bearer token that exporters must send'))
      .addOption(jsonOption().conflicts('listen'))
      .hook('preAction', (command) => {
        const { listen = false, host, port } = command.opts();
        if (listen === command.args.length > 0)
          command.error('error: give either paths or --listen');
        if (!listen && (host ?? port) !== undefined)
          command.error('error: --host and --port need --listen');
      }),
  ).action((paths: string[], flags: { listen?: boolean }) =>
    runOf(() => (flags.listen ? import('./run-listen.ts') : import('./run-import.ts')))(
      paths,
      flags,
    ),
  );
}
