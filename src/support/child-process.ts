import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { fileError } from './files/read-document.ts';

const IS_WINDOWS = process.platform === 'win32';
const KEPT_ERROR_CHARACTERS = 4000;
/** How long output may still arrive once a program has exited, as it does through `tee`. */
const LAST_OUTPUT_MS = 250;

export interface Exit {
  /** Null when a signal ended it. */
  status: number | null;
  signal: NodeJS.Signals | null;
  /** The end of what it wrote to standard error. */
  stderr: string;
}

export interface Program {
  stdin: Writable;
  /** Ends when the program does, even if a process that it started holds the stream open. */
  stdout: Readable;
  /** Rejects, with an InputError, only when it could not be started. */
  exited: Promise<Exit>;
  /** Signals it, and whatever it started. Windows has no signals, and ends them all. */
  kill: (signal?: NodeJS.Signals) => void;
  /** Whether anything is left to kill. */
  isRunning: () => boolean;
}

interface ProgramOptions {
  cwd?: string | undefined;
  /** The command is a line for the shell. */
  shell?: boolean;
  /**
   * It takes this process's place: it writes to the same standard error, and stays in the same
   * process group, which is then not ours to signal.
   */
  standsIn?: boolean;
}

type StartProgram = (command: string, args?: string[], options?: ProgramOptions) => Program;

function signalIfAlive(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

/** The cut may have parted a secret from its label, so the rest of that line or word goes too. */
const withoutCutStart = (text: string): string =>
  text.replace(/^(?:.{0,400}\r?\n(?=\s*\S)|\S{0,400})/, '');

/** Waits for the program and its output, but not for processes that it has left behind. */
async function exitOf(child: ChildProcess, output: PassThrough): Promise<Exit> {
  const stdout = child.stdout as Readable;
  let stderr = '';
  let isCut = false;
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    isCut ||= stderr.length + text.length > KEPT_ERROR_CHARACTERS;
    stderr = (stderr + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  stdout.pipe(output, { end: false });
  // When the reader goes away, the program learns of it as it writes.
  output.on('close', () => output.readableEnded || stdout.destroy());
  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    const [status, signal] = (await once(child, 'exit')) as [Exit['status'], Exit['signal']];
    // The rest is taken at once, or a slow reader would lose it when the time is up.
    const take = (chunk: Buffer): unknown => output.write(chunk);
    stdout.unpipe(output).on('data', take).resume();
    let timer: NodeJS.Timeout | undefined;
    const timeIsUp = new Promise((resolve) => {
      // After a busy spell timers run first, so the streams get one more turn.
      timer = setTimeout(() => setImmediate(resolve), LAST_OUTPUT_MS);
    });
    await Promise.race([closed, timeIsUp]);
    clearTimeout(timer);
    stdout.off('data', take);
    return { status, signal, stderr: isCut ? withoutCutStart(stderr) : stderr };
  } finally {
    output.end();
  }
}

/** Gives the function that starts users' programs. It finds a `.cmd`, such as npx, on Windows. */
export async function loadProgramStarter(): Promise<StartProgram> {
  const { default: spawn } = await import('cross-spawn');
  return (command, args = [], { shell = false, standsIn = false, cwd } = {}) => {
    const hasGroup = !IS_WINDOWS && !standsIn;
    const child = spawn(command, args, {
      shell,
      cwd,
      detached: hasGroup,
      stdio: ['pipe', 'pipe', standsIn ? 'inherit' : 'pipe'],
    });
    const { pid } = child;
    // A program need not read its input.
    child.stdin?.on('error', () => {});
    const stdout = new PassThrough();
    const exited = exitOf(child, stdout).catch((error: unknown) => {
      throw fileError(command, error);
    });

    const hasExited = (): boolean => (child.exitCode ?? child.signalCode) !== null;
    const isRunning = (): boolean =>
      pid !== undefined && (hasGroup ? signalIfAlive(-pid, 0) : !hasExited());
    function kill(signal: NodeJS.Signals = 'SIGKILL'): void {
      if (pid !== undefined && isRunning()) {
        if (IS_WINDOWS) spawn.sync('taskkill', ['/pid', `${pid}`, '/t', '/f']);
        else signalIfAlive(hasGroup ? -pid : pid, signal);
      }
      // A process that has escaped must not keep this one alive through a stream.
      if (signal === 'SIGKILL') for (const stream of child.stdio) stream?.destroy();
    }
    return { stdin: child.stdin as Writable, stdout, exited, kill, isRunning };
  };
}

/** Reads on from the program's name. */
export const describeEnd = ({ status, signal }: Exit): string =>
  signal ? `was ended by ${signal}` : `exited with status ${status}`;
