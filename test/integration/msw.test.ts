import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ClientFactory } from '@a2a-js/sdk/client';
import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../src/contracts/contract.ts';
import { mockCalls } from '../../src/entries/msw.ts';
import { receiver } from '../../src/entries/testing.ts';
import { directionsOf } from '../../src/contracts/pact/directions.ts';
import { readPacts } from '../../src/contracts/pact/read-pacts.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

// A reserved name. msw answers every request in the process.
const ORIGIN = 'https://pricing.example';
const url = `${ORIGIN}/quotes`;
const quote = contract('quote', {
  request: z.object({ sku: z.string(), dryRun: z.boolean().optional() }),
  response: z.object({ total: z.number(), note: z.string().min(1).optional() }),
});
const pricing = { to: 'pricing', url, examples: [{ response: { total: 40, note: 'net' } }] };

function setUp() {
  const pacts = join(folderWith(), 'pacts');
  return {
    calls: mockCalls(receiver('shop', { pacts })),
    isWritten: () => existsSync(pacts),
    text: () => readFileSync(join(pacts, 'shop-pricing.json'), 'utf8'),
    interactions: () => readPacts(pacts)[0].interactions,
  };
}

const post = (body, init = {}, to = url) =>
  fetch(to, { method: 'POST', body: JSON.stringify(body), ...init });
const ask = async (body = { sku: 'tea' }) => (await post(body)).json();

