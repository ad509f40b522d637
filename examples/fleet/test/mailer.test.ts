import { receiver } from 'agent-pact/vitest';
import { expect, test } from 'vitest';
import { reminder } from '../contracts.ts';
import { writeReminder } from '../mailer.ts';

const example = { customerId: 'acme', total: '1250.00 EUR', dueDate: '2027-02-01' };

test('writes a reminder, with or without a due date', () =>
  receiver('mailer').expects(reminder, { from: 'billing-agent', examples: [example] }, (message) =>
    expect(writeReminder(message)).not.toContain('undefined'),
  ));
