import { contract, createHarness } from '../dist/index.js';
import { median, printTable } from './measure.js';

const CALLS = 100_000;
const ROUNDS = 9;

const fields = (properties, required) => ({ type: 'object', properties, required });
const toolContract = (name) =>
  contract(name, {
    request: fields(
      { path: { type: 'string' }, head: { type: 'integer' }, dryRun: { type: 'boolean' } },
      ['path'],
    ),
    response: fields({ content: { type: 'string' } }, ['content']),
  });

const input = { path: '/work/notes.txt', head: 10 };
const run = ({ path }) => ({ content: path });
const steps = { normalise: (given) => given, authorise: () => true, run };

async function timeRound(call) {
  const started = performance.now();
  for (let i = 0; i < CALLS; i++) if (!(await call(i)).ok) throw new Error('A call was refused.');
  return ((performance.now() - started) * 1000) / CALLS;
}

async function measure(registered, called) {
  const contracts = Array.from({ length: registered }, (_, i) => toolContract(`tool_${i}`));
  const harness = createHarness('agent', { tools: contracts.map((tool) => ({ tool, ...steps })) });
  const bare = async ({ message, response }) => response.send(run(message.receive(input).value));
  const [validation, harnessed] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    validation.push(await timeRound((i) => bare(contracts[i % called])));
    harnessed.push(await timeRound((i) => harness.call(contracts[i % called].type, input)));
  }
  return {
    tools: registered,
    'tools called in turn': called,
    'validation and tool µs': median(validation),
    'through the harness µs': median(harnessed),
    'added µs': median(harnessed) - median(validation),
  };
}

printTable('The harness, on a small call', [
  await measure(1, 1),
  await measure(1000, 1),
  await measure(1000, 1000),
]);
