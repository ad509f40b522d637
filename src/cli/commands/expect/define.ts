import type { Command } from 'commander';
import { configOption, repeated, runOf, setting, withReportOptions } from '../../options.ts';

export function defineExpect(program: Command): void {
  const command = program
    .command('expect')
    .description('add an expectation to a pact from JSON Schema, for a receiver in any language')
    .requiredOption('--receiver <name>', 'the agent that receives the message, or makes the call')
    .requiredOption('--sender <name>', 'the agent that sends the message, or answers the call')
    .requiredOption('--type <type>', 'the type of the message or call')
    .requiredOption('--schema <file>', 'what the receiver accepts, as JSON or YAML')
    .option('--example <file>', 'a real message; repeatable (default: one is made)', repeated)
    .option('--rule <expression>', 'what the message must also meet, in CEL; repeatable', repeated)
    .option('--request-schema <file>', 'makes it a call: what the caller may send')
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
    .addOption(setting('--pacts <dir>', 'folder of pacts (default: pacts)'))
    .addOption(configOption());
  withReportOptions(command).action(runOf(() => import('./run.ts')));
}
