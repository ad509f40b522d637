import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { objectWith, pactOf } from '../../support/pacts.ts';
import { QUOTE_SCHEMAS, recorded, startProxy } from '../../support/recording.ts';
import { serveShop, shopDocument, TOKEN } from '../evidence/shop.ts';
import { BAD, GOOD, line, ORDER, PACTS, pactWith } from '../replay/support.ts';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** Runs a command line, split at its spaces, in a folder with these files. */
async function runWith(files: Record<string, unknown>, command: string, env = {}) {
  const cwd = folderWith(files);
  return { cwd, ...(await agentPact(command.split(' '), { cwd, env })) };
}

describe('diff', () => {
  const id = { id: { type: 'string' } };
  const FILES = {
    'loose.json': objectWith(id, { required: [] }),
    'strict.json': objectWith(id),
    'closed.json': objectWith(id, { additionalProperties: false }),
  };

  test.each([
    ['loose.json strict.json --role receiver', 1],
    ['loose.json strict.json --role sender', 0],
    ['loose.json strict.json --role both', 1],
    ['strict.json loose.json --role receiver', 0],
    ['strict.json loose.json --role both', 1],
    ['strict.json closed.json', 1],
    ['strict.json closed.json --declared-only', 0],
    ['strict.json loose.json --max-steps 1', 3],
  ])('%s exits with %i', async (args, status) => {
    expect(await runWith(FILES, `diff ${args}`)).toMatchObject({ status });
  });
});

test('infer --open allows fields that the traffic did not show', async () => {
  const inferred = async (flags: string) =>
    (await runWith({ 't.jsonl': GOOD }, `infer t.jsonl ${flags}`)).json.routes[0].schema;
  expect(await inferred('--json')).toHaveProperty('additionalProperties', false);
  expect(await inferred('--json --open')).not.toHaveProperty('additionalProperties');
});

