import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { InputError } from '../../finding/input-error.ts';
import { SenderFault } from './sender.ts';

const KEPT_ERROR_CHARACTERS = 4000;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';
/** What a POSIX shell exits with when it cannot run, or cannot find, a program. */
const NOT_STARTED = new Set([126, 127]);

interface Shell {
  child: ChildProcessWithoutNullStreams;
  /** Resolves when it has exited with 0. Otherwise rejects, with the end of its standard error. */
  ended: Promise<void>;
  /** Ends it, and whatever it started. */
  stop: () => void;
}

const running = new Set<() => void>();
const stopAll = (): void => running.forEach((stop) => stop());

/** Runs a user's command line. */
export function startShell(command: string): Shell {
  const child = spawn(command, { shell: true, detached: HAS_PROCESS_GROUPS });
  // A command need not read its input.
  child.stdin.on('error', () => {});
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS);
  });

  function stop(): void {
    if (!running.has(stop) || child.pid === undefined) return;
    try {
      process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // It has already gone.
    }
    for (const stream of child.stdio) stream?.destroy();
  }
  if (running.size === 0) process.on('exit', stopAll);
  running.add(stop);

  const ended = new Promise<void>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => {
      running.delete(stop);
      if (running.size === 0) process.off('exit', stopAll);
      if (status === 0) return resolve();
      const said = errors.trim() && `: ${errors.trim()}`;
      if (NOT_STARTED.has(status ?? 0)) reject(new InputError(`cannot run "${command}"${said}`));
      const end = signal ? `was ended by ${signal}` : `exited with status ${status}`;
      reject(new SenderFault(`the command ${end}${said || '.'}`));
    });
  });
  return { child, ended, stop };
}
