// Replay with three rules on each route and three conversation rules, beside readline with Ajv and
// checks by hand. REPLAY_MESSAGES sets the size (2,000,000). Each time is the better of two rounds.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { CLI, printTable, scratchFolder, timeNode } from './measure.js';
import { writeSupportDesk } from './replay/support-desk.js';

const MESSAGES = Number(process.env.REPLAY_MESSAGES ?? 2_000_000);
const cwd = scratchFolder();
writeSupportDesk(cwd, MESSAGES);

const CONTENDERS = {
  'readline, Ajv and checks by hand': [join(import.meta.dirname, 'replay/support-desk-peer.js')],
  'replay, one thread': [CLI, 'replay', 'traffic.jsonl', '--json', '--threads', '1'],
  replay: [CLI, 'replay', 'traffic.jsonl', '--json'],
};
const runRound = () =>
  Object.values(CONTENDERS).map((args) => timeNode(args, { cwd, statuses: [0, 1] }));
const rounds = [runRound(), runRound()];

const counts = rounds[0].map(({ stdout }) => JSON.parse(stdout));
for (const { messages, violations } of counts)
  assert.deepEqual({ messages, violations }, counts[0]);

const least = (at, key) => Math.min(...rounds.map((round) => round[at][key]));
printTable(
  `Rules and conversations in ${MESSAGES.toLocaleString('en')} messages`,
  Object.keys(CONTENDERS).map((name, at) => ({
    program: name,
    'CPU s': least(at, 'cpuMs') / 1000,
    'times by CPU': least(0, 'cpuMs') / least(at, 'cpuMs'),
    'times in wall time': least(0, 'wallMs') / least(at, 'wallMs'),
    'peak MiB': Math.max(...rounds.map((round) => round[at].peakMiB)),
  })),
);