describe('plain HTTP', () => {
  test('answers with the example and its variants, and writes an HTTP interaction', async () => {
    const { calls, interactions } = setUp();
    const { outcomes } = await calls.http(quote, pricing).run(ask);
    expect(outcomes.map(({ result }) => result)).toEqual([
      { total: 40, note: 'net' },
      { total: 40 },
      { total: 40, note: 'n' },
    ]);
    expect(interactions()).toMatchObject([
      {
        source: { type: 'Synchronous/HTTP' },
        http: { method: 'POST', path: '/quotes', status: 200 },
        request: { examples: [{ sku: 'tea' }] },
        response: { examples: [{ total: 40, note: 'net' }] },
      },
    ]);
  });

  test('catches code that needs an optional field', async () => {
    const { calls, isWritten } = setUp();
    const running = calls.http(quote, pricing).run(async () => (await ask()).note.trim());
    await expect(running).rejects.toThrow('/note absent');
    expect(isWritten()).toBe(false);
  });

  test('catches a renamed field that msw alone lets through, though the code ignores the reply', async () => {
    const { calls, isWritten } = setUp();
    const running = calls.http(quote, pricing).run(() => post({ sku: 'tea', dry_run: true }));
    await expect(running).rejects.toThrow(/\/dry_run .* Rename it to dryRun/);
    expect(isWritten()).toBe(false);
  });

  test.each([
    ['another path', () => post({}, {}, `${ORIGIN}/orders`), 'Nothing expects the request POST'],
    [
      'another origin',
      () => fetch('https://clock.example/quotes'),
      'Nothing expects the request GET',
    ],
    ['another method', () => fetch(url), 'Nothing expects the request GET'],
    ['a body that is not JSON', () => post({}, { body: 'sku=tea' }), 'is not valid JSON'],
  ])('fails on %s', async (_, stray, message) => {
    const running = setUp()
      .calls.http(quote, pricing)
      .run(() => Promise.all([ask(), stray()]));
    await expect(running).rejects.toThrow(message);
  });

  test('fails on an expectation that is never used', async () => {
    const { calls, isWritten } = setUp();
    const running = calls
      .http(quote, pricing)
      .http(quote, { ...pricing, url: `${url}/2` })
      .run(ask);
    await expect(running).rejects.toThrow(`never made the request that it expects: POST ${url}/2`);
    expect(isWritten()).toBe(false);
  });

  test('answers expectations of one address in order, and keeps error replies apart', async () => {
    const { calls, interactions } = setUp();
    const busy = {
      to: 'pricing',
      url,
      state: 'busy',
      status: 503,
      error: z.object({ retry: z.boolean() }),
    };
    const { result } = await calls
      .http(quote, { ...busy, responseHeaders: { 'Retry-After': '1' } })
      .http(quote, pricing)
      .run(async () => [(await post({ sku: 'a' })).status, (await post({ sku: 'a' })).status]);
    expect(result).toEqual([503, 200]);
    const routes = interactions()
      .flatMap(directionsOf)
      .map(({ route }) => route.type);
    expect(routes).toEqual(['quote', 'quote.result', 'quote', 'quote.error.503']);
    expect(interactions()[1].http.responseHeaders['retry-after']).toBe('1');
  });

  test('checks the path and query of a request without a body', async () => {
    const stock = contract('stock', {
      request: z.object({ sku: z.string(), pageSize: z.coerce.number().optional() }),
      response: z.object({ left: z.int() }),
    });
    const options = { to: 'pricing', method: 'get', url: `${ORIGIN}/stock/:sku` };
    const { calls, interactions } = setUp();
    await calls.http(stock, options).run(() => fetch(`${ORIGIN}/stock/green%20tea?pageSize=5`));
    expect(interactions()[0]).toMatchObject({
      http: { method: 'GET', path: '/stock/green%20tea', query: { pageSize: ['5'] } },
      request: { examples: [] },
    });
    const renamed = setUp()
      .calls.http(stock, options)
      .run(() => fetch(`${ORIGIN}/stock/tea?page_size=5`));
    await expect(renamed).rejects.toThrow('Rename it to pageSize');
  });

  test('requires the headers that it names', async () => {
    const running = setUp()
      .calls.http(quote, { ...pricing, headers: { 'X-Tenant': 'a' } })
      .run(ask);
    await expect(running).rejects.toThrow('has no x-tenant header');
  });

  test('writes no credential, wherever it travels', async () => {
    const secret = `s${randomUUID().replaceAll('-', '')}`;
    const login = contract('login', {
      request: z.object({ user: z.string(), apiKey: z.string().regex(/^\w{33}$/) }),
      response: z.object({ accessToken: z.string() }),
    });
    const headers = { authorization: `Bearer ${secret}`, 'x-api-key': secret, 'x-tenant': 'acme' };
    const { calls, text } = setUp();
    await calls
      .http(login, {
        to: 'pricing',
        url: `${url}/:token`,
        examples: [{ response: { accessToken: secret } }],
        headers,
        responseHeaders: { 'set-cookie': secret },
      })
      .run(() =>
        post(
          { user: 'shop', apiKey: secret },
          { headers: { ...headers, cookie: secret, 'x-anything': secret } },
          `${url}/${secret}?access_token=${secret}&key=${secret}&page=2`,
        ),
      );
    expect(text()).not.toContain(secret);
    expect(text()).toMatch(/"x-tenant"[^]*"page"/);
  });

  test("shares the test's own server, and leaves it as it was", async () => {
    const server = setupServer(
      http.get('https://clock.example/time', () => HttpResponse.json(12)),
      http.post(url, () => HttpResponse.json('mine')),
    );
    server.listen();
    onTestFinished(() => server.close());
    const code = async () => [
      await (await fetch('https://clock.example/time')).json(),
      (await ask()).total,
    ];
    const { result } = await setUp().calls.http(quote, pricing).run(code, { server });
    expect(result).toEqual([12, 40]);
    expect(await ask()).toBe('mine');
  });
});

test('verify checks the real callee at a URL against the pact', async () => {
  const pacts = folderWith();
  await mockCalls(receiver('shop', { pacts })).http(quote, pricing).run(ask);
  let reply;
  const callee = createServer((_, response) => {
    response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void callee.close());
  await once(callee, 'listening');
  const at = `http://127.0.0.1:${callee.address().port}`;
  const verify = () => agentPact(['verify', '--sender', 'pricing', '--pacts', pacts, '--url', at]);

  reply = { total: 7 };
  expect((await verify()).status).toBe(0);
  reply = { total: '7' };
  expect(await verify()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('without quotes'),
  });
});

