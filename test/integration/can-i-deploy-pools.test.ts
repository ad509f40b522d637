import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { projectWith } from '../support/project.ts';
import {
  ANY_AMOUNT,
  expects,
  liveTeam,
  NO,
  object,
  POSITIVE,
  team,
  UNKNOWN,
  YES,
} from '../support/team.ts';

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

test.each([
  ['ann@evil.net', NO],
  ['ann@corp.com', YES],
])('a new rule that the mask of %s hides needs a run of the sender', async (email, answer) => {
  const pact = (rules = {}) =>
    expects(object({ email: { type: 'string', ...rules } }), { example: { email: 'x@corp.com' } });
  const { receiver, sender, expectAnswer } = await liveTeam({ sends: { email } } as any, pact());
  await receiver('r2', pact({ pattern: '@corp\\.com$' }));
  expect(await expectAnswer('billing', 'r2', UNKNOWN)).toContain('agent-pact verify');
  await sender('s1', { sends: { email } } as any);
  await expectAnswer('billing', 'r2', answer);
});

test('the pages show a row without a pact, and each of their links leads to a page', async () => {
  const { url, publishSchemas, release } = await team();
  await publishSchemas('r1', { 'schemas/billing/accepts/bill.schema.json': { type: 'number' } });
  await publishSchemas('s1', { 'schemas/shop/sends/bill.schema.json': { type: 'string' } });
  await release('billing', 'r1');
  await release('shop', 's1');
  const seen = new Set([`${url}/ui/matrix?agent=shop&environment=prod`]);
  const texts = [];
  for (const page of seen) {
    const response = await fetch(page, { headers: { accept: 'text/html' } });
    expect(response.status, page).toBe(200);
    const text = await response.text();
    texts.push(text);
    for (const [, href] of text.matchAll(/<a [^>]*href="([^"#]+)"/g)) {
      const target = new URL(href!.replaceAll('&amp;', '&'), response.url);
      if (target.origin === new URL(url).origin) seen.add(target.href);
    }
  }
  expect(texts.join()).toContain('Witness');
});

test('describeSender is skipped in a run that only validates', async () => {
  const cwd = projectWith({
    'shop.test.js': `import { describeSender } from 'agent-pact/vitest';\ndescribeSender('shop');`,
  });
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
  const env = { AGENT_PACT_SENDER: 'stock', AGENT_PACT_SENDER_VERSION: 'v1', NO_COLOR: '1' };
  const { status, stdout } = await run(process.execPath, [vitest, 'run'], { cwd, env });
  expect(stdout).toContain('1 skipped');
  expect(status).toBe(0);
});
