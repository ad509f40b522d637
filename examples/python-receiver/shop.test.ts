// The shop asks pricing for a price, and sends billing an invoice.
import { contract } from 'agent-pact';
import { receiver, verifySender } from 'agent-pact/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';

const quote = contract('quote', {
  request: z.object({ sku: z.string() }),
  response: z.object({ cents: z.number() }),
});
const invoice = contract(
  'billing.request',
  z.object({ customerId: z.string(), amount: z.string().regex(/^[1-9]\d*\.\d\d$/) }),
);

async function invoiceFor(
  sku: string,
  ask: (request: { sku: string }) => Promise<{ cents: number }>,
) {
  const { cents } = await ask({ sku });
  return { customerId: 'acme', amount: (cents / 100).toFixed(2) };
}

test('relies on a price in cents', () =>
  receiver('shop').calls(
    quote,
    { to: 'pricing', examples: [{ response: { cents: 1990 } }] },
    (call) => invoiceFor('tea', call),
  ));

test('sends what billing expects', async () => {
  const produce = () => invoiceFor('tea', async () => ({ cents: 1990 }));
  const report = await verifySender('shop', {
    sends: { 'billing.request': { contract: invoice, produce } },
  });
  // Only billing's own validator can make that a yes, so the samples are kept for it.
  expect(report).toMatchObject({ outcome: 'undecided', interactions: [{ samples: 1, failed: 0 }] });
});
