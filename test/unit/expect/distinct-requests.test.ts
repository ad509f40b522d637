import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { receiver, verifySender } from '../../../src/entries/testing.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { folderWith } from '../../support/folder.ts';

const order = contract('order', {
  request: z.object({ step: z.string(), at: z.number().optional() }),
  response: z.object({ id: z.string() }),
});
const examples = [{ response: { id: 'a' } }];
const [OPEN, CONFIRM] = [{ step: 'open' }, { step: 'confirm' }];
// A reserved name. msw answers every request in the process.
const url = 'https://orders.example/orders';

function setUp() {
  const pacts = join(folderWith(), 'pacts');
  const interactions = () => readPacts(pacts)[0].interactions;
  return {
    pacts,
    shop: receiver('shop', { pacts }),
    interactions,
    requests: () => interactions().flatMap(({ request }) => request.examples),
  };
}

const post = (body) => fetch(url, { method: 'POST', body: JSON.stringify(body) });
const rpc = (method, params) => post({ jsonrpc: '2.0', id: 1, method, params });
const SENDERS = {
  http: post,
  mcp: (body) => rpc('tools/call', { name: 'order', arguments: body }),
  a2a: (data) => rpc('SendMessage', { message: { messageId: 'm', parts: [{ data }] } }),
};

async function twoSteps(send) {
  for (const request of [OPEN, CONFIRM, OPEN]) await send(request);
}

test('the second step of an exchange is verified', async () => {
  const { shop, pacts, requests } = setUp();
  await shop.calls(order, { to: 'orders', examples }, twoSteps);
  expect(requests()).toEqual([OPEN, CONFIRM]);
  const sends = { order: ({ request }) => (request.step === 'open' ? { id: 'a' } : { ID: 'a' }) };
  const report = await verifySender('orders', { pacts, sends });
  expect(report).toMatchObject({ outcome: 'broken', interactions: [{ samples: 2, failed: 1 }] });
});

test.each(Object.keys(SENDERS))('msw keeps each distinct request of %s', async (protocol) => {
  const { shop, requests } = setUp();
  await mockCalls(shop)
    [protocol](order, { to: 'orders', url, examples })
    .run(() => twoSteps(SENDERS[protocol]));
  expect(requests()).toEqual([OPEN, CONFIRM]);
});

test('requests to other paths and queries are each written, and each verified', async () => {
  const { shop, pacts, interactions } = setUp();
  const paths = ['/orders/1', '/orders/2', '/orders/2?step=more'];
  const read = contract('read', { request: z.object({}), response: z.object({ id: z.string() }) });
  const record = (caller) =>
    mockCalls(caller)
      .http(read, { to: 'orders', url: `${url}/:id`, method: 'GET', examples })
      .run(async () => {
        for (const path of [...paths, ...paths]) await fetch(new URL(path, url));
      });
  await record(shop);
  await record(receiver('shop', { pacts, writer: 'other' }));
  const written = readFileSync(join(pacts, 'shop-orders.json'), 'utf8');
  await record(shop);
  expect(readFileSync(join(pacts, 'shop-orders.json'), 'utf8')).toBe(written);
  expect(interactions().map(({ description }) => description)).toEqual([
    'read',
    'read (request 2)',
    'read (request 3)',
  ]);

  const server = createServer(async (request, response) => {
    await text(request);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ id: request.url === paths[2] ? 3 : 'a' }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const report = await verifySender('orders', {
    pacts,
    url: `http://127.0.0.1:${server.address().port}`,
  });
  expect(report.interactions.map(({ outcome }) => outcome)).toEqual(['holds', 'holds', 'broken']);
});

test('a request that follows from a later example is kept, and none that follows from a variant', async () => {
  const { shop, requests } = setUp();
  const both = [...examples, { response: { id: 'b' } }];
  await shop.calls(order, { to: 'orders', examples: both }, async (call) =>
    call({ step: `confirm ${(await call(OPEN)).id}` }),
  );
  expect(requests()).toEqual([OPEN, { step: 'confirm a' }, { step: 'confirm b' }]);
});

test.each([
  [{ request: OPEN }, [OPEN, { ...CONFIRM, at: expect.any(Number) }]],
  [{ requests: [OPEN, CONFIRM] }, [OPEN, CONFIRM]],
])('an example with %j stands in for requests that hold a clock', async (given, written) => {
  const { shop, requests } = setUp();
  await shop.calls(
    order,
    { to: 'orders', examples: [{ ...examples[0], ...given }] },
    async (call) => {
      for (const request of [OPEN, CONFIRM]) await call({ ...request, at: Date.now() });
    },
  );
  expect(requests()).toEqual(written);
});

test('more than 100 different requests are refused, and none is dropped in silence', async () => {
  const { shop, requests } = setUp();
  const record = (length) =>
    shop.calls(order, { to: 'orders', examples }, (call) =>
      Promise.all(Array.from({ length }, (_, at) => call({ ...OPEN, at }))),
    );
  await expect(record(101)).rejects.toThrow('more than 100 different requests of order');
  await record(100);
  expect(requests()).toHaveLength(100);
});
