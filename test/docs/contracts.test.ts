import { test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

describePage('docs/contracts/contracts.md', (block) => {
  test('guards a message, a call and a versioned message', async () => {
    const [definitions, wrongMessage] = block('queue.publish').split(/^(?=onReminder\()/m);
    const output = await readersProject().program(
      'const queue = { publish: (message) => console.log(JSON.stringify(message)) };',
      // The page's last line throws, so it runs at the end.
      definitions!,
      block("'billing.quote'"),
      block('BillingV1'),
      `remind({ invoiceId: 'i-1', days: 3 });
      const price = agent.receives(quote, { from: 'shop' }, ({ sku }) => ({ total: sku.length }));
      queue.publish(price({ sku: 'tea' }));
      const bill = agent.receives(billing, { from: 'orchestrator' }, queue.publish);
      bill({ version: 'v1', customer_id: 'c-1' });
      try {
        ${wrongMessage}
      } catch (error) {
        console.log((error as Error).message);
      }`,
    );
    expectShown(
      output,
      `{"invoiceId":"i-1","days":3}\n{"total":3}\n{"version":"v2","customerId":"c-1"}\n${block('Rename it')}`,
    );
  });
});
