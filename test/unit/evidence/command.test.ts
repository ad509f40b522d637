import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contract, createHarness } from '../../../src/entries/index.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { receiver } from '../../../src/entries/testing.ts';
import { agentPact, CLI } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { CUSTOMER, serveShop, shopDocument, TOKEN } from './shop.ts';

const env = { AGENT_PACT_AUTH_BEARERAUTH: TOKEN };
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const toolFiles = (cwd: string) =>
  readdirSync(join(cwd, 'out')).filter((f) => f.startsWith('tools'));

async function setUp(files: Record<string, unknown> = {}) {
  const server = await serveShop();
  const cwd = folderWith({ 'api.json': shopDocument(), ...files });
  const run = (...args: string[]) => agentPact(['evidence', 'api.json', ...args], { cwd, env });
  const probes = ['--probe', 'GET /orders/1', '--probe', 'GET /orders?limit=2'];
  return {
    ...server,
    cwd,
    run,
    probe: (...args: string[]) => run('--base-url', server.url, ...probes, '--out', 'out', ...args),
    save: (document: object) => writeFileSync(join(cwd, 'api.json'), JSON.stringify(document)),
  };
}

const MISTAKES: [string, (order: any) => unknown][] = [
  ['type-disagrees /total', (order) => (order.properties.total = { type: 'string' })],
  ['value-disagrees /state', (order) => (order.properties.state.enum = ['open'])],
  ['required-but-absent /coupon', (order) => order.required.push('coupon')],
  ['undocumented-field /createdAt', (order) => delete order.properties.createdAt],
  ['type-disagrees /note', (order) => delete order.properties.note.nullable],
];

test('names five mistakes of a document, and emits no tools until the last is mended', async () => {
  const { cwd, probe, save } = await setUp();
  for (let mended = 0; mended < MISTAKES.length; mended++) {
    const document = shopDocument();
    for (const [, make] of MISTAKES.slice(mended)) make(document.components.schemas.Order);
    save(document);
    const { status, json } = await probe('--json');
    const found = json.findings.filter(({ operation }: any) => operation === 'getOrder');
    expect(found.map(({ code, path }: any) => `${code} ${path}`).toSorted()).toEqual(
      MISTAKES.slice(mended)
        .map(([name]) => name)
        .toSorted(),
    );
    expect(found.every(({ at }: any) => at.startsWith('/components/schemas/Order'))).toBe(true);
    expect([status, json.tools, toolFiles(cwd)]).toEqual([1, undefined, []]);
  }
  save(shopDocument());
  const { status, stdout } = await probe();
  expect(stdout).toContain('1 unseen: response 200 /coupon');
  expect(status).toBe(0);
  expect(toolFiles(cwd)).toHaveLength(4);
  const written = readdirSync(join(cwd, 'out')).map((file) => read(cwd, 'out', file));
  expect(written.join() + stdout).not.toMatch(new RegExp(`${TOKEN}|${CUSTOMER}|12\\.5`));
}, 60_000);

test('the tools of every format run in the harness, and hold only confirmed fields', async () => {
  const { cwd, url, probe } = await setUp();
  await probe();
  const run = async ({ id }: any) =>
    (
      await fetch(`${url}/v1/orders/${id}`, { headers: { authorization: `Bearer ${TOKEN}` } })
    ).json();
  for (const file of toolFiles(cwd)) {
    const text = read(cwd, 'out', file);
    expect(text).not.toMatch(/coupon|since|createOrder/);
    const tools = JSON.parse(text).tools.map((tool: any) => ({ tool, run }));
    const harness = createHarness('shopper', { tools });
    expect(await harness.call('getOrder', { id: 2 })).toMatchObject({ ok: true, value: { id: 2 } });
    expect(await harness.call('listOrders', { since: 'x' })).toMatchObject({ stage: 'schema' });
    expect(await harness.call('listOrders', { limit: 0 })).toMatchObject({ stage: 'schema' });
  }
}, 60_000);

test('a changed reference needs new evidence, and its old tools are withdrawn', async () => {
  const { cwd, run, probe, save } = await setUp();
  const check = async () => (await run('--out', 'out', '--check')).status;
  await probe();
  expect((await run('--out', 'out')).status).toBe(3);
  expect(await check()).toBe(0);
  writeFileSync(join(cwd, 'out/tools.mcp.json'), '{"tools":[]}');
  expect(await check()).toBe(1);
  await probe();

  const changed = shopDocument();
  changed.components.schemas.Order.properties.total.maximum = 100;
  save(changed);
  expect([await check(), toolFiles(cwd).length]).toEqual([1, 4]);
  const { status, json } = await run('--out', 'out', '--json');
  expect([status, json.findings[0].code, toolFiles(cwd)]).toEqual([1, 'stale-evidence', []]);
  await probe();
  expect(await check()).toBe(0);
}, 60_000);

