import { expect, test } from 'vitest';
import { startTestBroker, stockPact } from '../support/broker.ts';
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
    const [old, next] = [await startTestBroker(), await startTestBroker()];
    await old.publish('billing', '1.4.0', [stockPact('billing', 'orders')]);
    await next.environment('production');
    const project = readersProject({}, { OLD: old.url, PACT_BROKER_BASE_URL: next.url });
    await project.sh(block('curl'));
    const selectors = { consumerVersionSelectors: [{ deployed: true }] };
    expect(await next.forVerification('orders', selectors)).toHaveLength(1);
  });
});
