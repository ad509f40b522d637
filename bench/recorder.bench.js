// What recording a message costs its caller and the whole process, beside logging it with pino.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { createRecorder } from '../dist/index.js';
import { median, printTable, scratchFolder, SHARED } from './measure.js';

const ROUNDS = 15;
const folder = scratchFolder();

function messagesOf(size) {
  const maker = join(SHARED, 'tools/make-traffic.mjs');
  execFileSync(process.execPath, [maker, size, '--mb', '3', '--out', folder]);
  const lines = readFileSync(join(folder, `${size}.jsonl`), 'utf8').trim();
  return lines.split('\n').map((line) => {
    const { from, to, type, body } = JSON.parse(line);
    return { from, to, type, body };
  });
}

/** Microseconds of CPU a message, on all threads: during the calls, and until all is written. */
async function timeRound(messages, { record, flush }) {
  const before = process.cpuUsage();
  const spent = () => {
    const { user, system } = process.cpuUsage(before);
    return (user + system) / messages.length;
  };
  for (const message of messages) record(message);
  const caller = spent();
  await flush();
  return { caller, total: spent() };
}

function pinoWith(options) {
  const destination = pino.destination({ dest: join(folder, 'pino.log'), ...options });
  const logger = pino({ base: null }, destination);
  return {
    record: (message) => logger.info(message),
    flush: () => new Promise((resolve) => destination.flush(resolve)),
  };
}

const rows = [];
const WORKLOADS = [
  { size: 'small' },
  { size: 'medium' },
  { size: 'large' },
  { size: 'medium', credential: { apiKey: 'not-a-real-key' } },
];
for (const { size, credential } of WORKLOADS) {
  const messages = messagesOf(size);
  for (const { body } of messages) Object.assign(body, credential);
  const recorder = createRecorder({ dir: join(folder, size) });
  const contenders = {
    ours: recorder,
    pino: pinoWith({ sync: true }),
    buffered: pinoWith({ sync: false, minLength: 4096 }),
  };
  const times = { ours: [], pino: [], buffered: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const name in contenders) times[name].push(await timeRound(messages, contenders[name]));
  }
  await recorder.close();
  if (recorder.stats().written !== ROUNDS * messages.length) throw new Error('Messages were lost.');
  const [caller, total] = ['caller', 'total'].map((cost) => {
    const [ours, ...others] = Object.values(times).map((all) =>
      median(all.map((one) => one[cost])),
    );
    return { ours, pino: Math.min(...others) };
  });
  rows.push({
    messages: credential ? `${size}, each with a credential` : size,
    'record(), µs': caller.ours,
    'pino, µs': caller.pino,
    'share of pino': caller.ours / caller.pino,
    'total CPU, µs': total.ours,
    "pino's total CPU, µs": total.pino,
  });
}
printTable('Recording a message, with default masking (pino masks nothing)', rows);
