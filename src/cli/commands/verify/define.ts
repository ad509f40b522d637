import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  alias,
  positiveInteger,
  repeated,
  runOf,
  setting,
  share,
  withContractOptions,
  withReportOptions,
} from '../../options.ts';

const whole = (flags: string, description: string): Option =>
  setting(flags, description, positiveInteger);

function days(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of days, such as 7.');
}

function withSenderOptions(command: Command): Command {
  return command
    .optionsGroup('The sender:')
    .requiredOption('--sender <name>', 'the agent to verify: the provider in its pacts')
    .addOption(new Option('--command <line>', 'a command that prints one message').conflicts('url'))
    .option('--url <url>', "a server that speaks Pact's message protocol, or HTTP")
    .addOption(new Option('--mcp', 'the command or the URL is an MCP server').conflicts('a2a'))
    .option('--a2a', 'the URL is the JSON-RPC endpoint of an A2A agent')
    .option('--call <tool>', 'an MCP tool that may really be called, or * (repeatable)', repeated)
    .option('--call-variants', 'also call those tools with variants of the examples')
    .option('--mcp-version <date>', 'the revision of MCP to speak, such as 2026-07-28')
    .addOption(setting('-H, --header <line>', '"Name: value" for the URL (repeatable)', repeated))
    .option('--message-path <path>', 'where under the URL messages are asked for')
    .addOption(setting('--state-url <url>', 'where provider states are set up and torn down'));
}

function withSamplingOptions(command: Command): Command {
  return command
    .optionsGroup('Samples and proofs:')
    .addOption(
      whole(
        '--samples <n>',
        'messages of each type and state (default: 1), or with a rate the most',
      ),
    )
    .addOption(
      setting('--max-failure-rate <share>', 'sample until this rate is shown or refuted', share),
    )
    .addOption(
      setting('--confidence <share>', 'of the verdict and the bound (default: 0.95)', share),
    )
    .addOption(whole('--concurrency <n>', 'samples made at once (default: 4)'))
    .addOption(whole('--max-calls <n>', 'the most calls in the whole run, retries included'))
    .addOption(setting('--timeout <time>', 'for one sample, such as 90s (default: 2m)'))
    .addOption(
      setting('--retries <n>', 'of a sample after an outage (default: 4)', (text) =>
        text === '0' ? 0 : positiveInteger(text),
      ),
    )
    .addOption(
      setting('--retry-delay <time>', 'before the first retry, then doubled (default: 250ms)'),
    )
    .option(
      '--inputs <glob>',
      'files that decide what is sent, to inherit samples by (repeatable)',
      repeated,
    )
    .option('--model <name>', 'the model that the sender uses')
    .option('--sample-days <days>', 'how long samples may be inherited (default: 7)', days)
    .option('--cache <dir>', 'for samples that no broker gets (default: .agent-pact/samples)')
    .option(
      '--contracts <module>',
      "also judge with the receivers' contracts that it exports (repeatable)",
      repeated,
    )
    .option('--declared-only', 'assume in proofs that no undeclared field is sent');
}

function withPublishingOptions(command: Command): Command {
  return command
    .optionsGroup('With a broker:')
    .option('--consumer-version-selector <json>', 'which pacts to fetch (repeatable)', repeated)
    .option('--pact-url <url>', 'verify only this pact of the broker (repeatable)', repeated)
    .option('--enable-pending', 'a pact that this branch has never passed does not fail it')
    .option('--include-wip-pacts-since <date>', 'add unverified pacts of other branches')
    .option('--publish', 'publish the results, masked samples, schemas and waivers')
    .option('--keep-samples', 'have the broker keep masked samples (the default)')
    .option('--no-keep-samples', 'publish counts and faults, and no message')
    .option('--provider-version <version>', "the sender's version (default: the commit)")
    .addOption(alias('--provider-app-version <version>', 'providerVersion'))
    .option('--provider-branch <branch>', "the sender's branch (default: from CI or git)")
    .option('--provider-tags <tags>', 'tags for that version, with commas between', repeated)
    .option('--build-url <url>', 'the build that verified it (default: from CI)');
}

export function defineVerify(program: Command): void {
  const command = program
    .command('verify')
    .description('verify a sender that is a command, a URL or an MCP server');
  withPublishingOptions(withSamplingOptions(withSenderOptions(command)));
  withContractOptions(command.optionsGroup('Contracts:'));
  withReportOptions(command).action(runOf(() => import('./run.ts')));
}
