import { type Command, Option } from 'commander';
import { configOption, repeated, runOf, setting, withReportOptions } from '../../options.ts';
import { commandOption, modelOption, pythonOption } from '../../python-options.ts';

export function defineExpect(program: Command): void {
  const command = program
    .command('expect')
    .description(
      'add an expectation to a pact from JSON Schema or Pydantic, for a receiver in any language',
    )
    .requiredOption('--receiver <name>', 'the agent that receives the message, or makes the call')
    .option('--sender <name>', 'the agent that sends the message, or answers the call')
    .option('--type <type>', 'the type of the message or call')
    .option('--schema <file>', 'what the receiver accepts, as JSON or YAML')
    .addOption(modelOption())
    .addOption(pythonOption())
    .option('--handler <module:function>', "runs on the model's examples and their variants")
    .addOption(commandOption())
    .option('--skip <pointer>', 'a place whose variants are not run; repeatable', repeated)
    .option('--example <file>', 'a real message; repeatable (default: one is made)', repeated)
    .option('--keep <place>', 'this place of an example holds no credential; repeatable', repeated)
    .option('--rule <expression>', 'what the message must also meet, in CEL; repeatable', repeated)
    .option('--request-schema <file>', 'makes it a call: what the caller may send')
    .addOption(
      new Option('--request-pydantic <module:class>', 'the same, from a model').conflicts(
        'requestSchema',
      ),
    )
    .option('--request-example <file>', 'a real request; repeatable', repeated)
    .option(
      '--state <name>',
      'a provider state, as a name or {"name","params"}; repeatable',
      repeated,
    )
    .option(
      '--metadata <key=value>',
      'a value that travels beside the message; repeatable',
      repeated,
    )
    .addOption(
      new Option(
        '--drop <type>',
        'remove what this command wrote for a type instead; may be repeated and hold *',
      )
        .argParser(repeated)
        .conflicts(['type', 'schema', 'pydantic', 'state']),
    )
    .addOption(setting('--pacts <dir>', 'folder of pacts (default: pacts)'))
    .addOption(configOption());
  withReportOptions(command).action(runOf(() => import('./run.ts')));
}
