import type { Command } from 'commander';
import { repeated, runOf, withReportOptions } from '../../options.ts';

export function defineLint(program: Command): void {
  const command = program
    .command('lint')
    .description('check schemas for mistakes, and against the rules of a model vendor')
    .argument(
      '<file...>',
      'JSON Schemas or tool lists as JSON or YAML, or folders of *.schema.* files',
    )
    .option('--profile <name>', 'openai, anthropic, gemini or flat (may be repeated)', repeated)
    .option('--skip <rule>', 'leave out a rule (may be repeated)', repeated)
    .option('--deny-warnings', 'fail on warnings too');
  withReportOptions(command).action(runOf(() => import('./run.ts')));
}
