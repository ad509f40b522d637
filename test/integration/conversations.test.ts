import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from '../../src/checks/replay/replay.ts';
import { sum } from '../../src/support/lists.ts';
import { createNatsRecorder } from '../../src/traffic/nats/nats-recorder.ts';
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
