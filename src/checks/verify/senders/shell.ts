import type { Readable, Writable } from 'node:stream';
import { describeEnd, loadProgramStarter, type Program } from '../../../support/child-process.ts';
import { InputError } from '../../../support/input-error.ts';
import { onShutdown } from '../../../support/on-shutdown.ts';
import { shareableText } from '../../../traffic/masking/shareable.ts';
import { Outage, OUTAGE_EXIT_STATUS } from './outage.ts';
import { SenderFault } from './sender.ts';

/** What a POSIX shell exits with when it cannot run, or cannot find, a program. */
const NOT_STARTED = new Set([126, 127]);

interface CommandRun {
  stdin: Writable;
  stdout: Readable;
  /** Resolves when it has exited with 0. Otherwise rejects, with the end of its standard error. */
  ended: Promise<void>;
  /** Ends it, and whatever it started. */
  stop: () => void;
}

interface Shell {
  run: () => CommandRun;
  /** Ends the runs, and what they have left behind, such as a server that they share. */
  close: () => void;
}

const quoted = (stderr: string): string => stderr.trim() && `: ${shareableText(stderr.trim())}`;

/** Runs a user's command line, any number of times. No run outlives this process. */
export async function openShell(command: string, cwd?: string): Promise<Shell> {
  const start = await loadProgramStarter();
  const programs = new Set<Program>();
  let isInterrupted = false;
  let forgetShutdown: (() => void) | undefined;

  function stopAll(): void {
    for (const program of programs) program.kill();
    programs.clear();
  }

  /** A process may outlive a signal. The runs that it ended then say nothing of the sender. */
  function refuseIfInterrupted(): void {
    if (isInterrupted) throw new InputError(`"${command}" was interrupted by a signal.`);
  }

  function run(): CommandRun {
    refuseIfInterrupted();
    forgetShutdown ??= onShutdown(() => {
      isInterrupted = true;
      stopAll();
    });
    const program = start(command, [], { shell: true, cwd });
    programs.add(program);
    const ended = program.exited.then((exit) => {
      if (!program.isRunning()) {
        program.kill();
        programs.delete(program);
      }
      if (exit.status === 0) return;
      refuseIfInterrupted();
      const ending = `the command ${describeEnd(exit)}${quoted(exit.stderr) || '.'}`;
      if (exit.status === OUTAGE_EXIT_STATUS) throw new Outage(ending);
      if (!NOT_STARTED.has(exit.status ?? 0)) throw new SenderFault(ending);
      throw new InputError(`cannot run "${command}"${quoted(exit.stderr)}`);
    });
    return { stdin: program.stdin, stdout: program.stdout, ended, stop: () => program.kill() };
  }

  return {
    run,
    close() {
      stopAll();
      forgetShutdown?.();
      forgetShutdown = undefined;
    },
  };
}
