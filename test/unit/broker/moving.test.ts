import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { rolloutOf } from '../../../src/broker/client/rollout.ts';
import { pipelineOf } from '../../../src/cli/commands/init/workflow.ts';
import { startTestBroker, stockPact } from '../../support/broker.ts';
import { agentPact, CLI, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { startStockBroker, stockState } from '../../support/stock-broker.ts';

const importFrom = (url, db, env = {}, ...flags) =>
  agentPact(['broker', 'import', '--from-pact-broker', url, '--db', db, '--json', ...flags], {
    env,
  });
const numbers = (list) => list._embedded.versions.map(({ number }) => number);
const liveIn = async (broker, kind = 'deployed', state = 'currently-deployed') => {
  const { uuid } = await broker.environment('prod');
  const { _embedded } = await broker.call('GET', `/environments/${uuid}/${kind}-versions/${state}`);
  return _embedded[`${kind}Versions`]
    .map(({ _embedded: { pacticipant, version } }) => `${pacticipant.name} ${version.number}`)
    .sort();
};

function stockFleet() {
  const state = stockState();
  const pact = (body) => JSON.stringify(stockPact('Web/UI', 'shop', body));
  state.agents = { 'web/ui': { mainBranch: 'trunk', labels: ['front'] }, shop: {}, idle: {} };
  state.contents = { a: pact({ price: 7 }).replace('7', '1.0'), b: pact({ id: 2 }) };
  const web = (number, minute, content, more = {}) => ({
    agent: 'web/ui',
    number,
    minute,
    pacts: { shop: content },
    ...more,
  });
  state.versions = [
    web('1', 1, 'a', { branches: ['trunk'], tags: ['prod'] }),
    web('2+x', 2, 'a', { branches: ['trunk'], heads: ['trunk'] }),
    web('3', 3, 'b', { branches: ['trunk'] }),
    { agent: 'shop', number: '1', minute: 4, branches: ['main'], heads: ['main'] },
    { agent: 'shop', number: '2', minute: 6, branches: ['later'], heads: ['later'] },
  ];
  state.results = [
    { content: 'a', number: '1', success: true, minute: 5 },
    { content: 'b', number: '1', success: false, minute: 5 },
    { content: 'b', number: '2', success: true, minute: 7 },
  ];
  state.placements = [
    { uuid: 'd1', kind: 'deployed', agent: 'shop', number: '1', minute: 8 },
    { uuid: 'r1', kind: 'released', agent: 'web/ui', number: '1', minute: 9 },
  ];
  state.answers = {
    'web/ui 3 prod': false,
    'web/ui 1 latest': null,
    'web/ui 2+x latest': null,
    'shop 1 latest': false,
    'shop 2 prod': null,
  };
  return state;
}

test('a stock broker is copied whole, with its order and its times, and again later', async () => {
  const state = stockFleet();
  const stock = await startStockBroker(state);
  const db = join(folderWith(), 'new.sqlite');
  const ofNewBroker = { PACT_BROKER_BASE_URL: 'https://new.example', PACT_BROKER_TOKEN: 'new' };
  const first = await importFrom(stock.url, db, ofNewBroker);
  expect(first.json, first.stderr).toEqual({
    ok: true,
    added: { agents: 3, versions: 5, pacts: 3, results: 3, environments: 1, live: 2 },
    compared: 10,
    differences: [],
  });
  expect(new Set(stock.requests.map((each) => `${each.method} ${each.authorization}`))).toEqual(
    new Set(['GET undefined']),
  );

  const broker = await startTestBroker({ db });
  const get = (path) => broker.call('GET', `/pacticipants/web%2Fui${path}`);
  expect(await get('')).toMatchObject({
    mainBranch: 'trunk',
    displayName: 'WEB/UI',
    _embedded: { labels: [{ name: 'front' }] },
  });
  expect(numbers(await get('/versions'))).toEqual(['3', '2+x', '1']);
  expect((await get('/branches/trunk/latest-version')).number).toBe('2+x');
  expect((await get('/latest-version/prod')).createdAt).toMatch('2025-03-01T09:01:00');
  const pact = await broker.request('GET', '/pacts/provider/shop/consumer/web%2Fui/version/1');
  expect(pact.text).toContain('"price":1.0');
  expect(
    await broker.call('GET', pact.body._links['pb:latest-verification-results'].href),
  ).toMatchObject({ success: true, buildUrl: 'https://ci.example/7' });
  // It passed on main before the branch "later" began, so a failure there counts.
  const [selected] = await broker.forVerification('shop', {
    providerVersionBranch: 'later',
    consumerVersionSelectors: [{ mainBranch: true }],
  });
  expect(selected.verificationProperties.pending).toBe(false);

  // Meanwhile: a new result, a rollback of a tag, a release that ends, and a deployment here.
  state.results.push({ content: 'a', number: '2', success: false, minute: 20 });
  state.versions[0].tags = [];
  state.placements[1].isLive = false;
  await broker.deploy('shop', '2');
  const second = await importFrom(stock.url, db, {}, '--broker-token', 'old');
  expect(stock.requests.at(-1)!.authorization).toBe('Bearer old');
  expect(second.json.added).toEqual({
    agents: 0,
    versions: 0,
    pacts: 0,
    results: 1,
    environments: 0,
    live: 0,
  });
  expect(second.status).toBe(1);
  expect(second.json.differences).toContainEqual({
    agent: 'web/ui',
    version: '3',
    environment: 'prod',
    there: 'no',
    here: 'yes',
  });
  expect(await liveIn(broker)).toEqual(['shop 2']);
  expect(await liveIn(broker, 'released', 'currently-supported')).toEqual([]);
  expect((await broker.request('GET', '/pacticipants/web%2Fui/latest-version/prod')).status).toBe(
    404,
  );
});

test('a later import leaves what a team has done here since it moved', async () => {
  const state = stockFleet();
  const stock = await startStockBroker(state);
  const db = join(folderWith(), 'new.sqlite');
  await importFrom(stock.url, db);
  const broker = await startTestBroker({ db });
  const call = (method, path, body?) => broker.call(method, `/pacticipants/web%2Fui${path}`, body);

  // The last things that happened there.
  const late = { agent: 'web/ui', minute: 30, branches: ['trunk'], tags: ['beta'] };
  state.versions[1].heads = [];
  state.versions.push({ ...late, number: '4', heads: ['trunk'], pacts: { shop: 'b' } });
  state.versions[2].pacts.shop = 'a';
  state.placements[0].isLive = state.placements[1].isLive = false;
  state.placements.push({ uuid: 'd2', kind: 'deployed', agent: 'shop', number: '2', minute: 31 });
  // Then here: a version, tags, a rollback to what is still on record, and a new name for prod.
  const more = { branch: 'trunk', tags: ['beta'] };
  await broker.publish('web/ui', '5', [stockPact('web/ui', 'shop', { id: 5 })], more);
  await broker.verify(['web/ui', '5'], ['shop', '1'], false);
  await call('DELETE', '/versions/1/tags/prod');
  await call('PUT', '/versions/3/tags/kept');
  await call('PATCH', '', { mainBranch: 'trunk', displayName: 'Web' });
  await broker.deploy('shop', '1');
  await broker.deploy('web/ui', '5');
  await broker.release('web/ui', '1');
  const rename = (name) => broker.call('PUT', '/environments/e1', { name, production: true });
  await rename('production');

  for (const versions of [1, 0]) {
    const { json, stderr } = await importFrom(stock.url, db);
    expect(json?.added, stderr).toMatchObject({ versions, pacts: versions, environments: 0 });
    expect(numbers(await call('GET', '/versions'))).toEqual(['5', '4', '3', '2+x', '1']);
    for (const head of ['/branches/trunk/latest-version', '/latest-version/beta'])
      expect((await call('GET', head)).number).toBe('5');
    expect((await call('GET', '/versions/1'))._embedded.tags).toEqual([]);
    expect((await call('GET', '/latest-version/kept')).number).toBe('3');
    expect((await call('GET', '')).displayName).toBe('Web');
  }
  await rename('prod');
  expect(await liveIn(broker)).toEqual(['shop 1', 'web/ui 5']);
  expect(await liveIn(broker, 'released', 'currently-supported')).toEqual(['web/ui 1']);
  for (const version of ['3', '5'])
    expect((await broker.matrix('web/ui', version)).summary.deployable).toBe(false);
});

test('an import that stops at a bad pact names it, and leaves no environment to say yes', async () => {
  const state = stockFleet();
  state.contents.b = '{"interactions":7}';
  const db = join(folderWith(), 'new.sqlite');
  const { status, stderr } = await importFrom((await startStockBroker(state)).url, db);
  expect([status, stderr]).toEqual([2, expect.stringContaining('The pact of web/ui 3 with shop')]);
  const broker = await startTestBroker({ db });
  expect((await broker.call('GET', '/environments'))._embedded.environments).toEqual([]);
});

test('one of our own brokers is copied through the same protocol, page by page', async () => {
  const old = await startTestBroker({ writeToken: 'secret' });
  const versions = Array.from({ length: 105 }, (_, index) => String(index));
  for (const number of versions)
    await old.publish('web', number, [stockPact('web', 'shop', { id: number < '5' })], {
      branch: 'main',
    });
  await old.verify(['web', '0'], ['shop', '1'], true);
  await old.verify(['web', '9'], ['shop', '1'], false);
  await old.deploy('shop', '1', { applicationInstance: 'eu' });
  await old.deploy('web', '9');
  const db = join(folderWith(), 'new.sqlite');
  const { json, stderr } = await importFrom(old.url, db, { PACT_BROKER_TOKEN: 'secret' });
  expect(json, stderr).toMatchObject({
    ok: true,
    added: { versions: 106, pacts: 105, results: 2 },
  });
  const broker = await startTestBroker({ db });
  expect(numbers(await broker.call('GET', '/pacticipants/web/versions?size=200'))).toEqual(
    versions.toReversed(),
  );
  expect(await liveIn(broker)).toEqual(['shop 1', 'web 9']);
  expect((await broker.matrix('shop', '1')).summary.deployable).toBe(false);
});

const permutations = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item) =>
        permutations(items.filter((other) => other !== item)).map((rest) => [item, ...rest]),
      );

