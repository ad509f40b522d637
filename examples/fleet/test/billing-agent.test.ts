import { describeSender, receiver } from 'agent-pact/vitest';
import { expect, test } from 'vitest';
import { bill } from '../billing-agent.ts';
import { billing, reminder } from '../contracts.ts';

const invoice = {
  version: 'v2',
  customerId: 'acme',
  amount: 1250,
  currency: 'EUR',
  dueDate: '2027-02-01',
} as const;
const oldInvoice = { version: 'v1', customer_id: 'acme', amount: 99 } as const;

test('bills what the orchestrator asks, in either version', () =>
  receiver('billing-agent').expects(
    billing,
    { from: 'orchestrator', examples: [invoice, oldInvoice] },
    (request) => expect(bill(request).total).toContain(request.currency),
  ));

describeSender('billing-agent', {
  sends: { 'billing.reminder': { contract: reminder, produce: () => bill(invoice) } },
});
