import type { Command } from 'commander';
import { withContractOptions, withReportOptions } from '../../options.ts';
import type { GenerateFlags } from './run.ts';

export function defineGenerate(program: Command): void {
  const generate = program.command('generate').description('derive views from the schemas');
  const view = (name: 'docs' | 'zod', description: string, folder: string): Command =>
    withContractOptions(generate.command(name))
      .description(description)
      .argument(
        '[schema-files...]',
        'schema files or folders, in place of pacts and published schemas',
      )
      .option('--out <dir>', 'where to write', folder)
      .option('--check', 'write nothing, and fail if a view is stale')
      .action(async (files: string[], flags: GenerateFlags) =>
        (await import('./run.ts')).run(name, files, flags),
      );
  withReportOptions(view('docs', 'write Markdown for each agent and contract', 'docs/contracts'));
  const zod = view('zod', 'write a package of Zod schemas, types and contracts', 'contracts');
  withReportOptions(zod.option('--name <name>', "the package's name", 'contracts'));
}
