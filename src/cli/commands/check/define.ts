import type { Command } from 'commander';
import { runOf, withReportOptions } from '../../options.ts';
import { modelOption, pythonOption } from '../../python-options.ts';

export function defineCheck(program: Command): void {
  const command = program
    .command('check')
    .description('check one message against a schema')
    .argument('<message-file>', 'JSON or YAML, or - for standard input')
    .option('--schema <file>', 'JSON Schema, as JSON or YAML')
    .option('--request <file>', 'the call that the message answers, for rules that read it')
    .addOption(modelOption())
    .addOption(pythonOption());
  withReportOptions(command).action(runOf(() => import('./run.ts')));
}
