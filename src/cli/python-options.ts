import { type Command, Option } from 'commander';
import { repeated } from './options.ts';

export const pythonOption = (): Option =>
  new Option('--python <program>', 'the Python that has the models (default: python3)');

export const modelOption = (): Option =>
  new Option('--pydantic <module:class>', 'a Pydantic model, in place of --schema').conflicts(
    'schema',
  );

export const commandOption = (): Option =>
  new Option('--command <line>', "a program that runs the receiver's code, in any language");

/** For the commands that run a receiver's own code, where that is no JavaScript module. */
export function withOwnCodeOptions(command: Command): Command {
  return command
    .option(
      '--pydantic <module:class>',
      "one of the receiver's Pydantic models; repeatable",
      repeated,
    )
    .option('--handler <module:function>', 'the handler of each model, in order', repeated)
    .addOption(pythonOption())
    .addOption(commandOption());
}
