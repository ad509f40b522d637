import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from '../../src/checks/replay/replay.ts';
import { sum } from '../../src/support/lists.ts';
import { createNatsRecorder } from '../../src/traffic/nats/nats-recorder.ts';
import { commandFor } from '../support/broker-command.ts';
import { startTestBroker } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startNats } from '../support/nats.ts';
import { shared } from '../support/shared.ts';

const FILES = {
  'agent-pact.yaml': `conversations:
  - { each: get_user_details, grounded: [/user_id] }
  - { each: get_reservation_details, grounded: [/reservation_id] }
  - { each: cancel_reservation, after: get_reservation_details.result, by: [conversation, /reservation_id] }
`,
  'schemas/airline-agent/accepts/update_reservation_flights.result.schema.json': {
    type: 'object',
    properties: { cabin: { type: 'string' } },
    'x-agent-pact': { rules: ['self.cabin == request.cabin'] },
  },
};

const recording = (model: string) => shared('data/tau', `airline-${model}.jsonl.gz`);
const linesOf = (model: string) =>
  gunzipSync(readFileSync(recording(model)))
    .toString()
    .trim()
    .split('\n');

function replayIn(cwd: string, path: string) {
  return replay(path, { config: join(cwd, 'agent-pact.yaml'), schemas: join(cwd, 'schemas') });
}

const total = ({ groups }, wanted: string) =>
  sum(groups, ({ code, count }: any) => (code === wanted ? count : 0));

test("finds what real models did in tau-bench's airline", async () => {
  const cwd = folderWith(FILES);
  const models = ['gpt-4o', 'gpt-4.1', 'qwen2.5-7b', 'toolorchestra'];
  const reports = await Promise.all(models.map((model) => replayIn(cwd, recording(model))));
  expect(reports.map((report) => total(report, 'ungrounded'))).toEqual([0, 0, 13, 0]);
  expect(reports.map((report) => total(report, 'not-preceded'))).toEqual([2, 1, 12, 2]);
  expect(sum(reports, (report) => total(report, 'broken-rule'))).toBe(48);
  expect(sum(reports, ({ conversations }) => conversations!.replies.paired)).toBe(108);
});

test('real conversations that are cut off anywhere raise no false alarm', async () => {
  const lines = linesOf('gpt-4.1');
  for (let cut = 1; cut < 60; cut += 2) {
    const cwd = folderWith({ ...FILES, 'a.jsonl': lines.slice(cut, cut + 100).join('\n') });
    const { groups } = await replayIn(cwd, join(cwd, 'a.jsonl'));
    expect(groups.filter(({ code }) => code !== 'broken-rule')).toEqual([]);
  }
});

test('the workers of a group give the result of one run', async () => {
  const { url } = await startNats();
  const recorder = createNatsRecorder({ url, keep: [''] });
  onTestFinished(() => recorder.close());
  for (const [n, line] of linesOf('qwen2.5-7b').entries()) {
    recorder.record(JSON.parse(line));
    if (n % 51 === 50) await recorder.flush();
  }
  await recorder.flush();
  const cwd = folderWith(FILES);
  const run = (...flags: string[]) =>
    agentPact(['replay', '--stream', 'TRAFFIC', '--nats-url', url, '--json', ...flags], { cwd });
  const [single, ...workers] = await Promise.all([run(), run('--group', 'g'), run('--group', 'g')]);
  expect([total(single.json, 'ungrounded'), total(single.json, 'not-preceded')]).toEqual([13, 12]);
  for (const { json } of workers) expect(json).toEqual(single.json);
});

const charge = (seconds: number, invoiceId: string) => {
  const time = new Date(Date.now() - seconds * 1000);
  return JSON.stringify({ time, from: 'shop', to: 'billing', type: 'charge', body: { invoiceId } });
};

test("a version's conversation rules are held against the traffic at the gate", async () => {
  const broker = await startTestBroker();
  const traffic = { 'a.jsonl': [charge(30, 'a'), charge(20, 'a'), charge(10, 'b')].join('\n') };
  const withRule = (atMost: number) => ({
    conversations: [{ each: 'charge', atMost, by: '/invoiceId' }],
  });
  const publish = (version: string, atMost: number) =>
    broker.publish('billing', version, [], { agentPact: withRule(atMost) });
  const answerFor = async (version: string) =>
    (await broker.matrix('billing', version)).summary.deployable;
  await commandFor(broker.url, { 'agent-pact.yaml': JSON.stringify(withRule(2)) })(
    'publish --agent billing --version 1',
  );
  await broker.deploy('billing', '1');
  await publish('2', 1);

  // The live rule is reported, and the newest version's is counted for the broker.
  const inProduction = commandFor(broker.url, traffic);
  const { stdout } = await inProduction('replay a.jsonl --environment prod --publish');
  expect(stdout).toContain('{ each: charge, atMost: 2, by: /invoiceId }  holds for 3 messages');
  expect(stdout).not.toContain('atMost: 1');
  const refusal = await inProduction(
    'can-i-deploy --agent billing --version 2 --to-environment prod',
    1,
  );
  expect(refusal.stdout).toContain('is sent more than 1 time with the same /invoiceId');

  await publish('3', 3);
  expect([await answerFor('1'), await answerFor('2'), await answerFor('3')]).toEqual([
    true,
    false,
    null,
  ]);
  await broker.deploy('billing', '2');
  expect(await answerFor('2')).toBe(true);

  const faulty = broker.publication('billing', '4', [], {
    agentPact: { conversations: [{ each: 'a' }] },
  });
  expect((await broker.request('POST', '/contracts/publish', faulty)).status).toBe(400);
});