const MCP_CLIENTS = {
  'SDK 1': () => [
    new Client({ name: 'shop', version: '1' }),
    new StreamableHTTPClientTransport(new URL(url)),
  ],
  'SDK 2': () => [
    new v2.Client({ name: 'shop', version: '1' }),
    new v2.StreamableHTTPClientTransport(new URL(url)),
  ],
  'SDK 2 without initialize': () => [
    new v2.Client(
      { name: 'shop', version: '1' },
      { versionNegotiation: { mode: { pin: '2026-07-28' } } },
    ),
    new v2.StreamableHTTPClientTransport(new URL(url)),
  ],
};

describe.each(Object.entries(MCP_CLIENTS))('MCP with %s', (_, create) => {
  async function callTool(name, args) {
    const [client, transport] = create();
    await client.connect(transport);
    try {
      expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(['quote']);
      return (await client.callTool({ name, arguments: args })).structuredContent;
    } finally {
      await client.close();
    }
  }

  test('answers a tool call and writes it as a call', async () => {
    const { calls, interactions } = setUp();
    const { outcomes } = await calls
      .mcp(quote, pricing)
      .run(() => callTool('quote', { sku: 'tea' }));
    expect(outcomes.map(({ result }) => result)).toContainEqual({ total: 40 });
    expect(interactions()).toMatchObject([
      { kind: 'call', type: 'quote', transport: { protocol: 'mcp', path: '/quotes' } },
    ]);
  });

  test.each([
    ['quote', { sku: 'tea', dry_run: true }, 'Rename it to dryRun'],
    ['order', {}, 'the tool order'],
  ])('fails on %s with %j', async (name, args, message) => {
    await expect(
      setUp()
        .calls.mcp(quote, pricing)
        .run(() => callTool(name, args)),
    ).rejects.toThrow(message);
  });
});

describe('A2A', () => {
  const request = (value) => ({
    message: { messageId: 'm', role: 1, parts: [{ content: { $case: 'data', value } }] },
  });
  const connect = () => new ClientFactory().createFromUrl(ORIGIN);

  test('answers the SDK with a message', async () => {
    const { calls, interactions } = setUp();
    const { result } = await calls
      .a2a(quote, pricing)
      .run(async () => (await connect()).sendMessage(request({ sku: 'tea' })));
    expect(result.parts[0].content.value).toEqual({ total: 40, note: 'net' });
    expect(interactions()).toMatchObject([
      { kind: 'call', transport: { protocol: 'a2a' }, request: { examples: [{ sku: 'tea' }] } },
    ]);
  });

  test('streams a finished task to the SDK', async () => {
    const { result } = await setUp()
      .calls.a2a(quote, { ...pricing, reply: 'task' })
      .run(async () => {
        const events = [];
        for await (const event of (await connect()).sendMessageStream(request({ sku: 'tea' })))
          events.push(event);
        return events;
      });
    expect(result[0].payload.value.artifacts[0].parts[0].content.value.total).toBe(40);
  });

  test('answers version 0.3 in its own form', async () => {
    const message = { role: 'user', parts: [{ kind: 'data', data: { sku: 'tea' } }] };
    const { result } = await setUp()
      .calls.a2a(quote, pricing)
      .run(() => ask({ jsonrpc: '2.0', id: 1, method: 'message/send', params: { message } }));
    expect(result.result).toMatchObject({
      kind: 'message',
      role: 'agent',
      parts: [{ kind: 'data', data: { total: 40 } }],
    });
  });

  test('catches a renamed field in a data part', async () => {
    const running = setUp()
      .calls.a2a(quote, pricing)
      .run(async () => (await connect()).sendMessage(request({ sku: 'tea', dry_run: true })));
    await expect(running).rejects.toThrow('Rename it to dryRun');
  });
});
