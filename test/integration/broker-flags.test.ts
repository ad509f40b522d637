import { expect, test } from 'vitest';
import { commandFor } from '../support/broker-command.ts';
import { brokerAt, spawnBroker, stockPact, type TestBroker } from '../support/broker.ts';
import { serve } from '../support/http-server.ts';

const BADGE = '/pacts/provider/shop/consumer/billing/latest/badge';
const DAY_MS = 86_400_000;

const start = (flags: string, env?: Record<string, string>) =>
  spawnBroker(`--db :memory: ${flags}`.trim().split(' '), env);

const webhook = (url: string, method = 'POST') => ({
  events: [{ name: 'contract_published' }],
  request: { method, url },
});

/** The newest delivery of a webhook that a new pact sets off. */
async function deliveryOf(broker: TestBroker, definition: object) {
  const { uuid } = await broker.call('POST', '/webhooks', definition);
  await broker.publish('billing', '1', [stockPact('billing', 'shop')]);
  return async () => (await broker.call('GET', `/webhooks/${uuid}/deliveries`)).deliveries[0];
}

test('each credential of the broker has its role, and the client sends it', async () => {
  const { url } = await start(
    '--write-token wt --write-username ci --write-password w:p --read-token rt --read-username guest --read-password rp',
  );
  const cli = commandFor(url);
  const refusals = {
    '--broker-token wt': undefined,
    '--broker-username ci --broker-password w:p': undefined,
    '--broker-token rt': 403,
    '--broker-username guest --broker-password rp': 403,
    '-u ci -p rp': 401,
  };
  await Promise.all(
    Object.entries(refusals).map(async ([flags, refusal], index) => {
      const { stderr } = await cli(`create-environment --name e${index} ${flags}`, refusal ? 2 : 0);
      if (refusal) expect(stderr).toContain(`answered ${refusal}`);
    }),
  );
  for (const flags of ['-k rt', '-u guest -p rp']) {
    const { json } = await cli(`list-environments --output json ${flags}`);
    expect(json._embedded.environments).toMatchObject([{ name: 'e0' }, { name: 'e1' }]);
  }
});

test.each([
  ['', 401, 401],
  ['--public-read', 200, 200],
  ['--public-badges', 401, 200],
  ['--public-read false --public-badges true', 401, 200],
])('with "%s" a stranger gets %i for a list and %i for a badge', async (flags, list, badge) => {
  // An empty variable must not turn a switch on.
  const { request } = await start(`--write-token wt ${flags}`, { AGENT_PACT_PUBLIC_READ: '' });
  const answers = await Promise.all([
    request('GET', '/pacticipants'),
    request('GET', BADGE),
    request('POST', '/environments', { name: 'prod' }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([list, badge, 401]);
});

test('--host is where it listens, and --base-url is what its links say', async () => {
  const proxy = `${await serve((_request, response) => response.end())}/broker`;
  const { url } = await start(`--host localhost --base-url ${proxy}`);
  expect(url).toMatch(/^http:\/\/localhost:\d+$/);
  expect((await brokerAt(url).call('GET', '/pacticipants'))._links.self.href).toBe(
    `${proxy}/pacticipants`,
  );
});

test('--allow-dangerous-contract-modification lets publish replace a pact, or --merge into it', async () => {
  const broker = await start('--allow-dangerous-contract-modification');
  const other = stockPact('billing', 'shop', 'merged');
  other.interactions[0]!.description = 'other';
  const cli = commandFor(broker.url, {
    'a.json': stockPact('billing', 'shop', 'replaced'),
    'b.json': other,
  });
  await broker.publish('billing', '1', [stockPact('billing', 'shop', 'first')]);
  await cli('publish a.json -e 1');
  await cli('publish b.json -e 1 --merge');
  const pact = await broker.call('GET', '/pacts/provider/shop/consumer/billing/version/1');
  expect(pact.interactions).toMatchObject([
    { contents: { content: 'replaced' } },
    { contents: { content: 'merged' } },
  ]);
});

test('--max-body-mib and --replay-days move their limits', async () => {
  const broker = await start('--max-body-mib 1 --replay-days 30');
  const cli = commandFor(broker.url, { 'a.json': stockPact('C', 'P', 'x'.repeat(2 ** 20)) });
  expect((await cli('publish a.json -e 1', 2)).stderr).toContain('limit of 1 MiB');

  await broker.environment('prod');
  const summaries = [29, 31].map((days) => {
    const end = new Date(Date.now() - days * DAY_MS).toISOString();
    const counts = { messages: 1, rejected: { count: 0, groups: [] } };
    const route = { from: 'P', to: 'C', type: 't', content: 'a'.repeat(40) };
    return { ...route, ...counts, window: { start: end, end } };
  });
  expect(
    await broker.call('POST', '/agent-pact/environments/prod/replay-summaries', { summaries }),
  ).toEqual({ stored: 1, expired: 1 });
});

test('--webhook-http, --webhook-method and --webhook-retries shape a delivery', async () => {
  const methods: unknown[] = [];
  const listener = await serve((request, response) => {
    methods.push(request.method);
    response.writeHead(500).end();
  });
  // This reaches the same listener, but does not count as loopback.
  const hook = webhook(listener.replace('127.0.0.1', '0.0.0.0'), 'PUT');
  const allowed = '--webhook-host 0.0.0.0 --webhook-method PUT';
  const [strict, broker] = await Promise.all([
    start(allowed),
    start(`${allowed} --webhook-http --webhook-retries 0,0`),
  ]);
  expect((await strict.request('POST', '/webhooks', hook)).text).toContain('--webhook-http');
  await expect
    .poll(await deliveryOf(broker, hook), { timeout: 10_000 })
    .toMatchObject({ status: 'failed', attempts: 3 });
  expect(methods).toEqual(['PUT', 'PUT', 'PUT']);
});

test('an empty variable leaves the default', async () => {
  const names = 'WEBHOOK_RETRIES WEBHOOK_METHOD REPLAY_DAYS PROOF_SECONDS MAX_BODY_MIB HOST';
  const env = Object.fromEntries(names.split(' ').map((name) => [`AGENT_PACT_${name}`, '']));
  const broker = await start('--webhook-host 127.0.0.1', env);
  const hook = webhook(await serve((_request, response) => response.writeHead(500).end()));
  await expect
    .poll(await deliveryOf(broker, hook), { timeout: 10_000 })
    .toMatchObject({ status: 'waiting', attempts: 1 });
});

test('a time for proofs that would overflow a timer is refused', async () => {
  await expect(start('--proof-seconds 9999999')).rejects.toThrow('did not start');
});