test('a file that it did not write is left alone', async () => {
  const { cwd, probe } = await setUp({ 'out/tools.mcp.json': 'mine' });
  expect(await probe()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not written'),
  });
  expect(read(cwd, 'out/tools.mcp.json')).toBe('mine');
});

test('reads what record http wrote, and learns nothing from a refused request', async () => {
  const { cwd, url, run } = await setUp({
    'agent-pact.yaml': 'record:\n  routes:\n    POST /v1/orders: shop.order\n',
  });
  const proxy = spawn(process.execPath, [CLI, 'record', 'http', '--target', url], { cwd });
  onTestFinished(() => void proxy.kill());
  const address = await new Promise<string>((resolve) => {
    for (const stream of [proxy.stdout, proxy.stderr]) {
      stream.on('data', (chunk) => {
        const found = String(chunk)
          .match(/http:\/\/[\d.:]+/g)
          ?.find((each) => each !== url);
        if (found) resolve(found);
      });
    }
  });
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
  const call = async (path: string, body?: object) =>
    (
      await fetch(address + path, {
        headers,
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      })
    ).text();
  await call('/v1/orders/1');
  await call('/v1/orders/404');
  await call('/v1/orders', { total: 'much', coupon: 'X' });
  await call('/v1/orders', { total: 3, note: 'ring twice' });
  proxy.kill();
  await once(proxy, 'exit');

  const { json } = await run('traffic', '--json');
  expect(json).toMatchObject({ ok: true, calls: 4, unmatched: 0, findings: [] });
  const [create, get] = json.tools.mcp;
  expect(Object.keys(create.inputSchema.properties.body.properties)).toEqual(['total', 'note']);
  expect(get.inputSchema).toMatchObject({
    properties: { id: { type: 'integer' } },
    required: ['id'],
  });
}, 60_000);

test('a seed with its own probes needs no flag', async () => {
  const { url } = await serveShop();
  const seed = `\uFEFFname: Shop
baseUrl: ${url}/v1
auth: { env: SHOP_TOKEN }
types:
  Order: { id: integer, state: "'open' | 'packed'", note: string | null, coupon?: string }
operations:
  getOrder: { route: "GET /orders/:id", path: { id: integer }, returns: Order }
probes:
  - GET /orders/1`.replaceAll('\n', '\r\n');
  const cwd = folderWith({ 'my seed.yaml': seed });
  const run = (SHOP_TOKEN: string) =>
    agentPact(['evidence', 'my seed.yaml', '--json'], { cwd, env: { SHOP_TOKEN } });
  const { status, json } = await run(TOKEN);
  expect(status).toBe(0);
  expect(Object.keys(json.tools.mcp[0].outputSchema.properties)).toEqual(['id', 'state', 'note']);
  expect(json.operations[0].fields).toContainEqual({
    part: 'response 2XX',
    path: '/total',
    status: 'undocumented',
    seen: 1,
  });
  expect((await run('')).json.findings).toMatchObject([
    { fix: expect.stringContaining('SHOP_TOKEN') },
  ]);
}, 60_000);

test('a type that an msw test gave to a route is found through its pact', async () => {
  const body = { id: 1, total: 2, state: 'open' };
  const line = { from: 'shop', to: 'app', type: 'shop.order.result', body };
  const { cwd, run } = await setUp({ 'a.jsonl': line });
  expect((await run('a.jsonl', '--json')).json).toMatchObject({ ok: false, unmatched: 1 });
  const order = contract('shop.order', {
    request: { type: 'object' },
    response: { type: 'object' },
  });
  const url = 'https://shop.example/v1/orders/:id';
  await mockCalls(receiver('app', { pacts: join(cwd, 'pacts') }))
    .http(order, { to: 'shop', url, method: 'GET', examples: [{ response: body }] })
    .run(() => fetch(url.replace(':id', '7')));
  expect((await run('a.jsonl', '--json')).json.tools.mcp).toMatchObject([{ name: 'getOrder' }]);
}, 60_000);
