// Whole processes, side by side. REPLAY_MB sets the size of each recording (400), and REPLAY_ONLY
// picks workloads, such as small,40-routes. Where a fleet has both, replay checks the receiver's and
// the sender's schema and explains each violation; the peers only count against the receiver's.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, median, printTable, scratchFolder, timeNode } from './measure.js';
import { WORKLOADS, writeWorkload } from './replay/workloads.js';

const MEGABYTES = Number(process.env.REPLAY_MB ?? 400);
const names = process.env.REPLAY_ONLY?.split(',') ?? Object.keys(WORKLOADS);
const ROUNDS = 3;
const PEER = join(import.meta.dirname, 'replay/peer.js');
const scratch = scratchFolder();

function timeReplay(cwd, ...options) {
  const args = [CLI, 'replay', 'traffic.jsonl', '--json', ...options];
  const runs = Array.from({ length: ROUNDS }, () => timeNode(args, { cwd, statuses: [1] }));
  const middle = (key) => median(runs.map((run) => run[key]));
  const peakMiB = Math.max(...runs.map((run) => run.peakMiB));
  return { cpuMs: middle('cpuMs'), wallMs: middle('wallMs'), peakMiB, stdout: runs[0].stdout };
}

const rows = names.map((name) => {
  const cwd = join(scratch, name);
  const routes = writeWorkload(name, cwd, MEGABYTES);
  const [single, all] = [timeReplay(cwd, '--threads', '1'), timeReplay(cwd)];
  if (single.stdout !== all.stdout) throw new Error(`${name}: the report depends on the threads`);
  const { messages, violations } = JSON.parse(all.stdout);

  const peers = ['zod', 'ajv', 'ata', ...(routes === 1 ? ['ata-text'] : [])].map((peer) => {
    const run = timeNode([PEER, peer, 'traffic.jsonl', 'by-type.json'], { cwd });
    const counted = JSON.parse(run.stdout);
    if (peer === 'ajv' && (counted.messages !== messages || counted.violations !== violations)) {
      throw new Error(`${name}: Ajv counts ${run.stdout}, replay ${violations} in ${messages}`);
    }
    return { peer, ...run };
  });
  rmSync(cwd, { recursive: true });

  const least = (key) => Math.min(...peers.map((run) => run[key]));
  return {
    workload: name,
    'fastest peer': peers.find(({ cpuMs }) => cpuMs === least('cpuMs')).peer,
    'its MB per CPU s': (MEGABYTES * 1000) / least('cpuMs'),
    'replay, one thread': (MEGABYTES * 1000) / single.cpuMs,
    'times per core': least('cpuMs') / single.cpuMs,
    'times by CPU, default threads': least('cpuMs') / all.cpuMs,
    'times in wall time': least('wallMs') / all.wallMs,
    'peak MiB': all.peakMiB,
  };
});

printTable(`Replay of ${MEGABYTES} MB`, rows);
