import type { Command } from 'commander';
import { positiveInteger, runOf, setting, withReportOptions } from '../../options.ts';
import { pythonOption } from '../../python-options.ts';

/** The options of every command that runs proofs on files. */
export function withProofOptions(command: Command): Command {
  command
    .option('--declared-only', 'assume that no field is sent which the schema does not declare')
    .addOption(
      setting('--max-steps <n>', 'work after which a proof is undecided', positiveInteger),
    );
  return withReportOptions(command);
}

export function defineProve(program: Command): void {
  withProofOptions(program.command('prove'))
    .description(
      "prove that a receiver accepts all that a sender's schema allows, or show a message that breaks",
    )
    .argument(
      '<sender>',
      'JSON Schema of what is sent, as JSON or YAML, or a Pydantic MODULE:CLASS',
    )
    .argument('<receiver>', 'the same, of what is accepted')
    .addOption(pythonOption())
    .option('--exhaustive', 'list every code and place that a waiver would have to name')
    .action(runOf(() => import('./run.ts')));
}
