import { type Command, Option } from 'commander';
import { configOption, jsonOption, runOf, setting } from '../../options.ts';
import { pythonOption } from '../../python-options.ts';

export function defineSchema(program: Command): void {
  const dump = new Option('--dump <option...>', 'what the sender passes to model_dump_json');
  program
    .command('schema')
    .description("write an agent's published schema from a Pydantic model")
    .requiredOption('--pydantic <module:class>', 'the model')
    .addOption(pythonOption())
    .option('--sender <name>', 'the agent that sends it')
    .addOption(
      new Option('--receiver <name>', 'or the callee that accepts it').conflicts([
        'sender',
        'dump',
      ]),
    )
    .requiredOption('--type <type>', 'the type of the message; T.result for a reply')
    .addOption(dump.choices(['by_alias', 'exclude_none', 'exclude_unset', 'exclude_defaults']))
    .addOption(setting('--schemas <dir>', 'folder of published schemas (default: schemas)'))
    .addOption(configOption())
    .addOption(jsonOption())
    .action(runOf(() => import('./run.ts')));
}
