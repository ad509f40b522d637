// A receiver's own validator and handler, in any language, as one long-lived process.
// It first prints the types that it takes, and then one verdict for each line that it is given.

import type { Writable } from 'node:stream';
import { describeEnd, type Exit, loadProgramStarter } from '../../support/child-process.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import { createLineReader } from '../../support/lines.ts';
import { onShutdown } from '../../support/on-shutdown.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

const PATIENCE_SECONDS = 60;
const MAX_LINE_BYTES = 2 ** 26;
/** How long it may take to tidy up once its input has ended. */
const GRACE_MS = 2000;

export type Verdict =
  | { outcome: 'accepted' }
  | { outcome: 'rejected'; errors?: unknown }
  | { outcome: 'failed'; error?: unknown };

const OUTCOMES: unknown[] = ['accepted', 'rejected', 'failed'];

export interface ReceiverProgram {
  /** Its first line. */
  greeting: { types: unknown[]; schemas?: unknown };
  /** One message at a time, in the order of the calls. */
  judge: (type: string, body: unknown) => Promise<Verdict>;
  close: () => Promise<void>;
}

export interface Launch {
  /** What errors call it. */
  name: string;
  command: string;
  /** Without them, the command is a line for the shell. */
  args?: string[];
}

type Line = Record<string, unknown>;

const describeExit = (exit: Exit): string =>
  describeEnd(exit) + (exit.stderr.trim() ? `:\n${exit.stderr.trim()}` : '.');

/** One run of the command, which has greeted. */
interface RunningProgram extends Omit<ReceiverProgram, 'judge'> {
  stdin: Writable;
  /** The next line that has `key`, or how the program ended. Other lines are its logs. */
  next: (key: string) => Promise<{ line?: Line; exit?: Exit }>;
  hasEnded: () => boolean;
}

async function launchProgram({ name, command, args }: Launch): Promise<RunningProgram> {
  const program = (await loadProgramStarter())(command, args, { shell: !args });
  const forgetShutdown = onShutdown(() => program.kill());
  let onLine: ((line: Line) => void) | undefined;
  function read(bytes: Buffer): void {
    const line = jsonOrText(String(bytes));
    if (isObject(line)) onLine?.(line);
  }
  program.stdout.on(
    'data',
    createLineReader(read, MAX_LINE_BYTES, () => program.kill()),
  );
  let onExit: ((exit: Promise<Exit>) => void) | undefined;
  let hasEnded = false;
  const ended = program.exited
    .catch(() => {})
    .then(() => {
      hasEnded = true;
      onExit?.(program.exited);
    });

  function next(key: string): ReturnType<RunningProgram['next']> {
    let timer: NodeJS.Timeout | undefined;
    return new Promise<{ line?: Line; exit?: Exit }>((resolve, reject) => {
      onLine = (line) => key in line && resolve({ line });
      onExit = (exited) => resolve(exited.then((exit) => ({ exit })));
      const late = `${name} printed no line of JSON with "${key}" within ${PATIENCE_SECONDS} seconds. Does it flush its output?`;
      timer = setTimeout(() => reject(new InputError(late)), PATIENCE_SECONDS * 1000);
    }).finally(() => clearTimeout(timer));
  }

  async function close(): Promise<void> {
    program.stdin.end();
    const timer = setTimeout(() => program.kill(), GRACE_MS);
    await ended;
    clearTimeout(timer);
    program.kill();
    forgetShutdown();
  }

  try {
    const { line, exit } = await next('types');
    if (exit?.status === 0) throw new InputError(`${name} ended before it printed {"types": […]}.`);
    if (exit) throw new InputError(`${name} ${describeExit(exit)}`);
    if (!Array.isArray(line?.types)) throw new InputError(`${name}: "types" must be a list.`);
    const greeting = line as ReceiverProgram['greeting'];
    return { greeting, stdin: program.stdin, next, close, hasEnded: () => hasEnded };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A program that dies on a message has failed on it, and is started again for the next. */
export async function startReceiverProgram(launch: Launch): Promise<ReceiverProgram> {
  let running = await launchProgram(launch);
  let queue: Promise<unknown> = Promise.resolve();

  async function ask(request: string): Promise<Verdict> {
    if (running.hasEnded()) {
      await running.close();
      running = await launchProgram(launch);
    }
    running.stdin.write(request);
    const { line, exit } = await running.next('outcome');
    if (exit) return { outcome: 'failed', error: `the command ${describeExit(exit)}` };
    if (OUTCOMES.includes(line?.outcome)) return line as Verdict;
    throw new InputError(`${launch.name}: "outcome" must be accepted, rejected or failed.`);
  }

  return {
    greeting: running.greeting,
    judge(type, body) {
      const request = `${stringifyAsRead({ type, body })}\n`;
      // After an error of the protocol, no later answer can be trusted to belong to its message.
      return (queue = queue.then(() => ask(request))) as Promise<Verdict>;
    },
    close: () => running.close(),
  };
}
