// Times one case of `scale/` at one size, in a process of its own, and writes the figures on descriptor 3.
//
// A file in `scale/` exports a list of cases:
//   name     what is timed; a command starts with "agent-pact "
//   covers   the commands ("agent-pact check") and exports ("prove") that it stands for; default: [name]
//   size     the small input, as a number of `unit`
//   calls    for a job of microseconds: how often to repeat it. The time is then for one warm call
//   prepare  (size, folder) => job. It is not timed, and may start servers
// A job is a function, or a command: { args, status = 0, env, input, drive(child), check(stdout) }.
// A command runs in `folder`; `drive` talks to one that keeps running, and ends it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { CLI, REPORTING, scratchFolder } from './measure.js';

async function timeCommand({ args, status = 0, env, input, drive, check }, cwd) {
  const started = performance.now();
  const child = spawn(process.execPath, [...REPORTING, CLI, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  let stdout = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  const [stderr, usage, [exit]] = await Promise.all([
    text(child.stderr),
    text(child.stdio[3]),
    once(child, 'close'),
    drive ? drive(child) : child.stdin.end(input),
  ]);
  const wallMs = performance.now() - started;
  assert.equal(
    exit,
    status,
    `${args.join(' ')} exited with ${exit}\n${stdout.slice(-2000)}${stderr}`,
  );
  await check?.(stdout);
  return { wallMs, ...JSON.parse(usage) };
}

async function timeFunction(job, calls) {
  async function repeat() {
    for (let call = 0; call < calls; call++) {
      const result = job(call);
      if (result instanceof Promise) await result;
    }
  }
  if (calls > 1) await repeat();
  const [started, before] = [performance.now(), process.cpuUsage()];
  await repeat();
  const { user, system } = process.cpuUsage(before);
  return {
    wallMs: (performance.now() - started) / calls,
    cpuMs: (user + system) / 1000 / calls,
    peakMiB: process.resourceUsage().maxRSS / 1024,
  };
}

const [file, index, factor] = process.argv.slice(2);
const { size, calls = 1, prepare } = (await import(file)).default[index];
const folder = scratchFolder();
const job = await prepare(size * factor, folder);
const figures = await (typeof job === 'function'
  ? timeFunction(job, calls)
  : timeCommand(job, folder));
writeSync(3, JSON.stringify(figures));
// Servers that `prepare` started would keep the process alive.
process.exit(0);