test('an order is found exactly when trying them all finds one', () => {
  const agents = ['a', 'b', 'c', 'd'];
  const pairs = agents.flatMap((agent) =>
    agents.filter((other) => other !== agent).map((waitsFor) => ({ agent, waitsFor })),
  );
  const [orders, row] = [permutations(agents), { verificationResult: { success: false } }];
  const wrong = [];
  for (let bits = 0; bits < 2 ** pairs.length; bits++) {
    const waits = pairs.filter((_, index) => (bits >> index) & 1).map((each) => ({ ...each, row }));
    const isSafe = (order) =>
      waits.every((w) => order.indexOf(w.waitsFor) < order.indexOf(w.agent));
    const { order, circle } = rolloutOf(agents, waits as any);
    const isCircle =
      circle.length > 1 &&
      circle.every((w, i) => w.waitsFor === circle[(i + 1) % circle.length]!.agent);
    if (orders.some(isSafe) ? !(order?.length === 4 && isSafe(order)) : order || !isCircle)
      wrong.push(waits);
  }
  expect(wrong).toEqual([]);
});

/** Both go from 1 to 2, and the new versions work together. */
async function twoUpgrades(oldWebTakesNewShop: boolean | undefined) {
  const broker = await startTestBroker();
  for (const version of ['1', '2']) {
    await broker.publish('web', version, [stockPact('web', 'shop', { version })]);
    await broker.verify(['web', version], ['shop', version], true);
  }
  await broker.verify(['web', '2'], ['shop', '1'], false);
  if (oldWebTakesNewShop !== undefined)
    await broker.verify(['web', '1'], ['shop', '2'], oldWebTakesNewShop);
  for (const agent of ['web', 'shop']) await broker.deploy(agent, '1', {}, 'production');
  const env = { PACT_BROKER_BASE_URL: broker.url, AGENT_PACT_APP_VERSION: '2' };
  const cwd = folderWith();
  const ask = (...flags) =>
    agentPact(
      ['can-i-deploy', '-a', 'web', '-a', 'shop', '--to-environment', 'production', ...flags],
      { env, cwd },
    );
  return { broker, env, cwd, ask };
}

