import type { Command } from 'commander';
import { withReportOptions } from '../../options.ts';
import type { CheckFlags } from './run.ts';

export function defineCheck(program: Command): void {
  const command = program
    .command('check')
    .description('check one message against a schema')
    .argument('<message-file>', 'JSON or YAML, or - for standard input')
    .requiredOption('--schema <file>', 'JSON Schema, as JSON or YAML');
  withReportOptions(command).action(async (file: string, flags: CheckFlags) =>
    (await import('./run.ts')).run(file, flags),
  );
}
