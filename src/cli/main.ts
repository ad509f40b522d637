import { CommanderError } from 'commander';
import { InputError, messageOf } from '../support/input-error.ts';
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

export async function main(): Promise<void> {
  // A reader that stops early, such as `head`, is no failure of the check.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && stream === process.stdout) report(error);
    });
  }
  await createProgram(process.argv[2]).parseAsync().catch(report);
}
