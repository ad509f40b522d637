import { type Command, InvalidArgumentError, type Option } from 'commander';
import { DEFAULTS } from '../../../broker/server/settings.ts';
import { jsonOption, positiveInteger, runOf, setting } from '../../options.ts';
import { portNumber } from '../../serving.ts';

type Maintenance = keyof typeof import('./maintain.ts');

const DEFAULT_KEEP_DAYS = 90;
const MAX_KEEP_DAYS = 36_500;
/** Well below 25 days, from where a timer fires at once. */
const MAX_SECONDS = 86_400;

function wholeNumber(text: string, most: number, least = 0): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
}

const commaSeparated = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  // A pattern may hold commas of its own.
  ...(text.match(/\/[^/]+\/(?=\s*(?:,|$))|[^,\s]+/g) ?? []),
];

/** Unlike a plain flag's variable, this one's can say "false". */
function toggle(name: string, description: string): Option {
  return setting(`--${name} [boolean]`, description, (text) => {
    if (/^(true|1|false|0|)$/i.test(text)) return /true|1/i.test(text);
    throw new InvalidArgumentError('Give true or false.');
  });
}

/** An empty variable, as a compose file leaves one, must stay empty to get the default. */
function unparsedIfEmpty(option: Option): Option {
  if (process.env[option.envVar!] !== '') return option;
  const parse = option.parseArg?.bind(option);
  return option.argParser((text, earlier: unknown) =>
    text && parse ? parse(text, earlier) : text,
  );
}

const databaseOption = (): Option =>
  setting('--db <file|url>', `a SQLite file or a postgres:// URL (default: ${DEFAULTS.db})`);

function serverOptions(): Option[] {
  const credentials = ['write', 'read'].flatMap((role) => [
    setting(`--${role}-token <token>`, `bearer token that may ${role}`),
    setting(`--${role}-username <name>`, `basic auth user who may ${role}`),
    setting(`--${role}-password <password>`, "that user's password"),
  ]);
  return [
    setting('--host <address>', `any but loopback needs credentials (default: ${DEFAULTS.host})`),
    setting('--port <number>', `0 takes a free one (default: ${DEFAULTS.port})`, portNumber),
    databaseOption(),
    setting('--base-url <url>', 'the address at which users reach it, behind a proxy'),
    ...credentials,
    toggle('public-read', 'let anyone read'),
    toggle('public-badges', 'let anyone see badges'),
    toggle('allow-dangerous-contract-modification', "let a version's pact be replaced"),
    setting(
      '--webhook-host <hosts>',
      'where webhooks may go: names, *.example.com, addresses, ranges, /patterns/',
      commaSeparated,
    ),
    setting('--webhook-method <methods>', 'what webhooks may use (default: POST)', commaSeparated),
    toggle('webhook-http', 'let webhooks use plain HTTP outside loopback'),
    setting(
      '--webhook-retries <seconds>',
      `waits between attempts (default: ${DEFAULTS.webhookRetries.join()})`,
      (text) => commaSeparated(text).map((seconds) => wholeNumber(seconds, MAX_SECONDS)),
    ),
    setting(
      '--replay-days <days>',
      `how long a replay summary counts (default: ${DEFAULTS.replayDays})`,
      positiveInteger,
    ),
    setting(
      '--clean-keep-days <days>',
      'clean on a schedule, and keep everything younger than this',
      (text) => wholeNumber(text, MAX_KEEP_DAYS),
    ),
    setting(
      '--clean-every-hours <hours>',
      `how often (default: ${DEFAULTS.cleanEveryHours})`,
      (text) => wholeNumber(text, 24 * 365, 1),
    ),
    setting(
      '--proof-seconds <seconds>',
      `time limit of one interaction's proof (default: ${DEFAULTS.proofSeconds})`,
      (text) => wholeNumber(text, MAX_SECONDS, 1),
    ),
    setting(
      '--max-body-mib <size>',
      `the largest request (default: ${DEFAULTS.maxBodyMib})`,
      positiveInteger,
    ),
  ];
}

export function defineBroker(program: Command): void {
  const broker = program
    .command('broker')
    .description('run a broker, which keeps contracts and evidence and answers can-i-deploy')
    .action(runOf(() => import('./run.ts')));
  for (const option of serverOptions()) broker.addOption(unparsedIfEmpty(option));

  function subcommand(usage: string, description: string, work: Maintenance): Command {
    const command = broker.command(usage).description(description).addOption(databaseOption());
    return command.action(async (fileOrFlags: unknown) => {
      // `--db` may stand before or after the subcommand.
      const nearest = command.getOptionValueSource('db') === 'cli' ? command : broker;
      const database = (nearest.getOptionValue('db') as string | undefined) || DEFAULTS.db;
      await (
        await import('./maintain.ts')
      )[work](database, fileOrFlags as never, command.opts<never>());
    });
  }

  subcommand('clean', 'remove old versions that nothing needs', 'runClean')
    .option(
      '--keep-days <days>',
      'keep everything younger than this',
      (text) => wholeNumber(text, MAX_KEEP_DAYS),
      DEFAULT_KEEP_DAYS,
    )
    .option('--dry-run', 'only count')
    .addOption(jsonOption());
  subcommand(
    'export <file>',
    'write the whole database to a file, or to - for standard output',
    'runExport',
  );
  subcommand(
    'import [file]',
    'fill an empty database from an export (- for standard input), or copy a Pact Broker',
    'runImport',
  )
    .option('--from-pact-broker <url>', 'copy this broker; run it again to copy what is new')
    .option('-k, --broker-token <token>', 'bearer token for that broker')
    .option('-u, --broker-username <name>', 'basic auth user for that broker')
    .option('-p, --broker-password <password>', 'basic auth password for that broker')
    .addOption(jsonOption());
}
