import { expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { verifySender } from '../../../src/entries/testing.ts';
import { readPublished } from '../../../src/contracts/pact/published-files.ts';
import { serve } from '../../support/http-server.ts';
import { callOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';
import { expecting } from '../../support/senders.ts';

const order = contract('order', z.object({ id: z.string() }));
const produce = () => ({ id: 'a' });
const entry = { contract: order, produce };

function project(files = {}, interactions: unknown[] = [expecting(order)]) {
  const { folders } = shopProject(interactions, files);
  const verify = (options) => verifySender('shop', { ...folders, ...options });
  async function filesAfter(options) {
    await verify(options);
    const schemas = await readPublished(folders.schemas);
    return schemas
      .map(({ direction, peer, type }) => [direction, peer ?? [], type].flat().join('/'))
      .toSorted();
  }
  return { folders, verify, filesAfter };
}

test.each([
  ['loses its to', { order: { ...entry, to: 'billing' } }, { order: entry }, ['sends/order']],
  ['gains a to', { order: entry }, { order: { ...entry, to: 'billing' } }, ['sends/billing/order']],
  ['loses its contract', { order: entry }, { order: produce }, []],
  ['is dropped', { order: entry, gone: entry }, { order: entry }, ['sends/order']],
])('no file outlives an entry that %s', async (_, before, after, files) => {
  const { verify, filesAfter } = project();
  await verify({ sends: before });
  expect(await filesAfter({ sends: after })).toEqual(files);
});

test("a file by hand stays, and one with an earlier release's mark goes", async () => {
  const { filesAfter } = project({
    'schemas/shop/sends/refund.schema.json': { type: 'object' },
    'schemas/shop/sends/billing/order.schema.json': {
      $comment: 'Written from a contract for this counterpart.',
    },
  });
  expect(await filesAfter({ sends: { order: entry } })).toEqual(['sends/order', 'sends/refund']);
});

test('a run without sends, or of one pact, leaves the files of other entries alone', async () => {
  const { folders, verify, filesAfter } = project();
  await verify({ sends: { order: entry, refund: entry } });
  const both = ['sends/order', 'sends/refund'];
  expect(await filesAfter({ command: `echo '{"id":"a"}'` })).toEqual(both);
  expect(
    await filesAfter({ sends: { order: entry }, pacts: `${folders.pacts}/billing-shop.json` }),
  ).toEqual(both);
});

const GREETING = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {} },
  serverInfo: { name: 'shop', version: '1' },
};

test('no file outlives a tool or its outputSchema', async () => {
  const schema = objectWith({ id: { type: 'string' } });
  let tools = ['find', 'drop'].map((name): object => ({
    name,
    inputSchema: schema,
    outputSchema: schema,
  }));
  const url = await serve((request, response) =>
    request.once('data', (chunk) => {
      const { id, method } = JSON.parse(String(chunk));
      if (id === undefined) return response.writeHead(202).end();
      const result = method === 'initialize' ? GREETING : { tools };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    }),
  );
  const { verify, filesAfter } = project({}, [
    callOf('find', { request: schema, response: schema, example: { id: 'a' } }),
  ]);
  const options = { url, protocol: 'mcp' };
  expect((await verify(options)).outcome).toBe('holds');
  tools = [{ name: 'find', inputSchema: schema }];
  expect(await filesAfter(options)).toEqual(['accepts/find']);
  expect((await verify(options)).outcome).toBe('undecided');
});

test('a type that is addressed to a receiver which does not expect it is warned of', async () => {
  const ask = callOf('ask', { request: {}, response: {}, example: {} });
  const { verify } = project({
    'schemas/shop/sends/billing/reminder.schema.json': {},
    'schemas/shop/sends/stock/ask.schema.json': {},
    'pacts/shop-stock.json': pactOf('shop', 'stock', [ask]),
  });
  const { ok, notices } = await verify({
    sends: {
      order: [
        { ...entry, to: 'billing' },
        { ...entry, to: 'biling' },
      ],
      refund: { produce, to: 'billing' },
    },
  });
  expect([ok, notices.map((notice) => /addresses (.*?),/.exec(notice)?.[1])]).toEqual([
    true,
    ['order to biling', 'refund to billing', 'reminder to billing'],
  ]);
});
