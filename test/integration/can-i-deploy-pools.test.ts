import { expect, test } from 'vitest';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { ANY_AMOUNT, expects, liveTeam, NO, POSITIVE, team, UNKNOWN } from '../support/team.ts';

test('samples that were not kept do not thin out the failures of a later run', async () => {
  const tolerant = ['--max-failure-rate', '0.5', '--samples'];
  const { receiver, sender, expectAnswer } = await liveTeam({
    sends: { amount: 0 },
    flags: [...tolerant, '30', '--no-keep-samples'],
  } as any);
  await sender('s1', { sends: { amount: 0 }, flags: [...tolerant, '5'] });
  await receiver('r2', expects(POSITIVE));
  await expectAnswer('billing', 'r2', NO);
});

test("agents that go out together meet each other's releases on a route without a pact", async () => {
  const { publishSchemas, release, cli } = await team();
  for (const [number, type] of ['number', 'string'].entries()) {
    await publishSchemas(`r${number}`, { 'schemas/billing/accepts/bill.schema.json': { type } });
    await publishSchemas(`s${number}`, { 'schemas/shop/sends/bill.schema.json': { type } });
  }
  await release('billing', 'r0');
  const both = ['-a', 'shop', '-e', 's1', '-a', 'billing', '-e', 'r1'];
  const { status, stdout } = await cli(['can-i-deploy', ...both, '--to-environment', 'prod']);
  expect(stdout).toContain('that billing r0 does not accept');
  expect(status).toBe(NO);
});

test('a run that a webhook narrowed to validating publishes no samples', async () => {
  const { url, receiver, release, publishSchemas, expectAnswer } = await team();
  await receiver('r1', expects(ANY_AMOUNT));
  await release('billing', 'r1');
  await publishSchemas('s1', { 'schemas/shop/sends/bill.schema.json': ANY_AMOUNT });
  const flags = ['--command', 'cat message.json', '--provider-version', 's1', '--publish'];
  const { status } = await agentPact(['verify', '--sender', 'shop', ...flags, '-b', url], {
    cwd: folderWith({ 'message.json': { amount: 5 } }),
    env: { AGENT_PACT_SENDER: 'stock', AGENT_PACT_SENDER_VERSION: 'v1' },
  });
  expect(status).toBe(0);
  await expectAnswer('shop', 's1', UNKNOWN);
});
