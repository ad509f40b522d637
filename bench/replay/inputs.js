// Traffic for the cases of bench/scale/replay.js.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { times } from '../inputs.js';

export const ROUTE = { from: 'shop', to: 'billing', type: 'order' };

export const ORDER = {
  type: 'object',
  properties: {
    id: { type: 'string', pattern: '^o-\\d+$' },
    customer: { type: 'string', minLength: 1, maxLength: 40 },
    placedAt: { type: 'string', format: 'date-time' },
    apiKey: { type: 'string', pattern: '^sk-' },
    payment: {
      oneOf: ['card', 'invoice'].map((kind) => ({
        type: 'object',
        properties: { kind: { const: kind }, dueDays: { type: 'integer' } },
        required: ['kind'],
      })),
    },
    amounts: { type: 'array', items: { type: 'number', minimum: 0 } },
  },
  required: ['id', 'customer', 'payment', 'amounts'],
  additionalProperties: false,
};

export const SCHEMAS = { 'schemas/billing/accepts/order.schema.json': ORDER };

/** One in a hundred is wrong. */
export const orderOf = (n) => ({
  id: `o-${n}`,
  customer: ['Ana Lima', 'Jürgen Groß', '山田 太郎'][n % 3],
  placedAt: '2027-01-31T09:30:00Z',
  payment: n % 2 ? { kind: 'card' } : { kind: 'invoice', dueDays: 30 },
  amounts: n % 100 === 0 ? [`${n}`] : times(1 + (n % 5), (item) => n / 4 + item),
});

export const lineOf = (n) => ({ time: new Date(1.8e12 + n * 37), ...ROUTE, body: orderOf(n) });

export const jsonLines = (amount, make) =>
  times(amount, (n) => `${JSON.stringify(make(n))}\n`).join('');

/** A piece at a time, so that making the input adds little to the peak memory. */
export function writeLines(file, amount, make) {
  for (let first = 0; first < amount; first += 500) {
    appendFileSync(
      file,
      jsonLines(Math.min(500, amount - first), (n) => make(first + n)),
    );
  }
}

/** Waits for a line that matches, and gives the pattern's group. */
export async function announced(stream, pattern) {
  for await (const line of createInterface({ input: stream })) {
    const match = pattern.exec(line);
    if (match) return (stream.resume(), match[1]);
  }
  throw new Error(`The program ended without ${pattern}.`);
}

/** Starts a nats-server that ends with this process, and gives its URL. */
export async function startNats(folder) {
  const server = spawn('nats-server', ['-js', '-a', '127.0.0.1', '-p', '-1', '-sd', folder]);
  process.on('exit', () => server.kill('SIGKILL'));
  return `nats://${await announced(server.stderr, /client connections on (\S+)/)}`;
}
