// What recording a message costs the agent's thread, beside logging it with pino.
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

/** Microseconds a message on this thread: in the calls, and in the callbacks that follow them. */
async function timeRound(messages, { record, flush }) {
  const before = performance.eventLoopUtilization();
  for (const message of messages) record(message);
  await flush();
  return (performance.eventLoopUtilization(before).active * 1000) / messages.length;
}

function pinoWith(options) {
  const destination = pino.destination({ dest: join(folder, 'pino.log'), ...options });
  const logger = pino({ base: null }, destination);
  return {
    record: (message) => logger.info(message),
    flush: () => new Promise((resolve) => destination.flush(resolve)),
  };
}

// Loop utilisation is only measured once the event loop runs.
await new Promise((resolve) => setTimeout(resolve));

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
  const [ours, plain, buffered] = Object.values(times).map(median);
  rows.push({
    messages: credential ? `${size}, each with a credential` : size,
    'recorder, µs': ours,
    'pino, µs': plain,
    'share of pino': ours / plain,
    'buffered pino, µs': buffered,
    'share of buffered pino': ours / buffered,
  });
}
printTable('Recording a message, with default redaction (pino redacts nothing)', rows);
