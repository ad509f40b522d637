import { type Command, Option } from 'commander';
import { ROLES } from '../../../checks/diff/types.ts';
import { runOf } from '../../options.ts';
import { withProofOptions } from '../prove/define.ts';

export function defineDiff(program: Command): void {
  const role = new Option(
    '--role <role>',
    'what the owner of a lone schema is (default: receiver)',
  );
  withProofOptions(program.command('diff').addOption(role.choices(ROLES)))
    .description('show what a change breaks, and which side to deploy first')
    .argument('<old>', 'a schema, a pact, an MCP tool list, or a folder of them')
    .argument('<new>', 'the same, after the change')
    .action(runOf(() => import('./run.ts')));
}
