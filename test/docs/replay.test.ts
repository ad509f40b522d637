import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { messageOf, objectWith, pactOf } from '../support/pacts.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const REQUEST = {
  type: 'object',
  properties: {
    version: { enum: ['v1', 'v2'] },
    amount: { type: 'number' },
    dueDate: { type: 'string' },
    parentId: { type: ['string', 'null'] },
  },
  required: ['version', 'amount'],
};
const PACT = pactOf('billing-agent', 'orchestrator', [messageOf('billing.request', REQUEST)]);
const ROUTE = { from: 'orchestrator', to: 'billing-agent', type: 'billing.request' };

const lines = (entries: object[]) => entries.map((each) => `${JSON.stringify(each)}\n`).join('');

// The traffic has to be recent for --since, so its time takes the place of the page's.
const NOW = new Date().toISOString().slice(0, 19).replace('T', ' ');

const TRAFFIC = lines(
  Array.from({ length: 3000 }, (_, index) => ({
    time: NOW,
    ...ROUTE,
    body: {
      version: 'v2',
      amount: (index + 1) % 147 ? 5 : '5',
      dueDate: '2027-02-01',
      parentId: index % 10 < 7 ? 'a' : null,
      debug: index % 500 ? undefined : true,
    },
  })),
);

const withTraffic = (variables = {}) =>
  readersProject({ 'pacts/billing.json': PACT, 'traffic/a.jsonl': TRAFFIC }, variables);

describePage('docs/production/replay.md', (block) => {
  test.each(['Broken: 20', '--drift'])('prints what the block with %s shows', async (words) => {
    const [command, ...shown] = block(words).replace('2027-01-31 09:30:00', NOW).split('\n');
    expectShown(await withTraffic().sh(command.slice('$ '.length), 1), shown.join('\n'));
  });

  test('the mapping reads a log', async () => {
    const call = { msg: 'tool call', ts: 1.8e12, server: { name: 'files' }, tool: 'read' };
    const project = readersProject({
      'agent-pact.yaml': block('bodyIsJsonText'),
      'schemas/files/accepts/read.schema.json': objectWith({ path: { type: 'string' } }),
      'app.log': lines([{ msg: 'started' }, { ...call, arguments: '{"path":7}' }]),
    });
    expectShown(
      await project.sh('agent-pact replay app.log', 1),
      'research-agent → files  read\n    1 message, first at app.log:2 [wrong-type], first seen 2027-01-15 08:00:00 UTC',
    );
  });

  test('a list of mappings reads a call and its reply from one row', async () => {
    const project = readersProject({
      'agent-pact.yaml': block('{name}.result'),
      'schemas/tools/sends/read.result.schema.json': { type: 'string' },
      'app.log': lines([{ agent: 'shop', name: 'read', input: {}, output: 7 }]),
    });
    expectShown(await project.sh('agent-pact replay app.log', 1), 'tools → shop  read.result');
  });

  test('merged shards give the report of a single run', async () => {
    const project = withTraffic();
    const merged = await project.sh(block('--merge'), 1);
    expect(merged).toBe(await project.sh('agent-pact replay traffic', 1));
  });

  test('a summary goes to the broker', async () => {
    const broker = await startTestBroker();
    await broker.publish('billing-agent', '1', [PACT]);
    await withTraffic({ BROKER: broker.url }).sh(
      'agent-pact create-environment --name production --broker-base-url "$BROKER"',
    );
    await broker.deploy('billing-agent', '1', {}, 'production');
    const output = await withTraffic({ BROKER: broker.url }).sh(block('--publish'), 1);
    expect(output).toContain('Published 1 summary for production.');
  });

  test('a test replays its fixtures', async () => {
    const project = readersProject({
      'fixtures/traffic/a.jsonl': lines([{ ...ROUTE, body: { amount: 5 } }]),
    });
    const [imports, ...statements] = block('agent-pact/testing').split('\n');
    const output = await project.vitest(
      imports,
      `import { contract } from 'agent-pact';
      import { expect, test } from 'vitest';
      import { z } from 'zod';
      const billing = contract('billing.request', z.object({ amount: z.number() }));
      test('replays', async () => {${statements.join('\n')}});`,
    );
    expect(output).toContain('1 passed');
  });
});
