import { contract } from 'agent-pact';
import { z } from 'zod';

export const BillingV1 = z.object({
  version: z.literal('v1'),
  customer_id: z.string().min(1),
  amount: z.number().positive(),
});

export const BillingV2 = z.object({
  version: z.literal('v2'),
  customerId: z.string().min(1),
  amount: z.number().positive(),
  currency: z.enum(['EUR', 'USD']),
  dueDate: z.iso.date().optional(),
});

export const billing = contract('billing.request', {
  versions: { v1: BillingV1, v2: BillingV2 },
  current: 'v2',
  upgrade: {
    v1: (old) => ({
      version: 'v2',
      customerId: old.customer_id,
      amount: old.amount,
      currency: 'EUR',
    }),
  },
});

export const reminder = contract(
  'billing.reminder',
  z.object({
    customerId: z.string().min(1),
    total: z.string().min(1),
    dueDate: z.iso.date().optional(),
  }),
);
