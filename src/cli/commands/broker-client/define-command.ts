import type { EventEmitter } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { jsonOption, OrderedOption, repeated, withBrokerOptions } from '../../options.ts';
import type { BrokerAction } from './run.ts';

const FORMATS = ['json', 'text', 'table', 'pretty'];

/** An unset shell variable must not turn one question into another. */
export function nonEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

/** Adds commands to one group of the help. `load` gives the module of their actions, when one runs. */
export function commandsOf<Name extends string>(
  program: Command,
  group: string,
  load: () => Promise<Record<Name, BrokerAction<never>>>,
  withOutput = (command: Command): Command => command.addOption(jsonOption()),
): (usage: string, description: string, action: Name) => Command {
  return (usage, description, action) => {
    const command = program.command(usage).description(description).helpGroup(group);
    withBrokerOptions(command.optionsGroup('Broker and output:'))
      .option('--custom-header <header>', "'Name: value' to send with each request", repeated)
      .addOption(new Option('-o, --output <format>', 'json is the same as --json').choices(FORMATS))
      .option('-v, --verbose', 'list the requests on standard error');
    return withOutput(command)
      .optionsGroup('Options:')
      .action(async () => {
        const [{ runWithBroker }, actions] = await Promise.all([import('./run.ts'), load()]);
        await runWithBroker(actions[action], command.opts<never>(), command.args);
      });
  };
}

/** Makes `--pacticipant`, which is Pact's word, do whatever the command's `--agent` does. */
function withPacticipant(command: Command): Command {
  const events = command as unknown as EventEmitter;
  return command
    .addOption(new OrderedOption('--pacticipant <name>', 'the same as --agent'))
    .on('option:pacticipant', (name: string) => events.emit('option:agent', name));
}

/** For a command whose `--agent` may be repeated, so that one variable of a pipeline can name several. */
export function withAgentList(command: Command): Command {
  const events = command as unknown as EventEmitter;
  return withPacticipant(command)
    .addOption(new OrderedOption('--agents <names>', 'the same as --agent for each, with commas'))
    .on('option:agents', (names: string) => {
      for (const name of names.split(',')) events.emit('option:agent', name.trim());
    });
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
