import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../src/contracts/contract.ts';
import { verifySender } from '../../src/entries/testing.ts';
import { startTestBroker } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import { callOf, messageOf, objectWith, pactOf } from '../support/pacts.ts';

const Order = objectWith({ id: { type: 'string' } });
const good = () => ({ id: 'a' });

/** A broker at which billing 1, which has these interactions with shop, is in production. */
async function brokerWith(interactions = [messageOf('order', Order)], settings = {}) {
  const broker = await startTestBroker(settings);
  await broker.publish('billing', '1', [pactOf('billing', 'shop', interactions)], {
    branch: 'main',
  });
  await broker.deploy('billing', '1');
  const schemas = join(folderWith(), 'schemas');
  const verify = (order, { broker: more = {}, ...options } = {}) =>
    verifySender('shop', {
      schemas,
      sends: { order },
      broker: { baseUrl: broker.url, publish: true, version: 's1', branch: 'main', ...more },
      ...options,
    });
  async function asked(agent = 'shop', version = 's1') {
    const { summary, matrix } = await broker.matrix(agent, version);
    return { deployable: summary.deployable, route: matrix[0]?.agentPact?.routes[0] };
  }
  const waive = (waivers) => broker.publish('billing', '1', [], { agentPact: { waivers } });
  return { broker, verify, asked, waive };
}

test('results carry their sample counts, and a rerun does not erase a failure', async () => {
  const { verify, asked } = await brokerWith();
  await verify({ produce: good, samples: 5 });
  expect(await asked()).toMatchObject({
    deployable: true,
    route: { tested: { samples: 5, failed: 0 } },
  });
  await verify({ produce: () => ({ id: 1 }) });
  await verify({ produce: good, samples: 4 });
  expect(await asked()).toMatchObject({
    deployable: false,
    route: { tested: { samples: 10, failed: 1 } },
  });
});

test('a timeout is no sample: it publishes no verdict, and a later run settles it', async () => {
  const { verify, asked } = await brokerWith();
  const { notices } = await verify({ produce: () => new Promise(() => {}), timeout: 1 });
  expect(notices).toContainEqual(expect.stringContaining('undecided'));
  expect((await asked()).deployable).toBeNull();
  await verify(good);
  expect(await asked()).toMatchObject({ deployable: true, route: { tested: { samples: 1 } } });
});

test("a break that the broker's proof has no time for stands until it is waived itself", async () => {
  const { verify, asked, waive } = await brokerWith(
    [messageOf('order', Order), messageOf('refund', Order)],
    { proofSeconds: 0.001 },
  );
  const many = Array.from({ length: 3000 }, (_, n) => [`f${n}`, z.string().optional()]);
  const loose = contract(
    'refund',
    z.object({ ...Object.fromEntries(many), id: z.string().optional() }),
  );
  const sends = { order: () => ({ id: 1 }), refund: { contract: loose, produce: good } };
  const waiver = {
    from: 'shop',
    to: 'billing',
    path: '/id',
    reason: 'known',
    expires: '2999-01-01',
  };
  const waivers = [{ ...waiver, type: 'order', code: 'wrong-type' }];
  await waive(waivers);
  await verify(good, { sends });
  expect((await asked()).deployable).toBe(false);
  waivers.push({ ...waiver, type: 'refund', code: 'missing-field' });
  await waive(waivers);
  expect((await asked()).deployable).toBe(true);
});

test('a forgotten header is no sample either', async () => {
  const { verify, asked } = await brokerWith();
  const url = await serve(({ headers }, response) =>
    response.writeHead(headers.authorization ? 200 : 401).end(JSON.stringify(good())),
  );
  expect((await verify(good, { sends: undefined, url })).outcome).toBe('undecided');
  await verify(good, { sends: undefined, url, headers: { Authorization: 'Bearer t' } });
  expect(await asked()).toMatchObject({ deployable: true, route: { tested: { samples: 1 } } });
});

test("a receiver's pacts are told apart by version, and a variable picks one", async () => {
  const { broker, verify } = await brokerWith();
  const next = pactOf('billing', 'shop', [messageOf('order', objectWith({}))]);
  await broker.publish('billing', '2', [next], { branch: 'main' });
  const { interactions } = await verify(good);
  expect(interactions.map((each) => each.receiverVersions)).toEqual([['1'], ['2']]);

  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('AGENT_PACT_PACT_URL', interactions[1].pact);
  expect((await verify(good)).interactions).toMatchObject([{ pact: interactions[1].pact }]);
});

