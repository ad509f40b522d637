import { type Command, CommanderError, type Option } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { agentPact } from '../../support/cli.ts';

function* pathsBelow(command: Command, path: string[] = []): Generator<string[]> {
  if (path.length > 0) yield path;
  for (const inner of command.commands) yield* pathsBelow(inner, [...path, inner.name()]);
}

function commandAt(path: string[]): Command {
  const find = (command: Command, name: string) =>
    command.commands.find((each) => each.name() === name)!;
  return path.reduce(find, createProgram(path[0])).configureOutput({ writeErr() {} });
}

/** The settings that these words give, or the error with which they are refused. */
function parse(path: string[], words: string[]): string | CommanderError {
  const command = commandAt(path);
  try {
    command.parseOptions(words);
    return JSON.stringify(command.opts());
  } catch (error) {
    if (error instanceof CommanderError) return error;
    throw error;
  }
}

const VALUES = ['0.25', '0.75', '31', '32', '17s', '18s', '1/2', '2/2', 'true', 'false'];

/** Two values that the option takes. */
function valuesOf(path: string[], option: Option): string[] {
  const isTaken = (value: string) => typeof parse(path, [option.long!, value]) === 'string';
  const values: string[] = [];
  for (const value of option.argChoices ?? VALUES)
    if (values.length < 2 && isTaken(value)) values.push(value);
  return values;
}

test.each([...pathsBelow(createProgram())].map((path) => [path.join(' '), path] as const))(
  '%s drops no repeated flag',
  (_, path) => {
    for (const option of commandAt(path).options.filter((each) => each.required || each.optional)) {
      const [flag, [first, second]] = [option.long!, valuesOf(path, option)];
      expect(second, `two values for ${flag}`).toBeDefined();
      const twice = parse(path, [flag, first!, option.short ?? flag, second!]);
      if (typeof twice === 'string') {
        expect(twice, flag).toContain(first);
        expect(twice, flag).toContain(second);
      } else {
        const name = flag === '--pacticipant' ? '--agent' : flag;
        expect(twice.message).toContain(`${name} is given twice`);
      }
      expect(parse(path, [flag, first!, flag, first!]), flag).toBeTypeOf('string');
    }
  },
);

test.each([
  ['verify --sender a --sender b', '--sender is given twice'],
  ['verify --sender a --provider-version 1 --provider-app-version 2', 'disagree'],
  ['record-deployment -a a --environment x --environment y', '--environment is given twice'],
  ['record-deployment -a a --environment x --target 1 --application-instance 2', 'disagree'],
  ['list-environments --json -o table', '--json and --output disagree'],
  ['list-environments -k secret-1 --broker-token secret-2', '--broker-token is given twice'],
  ['broker --db a.sqlite clean --db b.sqlite', '--db is given twice'],
  ['prove a.json b.json c.json', 'too many arguments'],
  ['list-environments extra', 'too many arguments'],
])('%s could not run', async (line, reason) => {
  const { status, stderr } = await agentPact(line.split(' '));
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  expect(stderr).not.toContain('secret-');
});
