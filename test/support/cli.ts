import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const ROOT = join(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli.cjs');

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
}

function parsed(output: string) {
  try {
    return JSON.parse(output);
  } catch {
    return undefined;
  }
}

/** Runs a program to its end. `json` is its standard output, if that is one JSON document. */
export async function run(program: string, args: string[], { cwd, env, input }: RunOptions = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: status as number | null, stdout, stderr, json: parsed(stdout) };
}

/** Runs the built `agent-pact` command. */
export const agentPact = (args: string[], options?: RunOptions) =>
  run(process.execPath, [CLI, ...args], options);
