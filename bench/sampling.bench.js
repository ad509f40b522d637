// Plays 100 commits of a five-agent fleet through verifySender and a broker, and counts model calls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { startBroker } from '../dist/broker.js';
import { contract } from '../dist/index.js';
import { receiver, verifySender } from '../dist/testing.js';
import { writeFiles } from './inputs.js';
import { printTable, scratchFolder } from './measure.js';

const AGENTS = ['triage', 'planner', 'billing', 'shipping', 'mailer'];
const COMMITS = 100;
const MAX_FAILURE_RATE = 0.01;
/** The fewest samples that, all passing, show that rate with 95% confidence. */
const FIXED_SAMPLES = Math.ceil(Math.log(0.05) / Math.log(1 - MAX_FAILURE_RATE));
/** Four commits a day, so that samples age several times. */
const COMMIT_MS = 6 * 3_600_000;

/** How often the scripted model fails with a prompt. */
const [GOOD, BAD, WORSE] = [0.001, 0.05, 0.2];
/** By commit: the agent whose prompt changes, and how. The commit after a bad prompt mends it. */
const PROMPT_CHANGES = new Map([
  [9, ['triage', GOOD]],
  [22, ['billing', BAD]],
  [23, ['billing', GOOD]],
  [41, ['mailer', GOOD]],
  [58, ['shipping', GOOD]],
  [71, ['planner', WORSE]],
  [72, ['planner', GOOD]],
  [88, ['triage', GOOD]],
]);
const changesReceiver = (commit) => commit % 10 === 5;

let seed = 20_270_102;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

const realNow = Date.now;
const RealDate = Date;
let elapsed = 0;
globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [Date.now()]));
  }
  static now = () => realNow() + elapsed;
};

const folder = scratchFolder();
const { url: baseUrl, close } = await startBroker({ port: 0, db: ':memory:' });
const receiverOf = (sender) => AGENTS[(AGENTS.indexOf(sender) + 1) % AGENTS.length];
const promptOf = (agent) => join(folder, agent, 'prompt.json');
const pactFiles = new Map();

function writePrompt(agent, commit, faultRate) {
  writeFiles(folder, { [`${agent}/prompt.json`]: { commit, faultRate } });
}

/** Each commit's limit differs, so that no two of these pacts accept the same. */
async function writePact(sender, commit) {
  const [name, pacts] = [receiverOf(sender), join(folder, sender, `pacts-${commit}`)];
  const Task = z.object({ id: z.string(), amount: z.number().max(1000 + commit) });
  const side = receiver(name, { pacts, autosave: false });
  await side.expects(contract(`${sender}.task`, Task), { from: sender, variants: false }, () => {});
  await side.save();
  pactFiles.set(sender, join(pacts, `${name}-${sender}.json`));
}

async function askBroker(path, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(
    baseUrl + path,
    body && { method: 'POST', headers, body: JSON.stringify(body) },
  );
  assert(response.ok, `${path}: ${response.status}`);
  return response.json();
}

function publishPact(sender, commit) {
  const [consumerName, content] = [
    receiverOf(sender),
    readFileSync(pactFiles.get(sender), 'base64'),
  ];
  const format = { specification: 'pact', contentType: 'application/json' };
  return askBroker('/contracts/publish', {
    pacticipantName: consumerName,
    pacticipantVersionNumber: `c${commit}`,
    branch: 'main',
    contracts: [{ consumerName, providerName: sender, content, ...format }],
  });
}

/** Whether the broker lets this commit's sender and its receiver run together. */
async function isDeployable(sender, commit) {
  const query = [sender, receiverOf(sender)].map(
    (name) => `q[][pacticipant]=${name}&q[][version]=c${commit}`,
  );
  return (await askBroker(`/matrix?${query.join('&')}`)).summary.deployable;
}

let calls = 0;
function verify(agent, commit) {
  const { faultRate } = JSON.parse(readFileSync(promptOf(agent), 'utf8'));
  function produce() {
    const amount = Math.ceil(random() * 1000);
    return { id: `t-${++calls}`, amount: random() < faultRate ? `${amount}` : amount };
  }
  return verifySender(agent, {
    schemas: join(folder, 'schemas'),
    broker: { baseUrl, version: `c${commit}`, branch: 'main', publish: true },
    sends: { [`${agent}.task`]: { produce, inputs: [promptOf(agent)], model: 'scripted-1' } },
    maxFailureRate: MAX_FAILURE_RATE,
  });
}

for (const agent of AGENTS) {
  writePrompt(agent, 0, GOOD);
  await writePact(agent, 0);
}
const DEPLOYABLE = { holds: true, broken: false, undecided: null };
const builds = [];
for (let commit = 1; commit <= COMMITS; commit++, elapsed += COMMIT_MS) {
  const [changed, faultRate] = PROMPT_CHANGES.get(commit) ?? [];
  if (changed) writePrompt(changed, commit, faultRate);
  if (changesReceiver(commit)) await writePact(AGENTS[((commit - 5) / 10) % 5], commit);
  for (const agent of AGENTS) await publishPact(agent, commit);
  for (const agent of AGENTS) {
    const { outcome } = await verify(agent, commit);
    assert.equal(await isDeployable(agent, commit), DEPLOYABLE[outcome], `${agent} c${commit}`);
    builds.push({ outcome, isBad: agent === changed && faultRate !== GOOD });
  }
}
await close();

const amountOf = (isBad, outcome) =>
  builds.filter((build) => build.isBad === isBad && build.outcome === outcome).length;
const fixed = builds.length * FIXED_SAMPLES;
printTable('Model calls for 100 commits of five agents, at 1% and 95%', [
  {
    'Fixed sampling': fixed,
    'agent-pact': calls,
    Ratio: fixed / calls,
    'Bad prompts caught, of 2': amountOf(true, 'broken'),
    'Good builds passed': amountOf(false, 'holds'),
    'Good builds broken': amountOf(false, 'broken'),
    'Good builds undecided': amountOf(false, 'undecided'),
  },
]);
assert(calls <= fixed / 10, 'It took more than a tenth of the calls.');
assert.equal(amountOf(true, 'broken'), 2, 'A bad prompt was not caught.');
