import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { rolloutOf } from '../../../src/broker/client/rollout.ts';
import { pipelineOf } from '../../../src/cli/commands/init/workflow.ts';
import { startTestBroker, stockPact } from '../../support/broker.ts';
import { agentPact, CLI, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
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

test.each(['github', 'gitlab'])(
  'the %s jobs deploy several agents in the safe order',
  async (ci) => {
    const { env, broker } = await twoUpgrades(true);
    const cwd = folderWith({
      'bin/npx': `#!/bin/sh\nshift; exec "${process.execPath}" "${CLI}" "$@"`,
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
