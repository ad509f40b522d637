// Our commands beside the stock ones, whole process, against one broker of ours.
// It needs the stock commands: npm ci --prefix test/peers --ignore-scripts
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CLI, median, printTable, ROOT, scratchFolder, timeNode } from './measure.js';

const ROUNDS = 7;
const cwd = scratchFolder();
const stock = (language) =>
  join(ROOT, `test/peers/node_modules/pact-cli-${language}/bin/pact-broker.js`);
const PROGRAMS = {
  'agent-pact': CLI,
  'Rust, through npm': stock('rust'),
  'Ruby, through npm': stock('ruby'),
  'Node, one bare request': join(cwd, 'request.cjs'),
};

writeFileSync(
  join(cwd, 'request.cjs'),
  "require('node:http').get(process.env.PACT_BROKER_BASE_URL, (reply) => reply.resume());",
);
const pact = {
  consumer: { name: 'billing' },
  provider: { name: 'shop' },
  messages: [{ description: 'bill', contents: { amount: 5 }, metadata: {} }],
  metadata: { pactSpecification: { version: '3.0.0' } },
};
writeFileSync(join(cwd, 'pact.json'), JSON.stringify(pact));

const broker = spawn(process.execPath, [CLI, 'broker', '--port', '0'], { cwd });
process.on('exit', () => broker.kill());
const { value: announcement } = await createInterface(broker.stdout)[Symbol.asyncIterator]().next();
const env = { PACT_BROKER_BASE_URL: announcement.replace(/.* on /, '') };
const time = (program, line) => timeNode([program, ...line.split(' ')], { cwd, env }).wallMs;

time(CLI, 'create-environment --name prod');
const rows = [
  'publish pact.json --consumer-app-version 1 --branch main',
  'can-i-deploy --pacticipant billing --version 1 --to-environment prod --ignore shop',
  'record-deployment --pacticipant billing --version 1 --environment prod',
].map((line) => {
  const rounds = Array.from({ length: ROUNDS }, () =>
    Object.values(PROGRAMS).map((program) => time(program, line)),
  );
  const medians = Object.keys(PROGRAMS).map((name, index) => [
    name,
    median(rounds.map((round) => round[index])),
  ]);
  return { command: line.split(' ')[0], ...Object.fromEntries(medians) };
});
printTable('Broker commands, median wall ms', rows);
broker.kill();