test.each(['docs', 'zod'])('generate %s reads --pacts and --schemas', async (view) => {
  const files = {
    'p/billing-shop.json': pactWith(objectWith({ fromPact: {} })),
    's/shop/sends/refund.schema.json': objectWith({ fromSchema: {} }),
  };
  const { cwd } = await runWith(files, `generate ${view} --pacts p --schemas s --out out`);
  const written = readdirSync(join(cwd, 'out'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => read(parentPath, name));
  expect(written.join()).toContain('fromPact');
  expect(written.join()).toContain('fromSchema');
});

test('generate zod --name names the package', async () => {
  const { cwd } = await runWith(QUOTE_SCHEMAS, 'generate zod --name @shop/contracts');
  expect(JSON.parse(read(cwd, 'contracts/package.json')).name).toBe('@shop/contracts');
});

test.each([
  'verify --sender shop --command cat<order.json',
  'replay t.jsonl',
  'generate docs',
  'generate zod',
])('%s signs in to a broker with a token or a password', async (command) => {
  const secrets = { writeToken: 'token', readUsername: 'reader', readPassword: 'password' };
  const broker = await startTestBroker(secrets);
  await broker.publish('billing', '1', [pactWith()], { branch: 'main' });
  const cwd = folderWith({ 't.jsonl': GOOD, 'order.json': { amount: 1 } });
  const args = [...command.split(' '), '--broker-base-url', broker.url];
  const status = async (flags: string) =>
    (await agentPact([...args, ...flags.split(' ')], { cwd })).status;
  expect(await status('--broker-token token')).toBe(0);
  expect(await status('--broker-username reader --broker-password password')).toBe(0);
});

/** A folder `p` with a pact that gives the type `fetch` to a route. */
const ROUTED = {
  'p/billing-shop.json': pactOf('billing', 'shop', [
    {
      type: 'Synchronous/HTTP',
      description: 'fetch',
      request: { method: 'GET', path: '/v1/orders/1' },
      response: { status: 200 },
      comments: { agentPact: { format: 1, type: 'fetch', request: {}, response: {} } },
    },
  ]),
};

test('record http --pacts names a route after its interaction', async () => {
  const target = await serve((_, response) =>
    response.setHeader('content-type', 'application/json').end('{}'),
  );
  const proxy = await startProxy(target, ['--pacts', 'p'], ROUTED);
  await (await fetch(`${proxy.url}/v1/orders/1`)).text();
  await proxy.stop();
  expect(recorded(proxy.dir).at(-1).type).toBe('fetch.result');
});

describe('evidence', () => {
  function probing(url: string, flags: string, probes: unknown[], document = shopDocument()) {
    const command = `evidence api.json --json --probes probes.json --base-url ${url} ${flags}`;
    const files = { 'api.json': document, 'probes.json': probes };
    return runWith(files, `${command} --auth bearerAuth=SHOP_TOKEN`, { SHOP_TOKEN: TOKEN });
  }

  test('--auth, --allow-method and --only make one tool of a POST', async () => {
    const { url, requests } = await serveShop();
    const probes = [{ request: 'POST /orders', body: { total: 3 } }];
    const { status, json } = await probing(url, '--allow-method POST --only createOrder', probes);
    expect([status, requests]).toEqual([0, ['POST /v1/orders']]);
    expect(json.operations).toMatchObject([{ name: 'createOrder', calls: 1 }]);
  });

  test('--warn lets tools be made, without the contradicted field', async () => {
    const document = shopDocument();
    document.components.schemas.Order.properties.total = { type: 'string' };
    const { url } = await serveShop();
    const flags = '--warn type-disagrees --out out';
    const { status, json, cwd } = await probing(url, flags, ['GET /orders/1'], document);
    expect(status).toBe(0);
    expect(json.findings).toMatchObject([{ code: 'type-disagrees', severity: 'warning' }]);
    const [{ outputSchema }] = JSON.parse(read(cwd, 'out/tools.mcp.json')).tools;
    expect(outputSchema.properties).toHaveProperty('id');
    expect(outputSchema.properties).not.toHaveProperty('total');
  });

  test('--timeout is in seconds', async () => {
    const { stdout } = await probing(await serve(() => {}), '--timeout 1', ['GET /orders']);
    expect(stdout).toContain('within 1000 ms');
  });

  test('--to and --pacts choose and name the recorded calls', async () => {
    const reply = (from: string, body: unknown) => line(body, { from, type: 'fetch.result' });
    const traffic = reply('shop', { id: 1, total: 2, state: 'open' }) + reply('other', {});
    const files = { ...ROUTED, 'api.json': shopDocument(), 't.jsonl': traffic };
    const { json } = await runWith(files, 'evidence api.json t.jsonl --to shop --pacts p --json');
    expect(json).toMatchObject({ ok: true, calls: 1, unmatched: 0 });
  });
});

describe('replay', () => {
  const replay = (traffic: string, flags: string, env = {}) =>
    runWith({ ...PACTS, 't.jsonl': traffic }, `replay t.jsonl ${flags}`, env);

  test('--schemas is where the published schemas are', async () => {
    const files = { 's/shop/sends/order.schema.json': ORDER, 't.jsonl': BAD };
    const { json } = await runWith(files, 'replay t.jsonl --schemas s --json');
    expect(json).toMatchObject({ violations: 1, unmatched: 0 });
  });

  test.each([
    ['--until 2027-01-31T09:30:00Z', { time: '2027-01-31T09:29:59.999Z' }],
    ['--from mall --from st*', { from: 'store' }],
    ['--to audit', { to: 'audit' }],
    ['--type refund', { type: 'refund' }],
  ])('%s leaves the other messages out', async (flags, chosen) => {
    const { json } = await replay(BAD + line({ amount: 1 }, chosen), `${flags} --json`);
    expect(json).toMatchObject({ messages: 1, violations: 0 });
  });

  test('only --values shows an offending value', async () => {
    const traffic = line({ amount: 'twelve' });
    expect((await replay(traffic, '--threads 1')).stdout).not.toContain('twelve');
    expect((await replay(traffic, '--values')).stdout).toContain('twelve');
  });

  test('--junit, --markdown and --github report the finding', async () => {
    const flags = '--junit r.xml --markdown r.md --github';
    const { cwd, stdout } = await replay(BAD, flags, { GITHUB_ACTIONS: undefined });
    expect(read(cwd, 'r.xml')).toMatch(/<failure[^]*\/amount/);
    expect(read(cwd, 'r.md')).toContain('/amount');
    expect(stdout).toMatch(/^::error.*\/amount/m);
  });

  test('--metrics-host is refused without a port', async () => {
    const { status, stderr } = await replay(GOOD, '--metrics-host 127.0.0.1');
    expect([status, stderr]).toEqual([2, expect.stringContaining('needs --metrics-port')]);
  });

  test('--no-progress and --no-github silence a long run in GitHub Actions', async () => {
    const fastClock = 'data:text/javascript,let%20t=0;performance.now=()=>t+=20000';
    const env = { GITHUB_ACTIONS: 'true', NODE_OPTIONS: `--import=${fastClock}` };
    expect((await replay(BAD, '--json', env)).stderr).toMatch(/Replayed 1 line[^]*::error/);
    const silent = await replay(BAD, '--json --no-progress --no-github', env);
    expect(silent).toMatchObject({ status: 1, stderr: '' });
  });
});
