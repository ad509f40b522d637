import { type Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../support/input-error.ts';
import type { ReportFlags } from './options.ts';
import { giveUp, note } from './output.ts';
import { createProgram } from './program.ts';
import { printableLines } from '../support/text.ts';

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already printed the help, the version or the mistake.
    if (error.exitCode !== 0) giveUp(error.message.replace(/^error: /, ''));
    return;
  }
  if (error instanceof InputError) {
    note(`error: ${printableLines(error.message)}`);
  } else {
    console.error(error);
  }
  giveUp(messageOf(error));
}

/** A report that an earlier run left must not stand for one that could not run. */
async function reportNoResult(command: Command | undefined, error: unknown): Promise<void> {
  if (!command?.options.some(({ long }) => long === '--junit')) return;
  const { writeReports } = await import('./reports/finish-check.ts');
  const flags = command.opts<ReportFlags & { output?: string }>();
  flags.json ||= flags.output === 'json';
  // Commander repeats what was typed, which may be a secret, and reports are passed around.
  const cause =
    error instanceof CommanderError ? 'an option is wrong or missing.' : messageOf(error);
  const summary = `It could not run: ${cause.replaceAll('\n', ' ')}`;
  writeReports(flags, { title: command.name(), outcome: 'undecided', summary, results: [] });
}

export async function main(): Promise<void> {
  // A reader that stops early, such as `head`, is no failure of the check.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && stream === process.stdout) report(error);
    });
  }
  const program = createProgram(process.argv[2]);
  await program.parseAsync().catch(async (error: unknown) => {
    report(error);
    const named = (parent: Command | undefined, at: number): Command | undefined =>
      parent?.commands.find((each) => each.name() === process.argv[at]);
    const command = named(named(program, 2), 3) ?? named(program, 2);
    if (process.exitCode) await reportNoResult(command, error).catch(report);
  });
}
