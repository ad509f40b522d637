import { type Command, InvalidArgumentError, Option } from 'commander';
import type { JsonFlag } from './output.ts';
import type { BrokerSettings } from '../broker/client/connection.ts';

/** A flag that falls back on the variable `AGENT_PACT_<FLAG>`. */
export function setting<Value>(
  flags: string,
  description: string,
  parse?: (text: string, earlier: Value) => Value,
): Option {
  const option = new Option(flags, description);
  if (parse) option.argParser(parse);
  return option.env(`AGENT_PACT_${option.name().replaceAll('-', '_').toUpperCase()}`);
}

/** A flag whose place on the line matters. Its command listens for each one, so it may be repeated. */
export class OrderedOption extends Option {}

/** A second, hidden name for the flag that sets `attribute`. */
export function alias(flags: string, attribute: string): Option {
  return Object.assign(new Option(flags).hideHelp(), { attributeName: () => attribute });
}

export const jsonOption = (): Option => new Option('--json', 'print one JSON document');

export interface ReportFlags extends JsonFlag {
  junit?: string;
  markdown?: string;
  github?: boolean;
}

/** The options of every command that checks something. */
export function withReportOptions(command: Command): Command {
  return command
    .optionsGroup('Reports:')
    .addOption(jsonOption())
    .addOption(setting('--junit <file>', 'also write a JUnit XML report'))
    .addOption(setting('--markdown <file>', 'also write a Markdown report'))
    .option('--github', 'also print GitHub annotations (default: in GitHub Actions)')
    .option('--no-github', 'print no GitHub annotations');
}

export const configOption = (): Option =>
  setting('--config <file>', 'configuration file (default: agent-pact.yaml, if there is one)');

export interface BrokerFlags {
  config?: string;
  brokerBaseUrl?: string;
  brokerToken?: string;
  brokerUsername?: string;
  brokerPassword?: string;
}

/** The client reads the variable itself, since it has to tell a flag's credentials from a variable's. */
function brokerOption(flags: string, description: string): Option {
  return new Option(flags, `${description} (env: ${setting(flags, description).envVar})`);
}

export function withBrokerOptions(command: Command): Command {
  return command
    .addOption(brokerOption('-b, --broker-base-url <url>', "the broker's address"))
    .addOption(brokerOption('-k, --broker-token <token>', 'bearer token for the broker'))
    .addOption(brokerOption('-u, --broker-username <name>', 'basic auth user for the broker'))
    .addOption(
      brokerOption('-p, --broker-password <password>', 'basic auth password for the broker'),
    )
    .addOption(configOption());
}

export interface ContractFlags extends BrokerFlags {
  pacts?: string;
  schemas?: string;
}

/** The options of every command that reads contracts. */
export function withContractOptions(command: Command): Command {
  return withBrokerOptions(
    command
      .addOption(setting('--pacts <dir>', 'folder of pacts (default: pacts)'))
      .addOption(setting('--schemas <dir>', 'folder of published schemas (default: schemas)')),
  );
}

export function positiveInteger(text: string): number {
  if (!/^0*[1-9]\d{0,14}$/.test(text))
    throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

export function share(text: string): number {
  const [, amount, percent] = /^(\d*\.?\d+(?:e-\d+)?)(%?)$/.exec(text) ?? [];
  const value = Number(amount) / (percent ? 100 : 1);
  if (value <= 1) return value;
  throw new InvalidArgumentError('Give a share from 0 to 1, such as 0.05 or 5%.');
}

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The parser fills `--pacts` from its variable, which is weaker than the flag. */
export const pactsFlag = ({ pacts }: ContractFlags): string | undefined =>
  pacts === process.env.AGENT_PACT_PACTS ? undefined : pacts;

export const brokerSettings = (flags: BrokerFlags): BrokerSettings => ({
  baseUrl: flags.brokerBaseUrl,
  token: flags.brokerToken,
  username: flags.brokerUsername,
  password: flags.brokerPassword,
});

/** A command's action, which loads its work only when it runs. */
export const runOf =
  (load: () => Promise<{ run: (...args: never[]) => unknown }>) =>
  async (...args: unknown[]): Promise<void> => {
    await (await load()).run(...(args as never[]));
  };
