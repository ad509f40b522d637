import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import {
  MatchersV3,
  MessageConsumerPact,
  PactV3,
  PactV4,
  providerWithMetadata,
} from '@pact-foundation/pact';
import { describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { verifySender } from '../../dist/testing.js';
import { agentPact, ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import { objectWith, pactOf, shopProject } from '../support/pacts.ts';

const { eachLike, fromProviderState, integer, like, regex } = MatchersV3;
const shape = { orderId: regex(/^o-\d+$/, 'o-1'), lines: eachLike({ quantity: integer(1) }) };
const order = { orderId: 'o-77', lines: [{ quantity: 4 }, { quantity: 5 }] };

function project() {
  const cwd = folderWith();
  const folders = { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') };
  const names = {
    consumer: 'billing',
    provider: 'shop',
    dir: folders.pacts,
    logLevel: 'error',
  } as const;
  return { cwd, folders, names };
}

const codes = (report) =>
  report.interactions.flatMap(({ findings }) => findings.map((f) => `${f.code} ${f.path}`));

const MESSAGE_WRITERS = {
  V3: (names) =>
    new MessageConsumerPact(names)
      .given('paid')
      .expectsToReceive('an order')
      .withContent(shape)
      .withMetadata({ topic: 'orders' })
      .verify(async () => {}),
  V4: (names) =>
    new PactV4(names)
      .addAsynchronousInteraction()
      .given('paid')
      .expectsToReceive('an order', (message) =>
        message.withJSONContent(shape).withMetadata({ topic: 'orders' }),
      )
      .executeTest(async () => {}),
};

describe.each(Object.entries(MESSAGE_WRITERS))(
  'a %s message pact of Pact JS',
  (_version, write) => {
    test('is verified through its lifted schema, with a producer written for Pact JS', async () => {
      const { names, folders } = project();
      await write(names);
      const verify = (body) =>
        verifySender('shop', {
          ...folders,
          sends: { 'an order': providerWithMetadata(() => body, { topic: 'orders' }) },
        });
      expect((await verify(order)).ok).toBe(true);
      expect(
        codes(await verify({ order_id: 'o-1', lines: [{ quantity: '4' }] })).toSorted(),
      ).toEqual(['lookalike-field /order_id', 'number-as-string /lines/0/quantity']);
    });
  },
);

test('a lifted pact is proved against a published schema', async () => {
  const { names, folders } = project();
  await MESSAGE_WRITERS.V4(names);
  const lines = {
    type: 'array',
    minItems: 1,
    items: objectWith({ quantity: { type: 'integer' } }),
  };
  const schemas = folderWith({
    'shop/sends/an order.schema.json': objectWith({ orderId: { type: 'string' }, lines }),
  });
  const sends = { 'an order': providerWithMetadata(() => order, { topic: 'orders' }) };
  const { interactions } = await verifySender('shop', { ...folders, schemas, sends });
  expect(interactions).toMatchObject([
    { ok: false, failed: 0, findings: [{ path: '/orderId', evidence: 'proved' }] },
  ]);
});

test('a synchronous message of Pact JS is verified with its request', async () => {
  const { names, folders } = project();
  await new PactV4(names)
    .addSynchronousInteraction('a quote')
    .withRequest((request) => request.withJSONContent({ quantity: integer(2) }))
    .withResponse((response) => response.withJSONContent({ total: like(20) }))
    .executeTest(async () => {});
  const verify = (produce) =>
    verifySender('shop', { ...folders, sends: { 'a quote': { produce } } });
  expect((await verify(({ request }) => ({ total: request.quantity * 3 }))).ok).toBe(true);
  expect(codes(await verify(() => ({})))).toEqual(['missing-field /total']);
});

test('a classic HTTP pact goes to the stock verifier, with states, headers and a request of 150 kB', async () => {
  const { names, folders, cwd } = project();
  const body = { note: 'x'.repeat(150_000) };
  await new PactV3(names)
    .given('an order exists')
    .uponReceiving('a note on an order')
    .withRequest({
      method: 'POST',
      path: fromProviderState('/orders/${id}', '/orders/1'),
      headers: { 'x-key': 'fake' },
      body,
    })
    .willRespondWith({ status: 201, body: shape })
    .executeTest(async ({ url }) => {
      const headers = { 'content-type': 'application/json', 'x-key': 'fake' };
      await fetch(`${url}/orders/1`, { method: 'POST', headers, body: JSON.stringify(body) });
    });
  let reply: unknown = order;
  const url = await serve(async (request, response) => {
    const { note } = (await json(request)) as typeof body;
    if (request.headers['x-key'] === 'old') return void response.writeHead(401).end();
    const isRight =
      request.url === '/api/orders/77' && request.headers['x-key'] === 'k' && note === body.note;
    response
      .writeHead(isRight ? 201 : 400, { 'content-type': 'application/json' })
      .end(JSON.stringify(reply));
  });
  const options = {
    ...folders,
    url: `${url}/api`,
    headers: { 'X-Key': 'k' },
    stateHandlers: { 'an order exists': () => ({ id: '77' }) },
  };

  expect((await verifySender('shop', { ...options, samples: 2 })).interactions).toMatchObject([
    { ok: true, samples: 2 },
  ]);
  const expired = await verifySender('shop', { ...options, headers: { 'X-Key': 'old' } });
  expect(expired.interactions).toMatchObject([{ samples: 0, findings: [{ code: 'turned-away' }] }]);
  reply = { ...order, lines: [{ quantity: 1.5 }] };
  expect(codes(await verifySender('shop', options))).toEqual(['pact-mismatch /lines/0/quantity']);

  // Variables meant for another verifier must not filter the interaction away.
  const env = { PACT_DESCRIPTION: 'something else' };
  const command = await agentPact(['verify', '--sender', 'shop', '--url', url, '--json'], {
    cwd,
    env,
  });
  expect([command.status, codes(command.json)[0]]).toEqual([
    1,
    expect.stringMatching(/^(pact-mismatch|wrong-status)/),
  ]);
});

const xml = {
  type: 'Asynchronous/Messages',
  description: 'an order',
  contents: { content: '<order id="1"/>', contentType: 'application/xml', encoded: false },
};

test('an XML message goes to the stock verifier, from a function or a command', async () => {
  const { folders, cwd } = shopProject([xml]);
  const verify = (text) => verifySender('shop', { ...folders, sends: { 'an order': () => text } });
  expect((await verify('<order  id="1"></order>')).ok).toBe(true);
  expect((await verify('<order id="2"/>')).outcome).toBe('broken');
  const printed = await agentPact(
    ['verify', '--sender', 'shop', '--command', `echo '<order id="1"/>'`, '--json'],
    { cwd },
  );
  expect(printed.json.ok).toBe(true);
});

test('without Pact JS, only a pact that needs it is refused, and the error says what to install', async () => {
  const lifted = { description: 'an order', contents: { id: 1 } };
  const cwd = folderWith({
    'xml/p.json': pactOf('billing', 'shop', [xml]),
    'json/p.json': { ...pactOf('billing', 'shop', []), messages: [lifted], metadata: {} },
  });
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(cwd, 'node_modules', name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  }
  expect(readdirSync(join(cwd, 'node_modules'))).not.toContain('@pact-foundation');
  const verify = (pacts: string) =>
    run(
      process.execPath,
      [
        'dist/cli.cjs',
        'verify',
        '--sender',
        'shop',
        '--pacts',
        pacts,
        '--command',
        `echo '{"id":1}'`,
      ],
      { cwd, env: { NODE_PATH: '' } },
    );
  expect((await verify('json')).status).toBe(0);
  expect(await verify('xml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('npm install --save-dev @pact-foundation/pact'),
  });
});
