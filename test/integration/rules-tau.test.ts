// Rules on the calls that real models made. The counts are those of the data set's own notes.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { checkConversations } from '../../src/entries/testing.ts';
import { infer } from '../../src/entries/tools.ts';
import { createChecker } from '../../src/schema/checker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { shared } from '../support/shared.ts';

const [first, ...others] = ['gpt-4o', 'gpt-4.1', 'qwen2.5-7b', 'toolorchestra'].map((model) =>
  shared('data/tau', `airline-${model}.jsonl.gz`),
) as [string, ...string[]];

test('48 replies name another cabin than was asked for', async () => {
  const cwd = folderWith({ 'any.json': { type: 'object' } });
  const route = '--receiver airline-agent --sender airline-tools --type update_reservation_flights';
  const call = `expect ${route} --schema any.json --request-schema any.json`.split(' ');
  await agentPact([...call, '--rule', 'self.cabin == request.cabin'], { cwd });
  const { stdout } = await agentPact(['replay', first, ...others, '--json'], { cwd });
  const broken = JSON.parse(stdout).groups.filter(({ code }) => code === 'broken-rule');
  expect(broken).toMatchObject([{ path: '/cabin', count: 48 }]);
});

test('of all the rules that are mined from one model, 95% hold for the others', async () => {
  const { routes, conversations = [] } = await infer(first, { rules: true });
  const mined = routes.flatMap(({ type, rules = [] }) => rules.map((rule) => ({ type, rule })));
  for (const tool of [
    'get_reservation_details',
    'cancel_reservation',
    'update_reservation_flights',
    'update_reservation_baggages',
  ]) {
    const rule = 'self.reservation_id == request.reservation_id';
    expect(mined).toContainEqual({ type: `${tool}.result`, rule });
  }
  const lines = others
    .flatMap((file) => gunzipSync(readFileSync(file)).toString().trim().split('\n'))
    .map((line) => JSON.parse(line));
  const calls = new Map(lines.toReversed().map(({ callId, body }) => [callId, body]));
  const failing = mined.filter(({ type, rule }) => {
    const { rules } = createChecker({ schema: true, rules: [{ rule }] });
    return lines.some(
      (line) => line.type === type && !rules!.holds(line.body, calls.get(line.callId)),
    );
  });
  expect(failing).toEqual([]);

  const rules = conversations.map(({ rule }) => rule);
  expect(rules).toContainEqual({ each: 'cancel_reservation', grounded: ['/reservation_id'] });
  const broken = checkConversations(lines, { rules }).rules.filter((rule) => rule.broken > 0);
  expect(broken.length).toBeLessThanOrEqual(0.05 * (mined.length + rules.length));
});