test('without a safe order it says which contract must widen, and --order stops the rollout', async () => {
  const { ask, cwd } = await twoUpgrades(false);
  const told = await ask('--markdown', 'comment.md');
  const remedy = 'The pact of web has to accept both versions of shop first.';
  expect([told.status, told.stdout]).toEqual([
    0,
    expect.stringContaining('There is no safe order'),
  ]);
  expect(told.stdout).toContain(remedy);
  expect(readFileSync(join(cwd, 'comment.md'), 'utf8')).toContain(remedy);
  const stopped = await ask('--order', 'order.txt', '--reserve', '--json');
  expect(stopped.status).toBe(1);
  expect(stopped.json).toMatchObject({ answer: 'no', rollout: { answer: 'no', order: null } });
  expect(stopped.json.reserved).toBeUndefined();

  const unknown = await (await twoUpgrades(undefined)).ask('--order', 'order.txt');
  expect([unknown.status, unknown.stdout]).toEqual([
    3,
    expect.stringMatching(/No order is known to be safe[^]*To settle it/),
  ]);
});

test('new agents that need one another are told to go out together', async () => {
  const broker = await startTestBroker();
  await broker.environment('prod');
  for (const [consumer, provider] of ['ab', 'ba'] as any) {
    await broker.publish(consumer, '1', [stockPact(consumer, provider)]);
    await broker.verify([consumer, '1'], [provider, '1'], true);
  }
  const env = { PACT_BROKER_BASE_URL: broker.url, AGENT_PACT_APP_VERSION: '1' };
  const ask = ['can-i-deploy', '--agents', 'a,b', '--to-environment', 'prod'];
  expect((await agentPact(ask, { env })).stdout).toMatch(
    /a and b need one another, and none of them is live yet.\n.*deploy them together/,
  );
});

