import { expect, test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

const BILLING = `
import { contract } from 'agent-pact';
import { z } from 'zod';
const billing = contract('billing.request', z.object({ amount: z.number(), note: z.string().optional() }));
const invoice = { amount: 12, note: 'thanks' };`;

describePage('docs/testing/receivers.md', (block) => {
  test('records a message and a call, and the plugin drops what is stale', async () => {
    const stale = {
      consumer: { name: 'billing-agent' },
      provider: { name: 'orchestrator' },
      interactions: [
        {
          type: 'Asynchronous/Messages',
          description: 'old',
          comments: { agentPact: { format: 1, type: 'old', schema: true } },
        },
      ],
      metadata: { agentPact: { writers: { old: { 'vitest:../deleted.test.ts': [] } } } },
    };
    const project = readersProject({
      'vitest.config.ts': block('agentPact()'),
      'pacts/billing-agent-orchestrator.json': stale,
    });
    const output = await project.vitest(
      `const handleBilling = ({ amount }) => amount;
      const quote = contract('quote', { request: z.string(), response: z.object({ total: z.number() }) });
      class Shop {
        priceOf;
        constructor({ askPricing }) {
          this.priceOf = async (sku) => (await askPricing(sku)).total;
        }
      }`,
      block('handleBilling'),
      block('askPricing'),
    );
    const typesIn = (pact) =>
      JSON.parse(project.read(`pacts/${pact}.json`)).interactions.map((each) => each.description);
    expect(output).toContain('dropped old');
    expect(typesIn('billing-agent-orchestrator')).toEqual(['billing.request']);
    expect(typesIn('shop-agent-pricing-agent')).toEqual(['quote']);
  });

  test('shows how a handler that needs an optional field fails', async () => {
    const output = await readersProject().program(
      BILLING,
      `import { receiver } from 'agent-pact/testing';
      await receiver('billing-agent')
        .expects(billing, { from: 'orchestrator', examples: [invoice] }, ({ note }) => note!.trim())
        .catch(({ message }) => console.log(message));`,
    );
    expectShown(output, block('fails on 1 message'));
  });

  test('adds an expectation with the command', async () => {
    const project = readersProject({
      'billing.schema.json': { type: 'object', required: ['amount'] },
      'invoice.json': { amount: 12 },
    });
    await project.sh(block('agent-pact expect'));
    expect(project.read('pacts/billing-agent-orchestrator.json')).toContain('{"amount": 12}');
  });
});
