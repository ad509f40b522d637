import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { line, pactFor, replayOf } from './support.ts';

const Order = z.object({ amount: z.number() });
const Tagged = (version: string) => Order.extend({ version: z.literal(version) });
const refuse = (): never => {
  throw new Error('no');
};
const versions = { v1: Tagged('v1'), v2: Tagged('v2') };

test.each([
  ['a schema without losses', contract('order', Order), 0, 0],
  ['a rule', contract('order', Order, { rules: ['self.amount < 2'] }), 2, 2],
  [
    'a refinement',
    contract(
      'order',
      Order.refine(({ amount }) => amount < 2),
    ),
    3,
    2,
  ],
  ['an upgrade', contract('order', { versions, current: 'v2', upgrade: { v1: refuse } }), 3, 3],
])('with %s, a contract is asked only where it may refuse', async (_, order, asked, violations) => {
  const receive = vi.spyOn(order.message, 'receive');
  const traffic = [1, 2, 3].map((amount) => line({ amount, version: 'v1' })).join('');
  const files = { 'pacts/billing-shop.json': pactFor(order) };
  expect(await replayOf(traffic, { contracts: [order] }, files)).toMatchObject({ violations });
  expect(receive).toHaveBeenCalledTimes(asked);
});
