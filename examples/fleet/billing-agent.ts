import type { Received, Sendable } from 'agent-pact';
import type { billing, reminder } from './contracts.ts';

/** Bills a request, which is always v2 by the time it gets here, and gives the reminder to send. */
export function bill(request: Received<typeof billing>): Sendable<typeof reminder> {
  const { customerId, amount, currency, dueDate } = request;
  return { customerId, total: `${amount.toFixed(2)} ${currency}`, dueDate };
}
