// Pacts, messages and senders for the benchmarks of verifying and of the adapters.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { times, writeFiles } from '../inputs.js';

const objectOf = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});

const LINE = objectOf(
  { sku: { type: 'string' }, quantity: { type: 'integer', minimum: 1 }, note: { type: 'string' } },
  ['sku', 'quantity'],
);

export const orderOf = (lines) => ({
  customerId: 'c-1042',
  currency: 'EUR',
  lines: times(lines, (n) => ({ sku: `tea-${n}`, quantity: n + 1 })),
});

/** Each has an optional field of its own, so that no work on a schema can be shared. */
export const orderSchema = (index = 0) =>
  objectOf(
    {
      customerId: { type: 'string', minLength: 1 },
      currency: { enum: ['EUR', 'USD'] },
      lines: { type: 'array', items: LINE },
      [`remark${index}`]: { type: 'string' },
    },
    ['customerId', 'currency', 'lines'],
  );

export async function zodOrder(index = 0) {
  const { z } = await import('zod');
  const line = z.object({ sku: z.string(), quantity: z.int().min(1), note: z.string().optional() });
  return z.object({
    customerId: z.string().min(1),
    currency: z.enum(['EUR', 'USD']),
    lines: z.array(line),
    [`remark${index}`]: z.string().optional(),
  });
}

export const toolsOf = (count) =>
  times(count, (n) => ({
    name: `order.${n}`,
    inputSchema: orderSchema(n),
    outputSchema: orderSchema(n),
  }));

const part = () => ({ contents: { content: orderOf(2), contentType: 'application/json' } });

export const messageOf = (index, schema = orderSchema(index)) => ({
  type: 'Asynchronous/Messages',
  description: `order.${index}`,
  ...part(),
  comments: { agentPact: { format: 1, type: `order.${index}`, schema } },
});

export function callOf(index, protocol) {
  const request = { ...orderSchema(index), additionalProperties: false };
  const schemas = { request, response: orderSchema(index), transport: { protocol, path: '' } };
  return {
    type: 'Synchronous/Messages',
    description: `order.${index}`,
    request: part(),
    response: [part()],
    comments: { agentPact: { format: 1, type: `order.${index}`, ...schemas } },
  };
}

/** Writes a pact with the sender `shop`, and gives the folders for `verifySender`. */
export function writePact(folder, interactions, receiver = 'billing') {
  writeFiles(folder, {
    [`pacts/${receiver}-shop.json`]: {
      consumer: { name: receiver },
      provider: { name: 'shop' },
      interactions,
      metadata: { pactSpecification: { version: '4.0' } },
    },
  });
  return { pacts: join(folder, 'pacts'), schemas: join(folder, 'schemas') };
}

export const SHOP = join(import.meta.dirname, 'shop.js');

/** Starts `shop.js` on a free port. It ends with this process. */
export async function serveShop() {
  const server = spawn(process.execPath, [SHOP, 'http']);
  return String(await once(server.stdout, 'data')).trim();
}
