import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestBroker, stockPact } from '../support/broker.ts';
import { folderWith } from '../support/folder.ts';
import { describePage, readersProject } from './page.ts';

describePage('docs/from-pact.md', (block) => {
  test('verifies a V3 pact', async () => {
    const project = readersProject({
      'pacts/billing-orders.json': {
        consumer: { name: 'billing' },
        provider: { name: 'orders' },
        messages: [{ description: 'an order event', contents: { id: 1 } }],
        metadata: { pactSpecification: { version: '3.0.0' } },
      },
    });
    const output = await project.vitest(
      'const makeOrderEvent = () => ({ id: 1 });',
      block('makeOrderEvent'),
    );
    expect(output).toMatch(/Tests +1 passed/);
  });

  test('moves a live pact to a new broker', async () => {
    const old = await startTestBroker();
    await old.publish('billing', '1.4.0', [stockPact('billing', 'orders')]);
    await old.deploy('billing', '1.4.0');
    const db = join(folderWith(), 'new.sqlite');
    const command = block('--from-pact-broker').replace(/https:\S+/, old.url);
    await readersProject({}).sh(command.replace('agent-pact-broker.sqlite', db));
    const next = await startTestBroker({ db });
    const selectors = { consumerVersionSelectors: [{ deployed: true }] };
    expect(await next.forVerification('orders', selectors)).toHaveLength(1);
  });
});
