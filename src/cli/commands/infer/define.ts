import { type Command, Option } from 'commander';
import { withStreamSource } from '../../nats-options.ts';
import { configOption, jsonOption, runOf } from '../../options.ts';

export function defineInfer(program: Command): void {
  const command = program
    .command('infer')
    .description('infer a schema for each route from recorded traffic')
    .argument('[paths...]', 'JSON Lines files, plain or gzip; folders; - for standard input')
    .addOption(
      new Option('--format <format>', 'what to write')
        .choices(['json-schema', 'zod', 'pact'])
        .default('json-schema'),
    )
    .option('--out <dir>', 'write files there, in place of printing')
    .option('--force', 'replace files that are already there')
    .option('--open', 'allow fields that the traffic did not show (always so in a pact)')
    .option('--rules', 'also propose the rules and conversation rules that the traffic always met')
    .addOption(configOption())
    .addOption(jsonOption());
  withStreamSource(command).action(runOf(() => import('./run.ts')));
}
