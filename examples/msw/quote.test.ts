import { contract } from 'agent-pact';
import { mockCalls } from 'agent-pact/msw';
import { receiver } from 'agent-pact/vitest';
import { expect, test } from 'vitest';
import { z } from 'zod';

const quote = contract('pricing.quote', {
  request: z.object({ sku: z.string(), quantity: z.int().min(1) }),
  response: z.object({ total: z.number().min(0), discount: z.number().optional() }),
});

// The code under test. It knows nothing of agent-pact.
async function priceOf(sku: string): Promise<number | undefined> {
  const response = await fetch('https://pricing.example/quotes', {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: 'Bearer test-token' },
    body: JSON.stringify({ sku, quantity: 2 }),
  });
  if (response.status === 404) return undefined;
  const { total, discount = 0 } = await response.json();
  return total - discount;
}

const pricing = { to: 'pricing-agent', url: 'https://pricing.example/quotes' };

test('prices a product', async () => {
  const { result } = await mockCalls(receiver('shop-agent'))
    .http(quote, { ...pricing, examples: [{ response: { total: 40, discount: 4 } }] })
    .run(() => priceOf('tea'), { onOutcome: (each) => expect(each.result).not.toBeNaN() });
  expect(result).toBe(36);
});

test('has no price for a product that is gone', async () => {
  const { result } = await mockCalls(receiver('shop-agent'))
    .http(quote, {
      ...pricing,
      state: 'tea is no longer sold',
      status: 404,
      error: z.object({ reason: z.string() }),
      examples: [{ response: { reason: 'no longer sold' } }],
    })
    .run(() => priceOf('tea'));
  expect(result).toBeUndefined();
});
