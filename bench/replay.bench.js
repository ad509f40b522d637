// Whole processes, side by side. REPLAY_MB sets the size of each recording (400), and REPLAY_ONLY
// picks workloads, such as small,40-routes. Where a fleet has both, replay checks the receiver's and
// the sender's schema and explains each violation; the peers only count against the receiver's.
//
// Making traffic takes longer than checking it, so a recording is one sample ten times over. All
// peers run on the sample, and the two that promise most on the recording. Each time is the better
// of two rounds, in which replay and the peer take turns.
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, printTable, scratchFolder, timeNode } from './measure.js';
import { WORKLOADS, writeWorkload } from './replay/workloads.js';

const MEGABYTES = Number(process.env.REPLAY_MB ?? 400);
const COPIES = 10;
const names = process.env.REPLAY_ONLY?.split(',') ?? Object.keys(WORKLOADS);
const PEER = join(import.meta.dirname, 'replay/peer.js');
const scratch = scratchFolder();

const least = (runs, key) => Math.min(...runs.map((run) => run[key]));

function timeReplay(cwd, ...options) {
  return timeNode([CLI, 'replay', 'recording.jsonl', '--json', ...options], { cwd, statuses: [1] });
}

function timePeer(cwd, peer, file) {
  const run = timeNode([PEER, peer, file, 'by-type.json'], { cwd });
  return { peer, ...run, ...JSON.parse(run.stdout) };
}

function measure(name) {
  const cwd = join(scratch, name);
  const routes = writeWorkload(name, cwd, MEGABYTES / COPIES);
  const sample = readFileSync(join(cwd, 'traffic.jsonl'));
  for (let copy = 0; copy < COPIES; copy++) appendFileSync(join(cwd, 'recording.jsonl'), sample);
  const kilobytes = statSync(join(cwd, 'recording.jsonl')).size / 1000;

  const expectedMs = ({ cpuMs, startMs }) => startMs + COPIES * (cpuMs - startMs);
  const trials = ['zod', 'ajv', 'ata', ...(routes === 1 ? ['ata-text'] : [])]
    .map((peer) => timePeer(cwd, peer, 'traffic.jsonl'))
    .toSorted((a, b) => expectedMs(a) - expectedMs(b));

  const [single, all, peers] = [[], [], []];
  const runRound = (contenders) => {
    single.push(timeReplay(cwd, '--threads', '1'));
    all.push(timeReplay(cwd));
    peers.push(...contenders.map(({ peer }) => timePeer(cwd, peer, 'recording.jsonl')));
    peers.sort((a, b) => a.cpuMs - b.cpuMs);
  };
  runRound(trials.slice(0, 2));
  runRound(peers.slice(0, 1));
  rmSync(cwd, { recursive: true });

  if (single[0].stdout !== all[0].stdout)
    throw new Error(`${name}: the report depends on the threads`);
  const { messages, violations } = JSON.parse(all[0].stdout);
  const ajv = trials.find(({ peer }) => peer === 'ajv');
  if (COPIES * ajv.messages !== messages || COPIES * ajv.violations !== violations) {
    throw new Error(
      `${name}: Ajv counts ${COPIES} times ${ajv.stdout}, replay ${violations} in ${messages}`,
    );
  }
  return {
    workload: name,
    'fastest peer': peers[0].peer,
    'its MB per CPU s': kilobytes / least(peers, 'cpuMs'),
    'replay, one thread': kilobytes / least(single, 'cpuMs'),
    'times per core': least(peers, 'cpuMs') / least(single, 'cpuMs'),
    'times by CPU, default threads': least(peers, 'cpuMs') / least(all, 'cpuMs'),
    'times in wall time': least(peers, 'wallMs') / least(all, 'wallMs'),
    'peak MiB': Math.max(...all.map(({ peakMiB }) => peakMiB)),
  };
}

printTable(`Replay of ${MEGABYTES} MB`, names.map(measure));