const NPX = `#!/bin/sh\nshift; exec "${process.execPath}" "${CLI}" "$@"`;

test('the GitLab job keeps one comment, which says what the gate will say', async () => {
  const { env } = await twoUpgrades(false);
  const notes = [{ id: 1, body: 'Looks good.' }];
  const requests: string[] = [];
  const api = await serve(async (request, response) => {
    const body = new URLSearchParams(await text(request)).get('body');
    if (body)
      requests.push(`${request.method} ${request.url} ${String(request.headers['private-token'])}`);
    if (body) notes[1] = { id: 2, body };
    response.end(JSON.stringify(notes));
  });
  const cwd = folderWith({ 'bin/npx': NPX });
  chmodSync(join(cwd, 'bin/npx'), 0o755);
  const project = { root: cwd, folder: cwd, runner: 'vitest', packageManager: 'npm', ci: 'gitlab' };
  const { contracts } = parse(Object.values(pipelineOf(project as any, 'true').files)[0]!);
  const { stderr } = await run('bash', ['-ec', contracts.script.at(-1).repeat(2)], {
    cwd,
    env: {
      ...env,
      AGENT: 'web,shop',
      GITLAB_TOKEN: 'secret',
      CI_API_V4_URL: api,
      CI_OPEN_MERGE_REQUESTS: 'group/shop!7',
      PATH: `${cwd}/bin:${process.env.PATH}`,
    },
  });
  const address = '/projects/group%2Fshop/merge_requests/7/notes';
  expect(requests, stderr).toEqual([`POST ${address} secret`, `PUT ${address}/2 secret`]);
  expect(notes[1]!.body).toMatch(/^## ❌[^]*There is no safe order/);
});

test.each(['github', 'gitlab'])(
  'the %s jobs deploy several agents in the safe order',
  async (ci) => {
    const { env, broker } = await twoUpgrades(true);
    const cwd = folderWith({
      'bin/npx': NPX,
      'bin/npm': '#!/bin/sh\n[ "$1" = ci ] || echo "deploying $AGENT"',
    });
    for (const tool of ['npx', 'npm']) chmodSync(join(cwd, 'bin', tool), 0o755);
    const project = { root: cwd, folder: cwd, runner: 'vitest', packageManager: 'npm', ci };
    const file = parse(Object.values(pipelineOf(project as any, 'true').files)[0]!);
    const gate = file['.contracts-gate'];
    const commands = gate
      ? [...gate.before_script, ...gate.script]
      : file.jobs.deploy.steps.filter((step) => step.run && !step.if).map((step) => step.run);
    const { stdout, stderr } = await run('bash', ['-ec', commands.join('\n')], {
      cwd,
      env: {
        ...env,
        AGENT: 'web, shop',
        CI_PROJECT_DIR: cwd,
        PATH: `${cwd}/bin:${process.env.PATH}`,
      },
    });
    expect(stdout, stderr).toMatch(
      /Safe order: shop 2, then web 2\.\ndeploying shop\nRecorded that shop 2 .*\ndeploying web\nRecorded that web 2 /,
    );
    expect(stdout).not.toContain('Now broken');
    expect(
      (await broker.matrix('web', '1', 'environment=production')).matrix[0].provider.version.number,
    ).toBe('2');
  },
);