test("the current version's schemas come from the broker, also when nothing is published", async () => {
  const { verify } = await brokerWith();
  await verify({
    contract: contract('order', z.object({ id: z.string().nullable() })),
    produce: good,
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('AGENT_PACT_APP_VERSION', 's1');
  const elsewhere = { schemas: folderWith(), broker: { publish: false, version: undefined } };
  expect((await verify(good, elsewhere)).interactions).toMatchObject([
    { failed: 0, ok: false, proof: { verdict: 'breaking' } },
  ]);
});

test("the published schema and its samples let a proof answer for a receiver's next pact", async () => {
  const { broker, verify, asked } = await brokerWith();
  await verify({ contract: contract('order', z.object({ id: z.string().min(1) })), produce: good });
  await broker.deploy('shop', 's1');
  const stricter = objectWith({ id: { type: 'string', minLength: 1 } });
  await broker.publish('billing', '2', [pactOf('billing', 'shop', [messageOf('order', stricter)])]);
  expect(await asked('billing', '2')).toMatchObject({
    deployable: true,
    route: { proved: { status: 'proved' } },
  });
});

test("the receiver's waivers and the sender's declaredOnly count in verify and at the broker", async () => {
  const { verify, asked, waive } = await brokerWith([
    messageOf('order', { ...Order, additionalProperties: false }),
  ]);
  const waiver = {
    from: 'shop',
    to: 'billing',
    type: 'order',
    code: 'missing-field',
    path: '/id',
    reason: 'known',
    expires: '2999-01-01',
  };
  const send = { contract: contract('order', Order), produce: () => ({}) };
  await waive([waiver]);
  expect((await verify(send, { declaredOnly: true })).ok).toBe(true);
  expect(await asked()).toMatchObject({
    deployable: true,
    route: { tested: { status: 'waived' } },
  });
});

test("a break that only the contract's own validator shows is a no at the broker too", async () => {
  const { verify, asked } = await brokerWith([
    callOf('order', { request: Order, response: Order, example: good() }),
  ]);
  const request = z.object({ id: z.string().refine((id) => id !== 'a') });
  const send = {
    contract: contract('order', { request, response: z.object({ id: z.string() }) }),
    produce: good,
  };
  expect((await verify(send)).outcome).toBe('broken');
  expect((await asked()).deployable).toBe(false);
});

test('selectors choose pacts; pending and work-in-progress ones are published but do not count', async () => {
  const { broker, verify } = await brokerWith();
  const wish = pactOf('billing', 'shop', [messageOf('order', objectWith({ total: true }))]);
  await broker.publish('billing', '2', [wish], { branch: 'totals' });
  const selectors = [{ branch: 'totals' }];
  expect((await verify(good, { broker: { selectors } })).outcome).toBe('broken');
  expect(await verify(good, { broker: { selectors, enablePending: true } })).toMatchObject({
    ok: true,
    interactions: [{ ok: false, pending: true }],
  });
  const withWip = await verify(good, { broker: { includeWipSince: '2020-01-01' } });
  expect([withWip.ok, withWip.interactions.filter(({ ok }) => !ok).length]).toEqual([true, 1]);
});

test("a credential in a sender's error does not reach the broker", async () => {
  const { verify, asked } = await brokerWith();
  const refusal = new Error('refused: Bearer abcdef0123456789abcdef');
  await verify(({ sample }) => (sample === 0 ? Promise.reject(refusal) : good()));
  const { message } = (await asked()).route.tested.findings[0];
  expect([message.includes('refused'), message.includes('abcdef')]).toEqual([true, false]);
});

test('the command fetches and publishes, and keeps its report when the broker refuses', async () => {
  const { broker, asked } = await brokerWith();
  const args = [
    'verify',
    '--sender',
    'shop',
    '--command',
    `echo '{"id":"a"}'`,
    '--json',
    '--publish',
    '--provider-version',
    's1',
  ];
  const verify = (schema) =>
    agentPact(args, {
      cwd: folderWith({ 'schemas/shop/sends/order.schema.json': schema }),
      env: { PACT_BROKER_BASE_URL: broker.url },
    });
  expect((await verify(Order)).status).toBe(0);
  expect(await asked()).toMatchObject({
    deployable: true,
    route: { proved: { status: 'proved' } },
  });
  const changed = await verify({ ...Order, maxProperties: 1 });
  expect(changed).toMatchObject({
    status: 2,
    json: { ok: true },
    stderr: expect.stringContaining('not published'),
  });
});
