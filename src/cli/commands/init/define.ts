import type { Command } from 'commander';
import type { JsonFlag } from '../../output.ts';
import { jsonOption } from '../../options.ts';

export function defineInit(program: Command): void {
  program
    .command('init')
    .description('set up a project: configuration, a first contract test, a CI workflow')
    .argument('[dir]', "the project's folder", '.')
    .addOption(jsonOption())
    .action(async (folder: string, flags: JsonFlag) =>
      (await import('./run.ts')).run(folder, flags),
    );
}
