import type { Received } from 'agent-pact';
import type { reminder } from './contracts.ts';

export function writeReminder({ customerId, total, dueDate }: Received<typeof reminder>): string {
  return `Dear ${customerId}, please pay ${total} ${dueDate ? `by ${dueDate}` : 'on receipt'}.`;
}
