import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const run = (sender: unknown, receiver: string, ...flags: string[]) =>
  agentPact(['prove', 'sender.json', 'receiver.yaml', ...flags], {
    cwd: folderWith({ 'sender.json': sender, 'receiver.yaml': receiver }),
  });
const sender = { type: 'object', properties: { dry_run: { type: 'boolean' } } };

test('a break exits 1 and shows the message', async () => {
  const { status, stdout } = await run({ type: 'integer' }, 'minimum: 0');
  expect(status).toBe(1);
  expect(stdout).toContain('For example: -1');
});

test('--declared-only closes an open sender', async () => {
  const { status, json } = await run(sender, 'maxProperties: 1', '--declared-only', '--json');
  expect([status, json]).toEqual([0, { ok: true, verdict: 'compatible', findings: [] }]);
});

test('a look-alike field exits 1, though the verdict is compatible', async () => {
  const { status, json } = await run(sender, 'properties: { dryRun: true }', '--json');
  expect([status, json.verdict]).toEqual([1, 'compatible']);
});

test('no proof exits 3', async () => {
  expect((await run(sender, 'maxProperties: 1', '--max-steps', '5')).status).toBe(3);
});

test('a pact is not taken for a schema that accepts anything', async () => {
  const { status, stderr } = await run(sender, '{ consumer: { name: a }, provider: { name: b } }');
  expect([status, stderr]).toEqual([2, 'error: receiver.yaml: is a pact, not a JSON Schema\n']);
});
