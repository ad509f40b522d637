import type { Command } from 'commander';
import { jsonOption, repeated, runOf } from '../../options.ts';

export function defineInit(program: Command): void {
  program
    .command('init')
    .description('set up a project: configuration, a first contract test, a CI workflow')
    .argument('[dir]', "the project's folder", '.')
    .option(
      '--from <path>',
      'make schemas and tests from these traces or recordings; repeatable',
      repeated,
    )
    .option(
      '--agent <name>',
      'with --from, only for this agent, whose code is in the folder; repeatable',
      repeated,
    )
    .addOption(jsonOption())
    .action(runOf(() => import('./run.ts')));
}
