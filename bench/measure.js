import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/cli.cjs');
export const SHARED = join(ROOT, '../shared');
export const NO_TRACKING = { PACT_DO_NOT_TRACK: 'true', SCARF_ANALYTICS: 'false' };
/** Node's arguments that make a process report what it used. */
export const REPORTING = ['--require', join(import.meta.dirname, 'report-usage.cjs')];

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A folder that is removed when the benchmark ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'agent-pact-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs Node once, and gives the whole process's wall and CPU time and its peak memory. */
export function timeNode(args, { statuses = [0], env, ...options } = {}) {
  const started = performance.now();
  const { status, output } = spawnSync(process.execPath, [...REPORTING, ...args], {
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: { ...process.env, ...NO_TRACKING, ...env },
    ...options,
  });
  const wallMs = performance.now() - started;
  const [, stdout, stderr, usage] = output;
  if (!statuses.includes(status)) {
    throw new Error(`${args.join(' ')} exited with ${status}\n${stdout.slice(-2000)}${stderr}`);
  }
  return { wallMs, stdout, ...JSON.parse(usage) };
}

/** Median microseconds a call for each contender. They take turns, so that noise hits all alike. */
export function timeCalls(contenders, { calls = 100_000, rounds = 9 } = {}) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, call] of Object.entries(contenders)) {
      const started = performance.now();
      for (let i = 0; i < calls; i++) call(i);
      times[name].push(((performance.now() - started) * 1000) / calls);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

/** Prints rows, which are objects with the same keys, as a Markdown table. */
export function printTable(title, rows) {
  const cell = (value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value);
  const line = (cells) => `| ${cells.map(cell).join(' | ')} |`;
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => '---'), ...rows.map(Object.values)].map(line);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}
