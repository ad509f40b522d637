import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { agentPact, CLI } from './cli.ts';
import { folderWith } from './folder.ts';

export const recordingFiles = (dir: string) =>
  (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.endsWith('.jsonl'))
    .toSorted()
    .map((name) => join(dir, name));

/** The messages of all recordings in a folder, parsed. */
export const recorded = (dir: string) =>
  recordingFiles(dir)
    .flatMap((file) => readFileSync(file, 'utf8').split('\n').filter(Boolean))
    .map((line) => JSON.parse(line))
    .filter(({ gap }) => !gap);

/** Each line as `[from, to, type, body]`. */
export const recordedRoutes = (dir: string) =>
  recorded(dir).map(({ from, to, type, body }) => [from, to, type, body]);

export const eventually = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 50_000, interval: 10 });

/** Starts a program that runs until it is stopped, or until the test ends. */
export function startProgram(program: string, args: string[], cwd?: string, env = process.env) {
  const child = spawn(program, args, { cwd, env });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const ended = once(child, 'close').then(([status, signal]) => ({ ...output, status, signal }));
  function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    return ended;
  }
  onTestFinished(() => stop('SIGKILL').then(() => {}));
  /** Waits for text on either stream, and gives the pattern's group. */
  const says = (pattern: RegExp) =>
    eventually(() => {
      const match = pattern.exec(output.stdout + output.stderr);
      if (!match) throw new Error(`No ${pattern} in: ${output.stdout}${output.stderr}`);
      return match[1] ?? match[0];
    });
  return { child, output, ended, stop, says };
}

export const startAgentPact = (args: string[], cwd?: string) =>
  startProgram(process.execPath, [CLI, ...args], cwd);

/** An HTTP server that lasts for one test. */
export async function serve(listener?: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Runs `record http` in a folder with these files. */
export async function startProxy(target: string, flags: string[] = [], files = {}) {
  const cwd = folderWith(files);
  const proxy = startAgentPact(['record', 'http', '--target', target, ...flags], cwd);
  const url = await proxy.says(/listening on (\S+)\n/);
  return { ...proxy, url, cwd, dir: join(cwd, 'traffic') };
}

/** Replays `traffic` in a folder, and gives the counts and each group as `type path code`. */
export async function replayed(cwd: string) {
  const { json, status } = await agentPact(['replay', 'traffic', '--json'], { cwd });
  const groups = json.groups.map((group) => `${group.type} ${group.path} ${group.code}`);
  return { status, messages: json.messages, unmatched: json.unmatched, groups };
}

/** The published schemas of `billing`, which serves the call `quote`. */
export const QUOTE_SCHEMAS = {
  'schemas/billing/accepts/quote.schema.json': {
    type: 'object',
    properties: { sku: { type: 'string' }, dryRun: { type: 'boolean' } },
    required: ['sku'],
  },
  'schemas/billing/sends/quote.result.schema.json': {
    type: 'object',
    properties: { price: { type: 'number' } },
    required: ['price'],
  },
};
