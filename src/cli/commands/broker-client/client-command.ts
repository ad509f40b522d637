import type { EventEmitter } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Broker } from '../../../broker/client/broker.ts';
import type { Config } from '../../../config/config-schema.ts';
import type { Outcome } from '../../../model/outcome.ts';
import {
  type BrokerFlags,
  jsonOption,
  OrderedOption,
  repeated,
  withBrokerOptions,
} from '../../options.ts';
import type { JsonFlag } from '../../output.ts';

const FORMATS = ['json', 'text', 'table', 'pretty'];

export interface ClientFlags extends BrokerFlags, JsonFlag {
  output?: string;
  verbose?: boolean;
  customHeader?: string[];
}

export interface Context {
  broker: Broker;
  config: Config;
  /** The command's arguments. */
  operands: string[];
}

/** What a command prints: `json` with `--json`, otherwise `lines`, which are made printable. */
export interface Report {
  json: unknown;
  lines: string[];
  outcome?: Outcome;
}

export type Work<Flags> = (flags: Flags, context: Context) => Promise<Report>;

/** An unset shell variable must not turn one question into another. */
export function nonEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

type AddCommand<Works> = <Flags>(
  usage: string,
  description: string,
  workIn: (works: Works) => Work<Flags>,
) => Command;

/** Adds commands to one group of the help. `load` gives the module of their work, when one runs. */
export function commandsOf<Works>(
  program: Command,
  group: string,
  load: () => Promise<Works>,
): AddCommand<Works> {
  return (usage, description, workIn) =>
    withBrokerOptions(
      program
        .command(usage)
        .description(description)
        .helpGroup(group)
        .optionsGroup('Broker and output:'),
    )
      .option('--custom-header <header>', "'Name: value' to send with each request", repeated)
      .addOption(jsonOption())
      .addOption(new Option('-o, --output <format>', 'json is the same as --json').choices(FORMATS))
      .option('-v, --verbose', 'list the requests on standard error')
      .optionsGroup('Options:')
      .action(async function (this: Command) {
        const [{ runWithBroker }, works] = await Promise.all([import('./run.ts'), load()]);
        await runWithBroker(workIn(works), this.opts(), this.args);
      });
}

/** Makes `--pacticipant`, which is Pact's word, do whatever the command's `--agent` does. */
export function withPacticipant(command: Command): Command {
  const events = command as unknown as EventEmitter;
  return command
    .addOption(new OrderedOption('--pacticipant <name>', 'the same as --agent'))
    .on('option:pacticipant', (name: string) => events.emit('option:agent', name));
}

export function withAgent(command: Command): Command {
  return withPacticipant(
    command.requiredOption('-a, --agent <name>', "the agent's name", nonEmpty),
  );
}

export function withVersion(command: Command): Command {
  return withAgent(command).option(
    '-e, --version <version>',
    'its version (default: the commit)',
    nonEmpty,
  );
}

/** Tags may be repeated, or joined with commas. */
export function tagOption(): Option {
  return new Option('-t, --tag <tags...>', 'tags for the version').argParser(
    (value, earlier: string[] | undefined) => [
      ...(earlier ?? []),
      ...value.split(',').map(nonEmpty),
    ],
  );
}
