import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { pactContentHash } from '../../src/broker/protocol/pact-document.ts';
import { verifySender } from '../../src/checks/verify/verify-sender.ts';
import { startTestBroker, stockPact, type TestBroker } from '../support/broker.ts';
import { behindPath, useTab } from '../support/browser-tab.ts';
import { launchChromium } from '../support/chromium.ts';
import { agentPact, CLI, run } from '../support/cli.ts';
import { fillBroker, smallFleet } from '../support/fleets.ts';
import { folderWith } from '../support/folder.ts';
import { callOf, messageOf, objectWith, pactOf } from '../support/pacts.ts';
import { startPostgres } from '../support/postgres.ts';

const [browser, postgres] = await Promise.all([launchChromium(), startPostgres()]);
afterAll(() => Promise.all([browser.close(), postgres.remove()]));
const tab = await browser.newPage();

const PHONE = { width: 390 };
const COMMIT = 'c0ffee1'.padEnd(40, '2');
const HOUR = 3_600_000;
const START = Math.floor(Date.now() / HOUR - 48) * HOUR;

const hour = (hours: number) => new Date(START + hours * HOUR).toISOString();
const shown = (time: string) => time.slice(0, 16).replace('T', ' ');
const amountIs = (type: string, more = {}) => objectWith({ amount: { type, ...more } });
const bills = (schema = amountIs('integer'), to = 'billing', from = 'shop') =>
  pactOf(to, from, [messageOf('bill', schema)]);
const ROUTE = { from: 'shop', to: 'billing', type: 'bill' };
const QUOTED = {
  code: 'number-as-string',
  path: '/amount',
  message: 'is quoted.',
  fix: 'Unquote it.',
};
const WAIVER = {
  ...ROUTE,
  code: QUOTED.code,
  path: '/amount',
  reason: 'Agreed',
  expires: '2999-01-01',
};

/** A replay of `messages` in the hour after `at`, of which `pact` rejects `count`. */
const summary = (pact, at: number, messages: number, count = 0, more = {}) => ({
  ...ROUTE,
  content: pact ? pactContentHash(pact) : '',
  window: { start: hour(at), end: hour(at + 1) },
  messages,
  rejected: { count, groups: count ? [{ ...QUOTED, count }] : [] },
  ...more,
});

const replayed = (broker: TestBroker, ...summaries: unknown[]) =>
  broker.call('POST', '/agent-pact/environments/prod/replay-summaries', { summaries });

async function filled(fleet) {
  const broker = await startTestBroker();
  await fillBroker(broker.url, fleet);
  return broker;
}

/** billing 1.0.0 and shop 1.0.0 are live, and their pact is verified. */
async function livePair(options = {}) {
  const broker = await startTestBroker(options);
  await broker.publish('billing', '1.0.0', [bills()]);
  await broker.verify(['billing', '1.0.0'], ['shop', '1.0.0'], true);
  await broker.deploy('billing', '1.0.0');
  await broker.deploy('shop', '1.0.0');
  return broker;
}

describe('on PostgreSQL, behind a proxy that adds a path', () => {
  async function visit() {
    const broker = await livePair({ db: await postgres.createDatabase() });
    const url = await behindPath(broker.url, '/tools/pacts');
    return { broker, url, ...(await useTab(tab, url)) };
  }

  test('live rejections are at the top of the home page, though they block nothing', async () => {
    const { broker, url, page, faults, open, text, follow, link } = await visit();
    expect(await open(`${url}/`)).toContain('1 compatible 0 broken');
    await replayed(broker, summary(bills(), 0, 480, 480));

    const home = await open('./');
    expect(await text('main > section')).toMatch(
      /^Rejected in prod .*480 of 480 shop billing bill/,
    );
    expect(home).toContain('0 compatible 1 broken');
    expect(await page.locator('main .yes:is(.edge, .agent, .card)').count()).toBe(0);
    expect(
      await follow(page.locator('#broken').getByRole('link', { name: 'bill', exact: true })),
    ).toMatch(/Rejecting .*480 of 480 messages rejected/);
    expect(await follow(link('Matrix'))).toContain('Rejecting');
    expect(await open('./matrix?agent=billing&environment=prod')).toMatch(/Yes .*480 of 480/);
    expect(await open('./?environment=')).toContain('being rejected in prod, on 1 route');
    expect(faults).toEqual([]);
  });

  test('what does not exist is named, with the nearest real names as links', async () => {
    const { broker, page, open, peek, follow } = await visit();
    await broker.publish('billing', COMMIT, [bills()]);
    const pair = 'consumer=billing&provider=shop';
    const slips = [
      ['matrix?agent=billing&version=1.0&environment=prod', 'version 1.0 of billing', '1.0.0'],
      ['matrix?agent=biling', 'agent named biling', 'billing'],
      ['?agent=biling', 'agent named biling', 'billing'],
      ['drift?environment=prd', 'environment named prd', 'prod'],
      [`check?${pair}&consumerVersion=1.0.1`, 'version 1.0.1 of billing', '1.0.0'],
      [`check?${pair}&consumerVersion=1.0.0&providerVersion=9`, 'version 9 of shop', '1.0.0'],
      ['contract?consumer=billing&provider=shopp', 'agent named shopp', 'shop'],
      [
        'route?from=shop&to=billing&type=x',
        'route shop → billing x in prod',
        'shop → billing bill',
      ],
      ['api/matrix/', 'page named api-matrix', 'matrix'],
    ];
    for (const [address, what, nearest] of slips) {
      const { response, text, links } = await peek(`./${address}`);
      expect([response.status, links[0][0]]).toEqual([404, nearest]);
      expect(text).toContain(`There is no ${what}.`);
      expect((await fetch(new URL(links[0][1], response.url))).status, address).toBe(200);
    }
    await open('./?agent=biling');
    expect(await follow(page.locator('main a'))).toMatch(/^billing Its routes/);
    expect(await open('./matrix?agent=billing&version=c0ffee1&environment=prod')).toContain(
      'Yes billing c0ffee1 can be deployed',
    );
    await broker.publish('billing', 'c0ffee1'.padEnd(40, '3'), [bills()]);
    expect(await open('./matrix?agent=billing&version=c0ffee1')).toMatch(
      /^404 .* c0ffee13+ c0ffee12+ /,
    );
    expect(await open('./fleet?environment=prod')).toMatch(/^200 Fleet/);
  });

  test('a contract is shown for the version that was chosen, with reverts and what is live', async () => {
    const { broker, page, open, text, follow, link } = await visit();
    const unverified = bills(amountIs('integer'), 'billing', 'bank');
    await broker.publish('billing', '1.1.0', [bills(), unverified]);
    await open('./contracts?environment=prod');
    expect(await follow(link('billing expects of shop'))).toMatch(
      /^billing 1\.1\.0 .* is not live\. Instead: 1\.0\.0 live in prod .*same as in version 1\.0\.0/,
    );
    expect(await follow(link('Can it be deployed?'))).toContain(
      'too little evidence that billing 1.1.0 can be deployed to prod',
    );

    await broker.publish('billing', '2.0.0', [bills(amountIs('string'))]);
    await broker.publish('billing', '2.0.1', [bills()]);
    expect(await open('./contract?consumer=billing&provider=shop&environment=prod')).toMatch(
      /Changes since version 2\.0\.0 .*\/amount string, required integer, required/,
    );
    expect(await text('.history')).toMatch(
      /^2\.0\.1 reverts to 1\.0\.0 .*2\.0\.0 changed .*1\.1\.0 unchanged .*1\.0\.0 first live in prod/,
    );
    expect(await follow(page.locator('.history a').last())).toContain(
      'This version is live in prod',
    );
    expect(page.url()).toContain('environment=prod');
  });

  test('Drift counts as Evidence does, names candidates, and heeds waivers', async () => {
    const { broker, page, open, follow, link } = await visit();
    const missing = { code: 'missing-field', path: '/id', count: 1 };
    const groups = [{ ...QUOTED, count: 300, firstSeen: hour(0.5) }];
    await replayed(
      broker,
      summary(bills(), 0, 1000, 300, { rejected: { count: 300, groups } }),
      summary(bills(), 5, 10, 1, { rejected: { count: 1, groups: [missing] } }),
      summary(bills(), 9, 10),
    );
    const findings = () => page.locator('.findings').first().innerText();
    expect(await open('./drift')).toContain('301 of 1,020 messages, by the live pact (1.0.0)');
    const onDrift = await findings();
    expect(onDrift).toMatch(new RegExp(`300 messages.*First seen ${shown(hour(0.5))}.*/id`, 's'));
    expect(await follow(link('Evidence'))).toContain('301 of 1,020 messages rejected');
    expect(await findings()).toBe(onDrift);
    expect(await follow(link('Over time'))).toMatch(/10 0 \(0%\).*10 1 \(10%\).*1,000 300 \(30%\)/);
    expect(await page.locator('.chart rect').count()).toBe(3);

    const stricter = bills(amountIs('integer', { minimum: 1 }));
    const newly = {
      liveContent: pactContentHash(bills()),
      count: 4,
      groups: [{ ...QUOTED, count: 4 }],
    };
    await replayed(broker, summary(stricter, 9, 10, 4, { newlyRejected: [newly] }));
    expect(await open('./drift')).toContain('by a pact that no version has published');
    await broker.publish('billing', '2.0.0', [stricter]);
    expect(await open('./drift')).toMatch(
      /by billing 2\.0\.0, .* cannot be deployed without a waiver/,
    );
    await broker.publish('billing', '2.0.1', [stricter], { agentPact: { waivers: [WAIVER] } });
    const waived = await open('./drift');
    expect(waived).toMatch(/by billing 2\.0\.1, .*Waived until 2999-01-01: Agreed/);
    expect(waived).not.toContain('cannot be deployed');
    expect(await follow(link('Contract').last())).toMatch(/^billing 2\.0\.1/);

    const waivers = [WAIVER, { ...WAIVER, code: 'missing-field', path: '/id' }];
    await broker.publish('billing', '1.0.0', [bills()], { agentPact: { waivers } });
    expect(await open('./')).toMatch(/301 of 1,020, waived .*0 broken/);
  });

  test('routes without a pact, rules, conversations, shifts, waivers and owners are shown', async () => {
    const { broker, faults, open, text, follow, link } = await visit();
    const schema = (direction: string, type: string, kind: string, peer?: string) => ({
      direction,
      type,
      peer,
      schema: { type: kind },
    });
    const quote = callOf('quote', { request: {}, response: amountIs('integer'), example: {} });
    const ruled = messageOf('bill', amountIs('integer'));
    Object.assign(ruled.comments.agentPact, { format: 2, rules: ['self.amount > 0'] });
    const pact = pactOf('billing', 'shop', [ruled, quote]);
    const extras = {
      billing: {
        schemas: [schema('accepts', 'note', 'number')],
        conversations: [{ each: 'bill', atMost: 1 }],
        waivers: [WAIVER, { ...WAIVER, path: '/old', expires: '2020-01-01' }],
      },
      shop: {
        schemas: [schema('sends', 'note', 'string'), schema('sends', 'memo', 'string', 'billing')],
      },
    };
    for (const [name, agentPact] of Object.entries(extras)) {
      await broker.publish(name, '2', name === 'billing' ? [pact] : [], { agentPact });
      await broker.deploy(name, '2');
    }
    await broker.call('PATCH', '/pacticipants/billing', { owner: 'payments', contact: '#pay' });
    const shift = {
      ...ROUTE,
      ...QUOTED,
      code: 'shift',
      severity: 'warning',
      kind: 'scale',
      message: 'has grown.',
    };
    const conversations = [{ rule: '{ each: bill, atMost: 1 }', messages: 50, broken: 3 }];
    await replayed(
      broker,
      summary(pact, 0, 50, 0, { conversations, shifts: [shift] }),
      summary(undefined, 0, 25, 0, { from: 'billing', to: 'shop', type: 'quote' }),
      summary(undefined, 0, 25, 0, { from: 'crawler', type: 'ping' }),
    );

    expect(await open('./')).toMatch(
      /broken by 3 of 50 .*too-many.* 2 with no pact 75% traffic covered/,
    );
    expect(await text('#broken')).toMatch(/shop 2 billing 2 bill .*shop 2 billing 2 note/);
    expect(await text('#routes')).toMatch(
      /No pact crawler absent billing 2 ping 25 messages No pact shop 2 billing 2 memo/,
    );
    expect(await follow(link('note'))).toMatch(/billing: payments, #pay .*witness/i);
    expect(await follow(link('See the contract'))).toMatch(
      /added bill the rule self\.amount > 0 .*RULE .*self\.amount > 0/,
    );
    expect(await follow(link('Drift'))).toMatch(
      /Shifts .*scale .*has grown\..*Traffic with no pact \(1\) .*crawler/,
    );
    expect(await text('#clean')).not.toContain('ping');
    expect(await follow(link('crawler'))).toContain('crawler has published no version');
    expect(await follow(link('Waivers'))).toMatch(
      /2020-01-01 ✗ expired .*2999-01-01 [\d,]+ days left .*Agreed/,
    );
    expect(await follow(link('Agents'))).toContain('billing payments, #pay 2 live in prod');
    expect(await follow(link('payments'))).toMatch(/^Team payments/);
    expect(await follow(link('Audit'))).toMatch(/publish-replay .*record-deployment/);
    expect(faults).toEqual([]);
  });
});

test('kept samples and the audit are only for those who may read them', async () => {
  const secrets = { writeToken: 'administrator', readToken: 'reader', publicRead: true };
  const broker = await livePair(secrets);
  await verifySender('shop', {
    sends: { bill: () => ({ amount: 4711 }) },
    cache: folderWith({}),
    broker: {
      baseUrl: broker.url,
      token: 'administrator',
      version: '1.0.0',
      branch: 'main',
      publish: true,
      selectors: [{ deployed: true }],
    },
  });
  const tokenOf = async (team: string) =>
    (await broker.call('POST', '/agent-pact/tokens', { team, agents: [team] })).token;
  const { page, open, link } = await useTab(tab, broker.url);
  const visitors = [
    [await tokenOf('billing'), 1, /^200 .*"amount": 4711/],
    [await tokenOf('other'), 0, /^403 Not allowed Only the teams of shop and billing/],
  ] as const;
  const samples = 'samples?sender=shop&version=1.0.0&receiver=billing';
  for (const [token, links, answer] of visitors) {
    await page.setExtraHTTPHeaders({ authorization: `Bearer ${token}` });
    expect(
      await open('./check?consumer=billing&consumerVersion=1.0.0&provider=shop'),
    ).not.toContain('4711');
    expect(await link('Kept samples').count()).toBe(links);
    expect(await open(`./${samples}`)).toMatch(answer);
  }
  expect(await open('./audit?agent=shop')).toContain('administrator publish-result');
  const statusOf = async (address: string, token = '') =>
    (await fetch(`${broker.url}/ui/${address}`, { headers: { authorization: `Bearer ${token}` } }))
      .status;
  const statuses = [
    statusOf(samples, await tokenOf('shop')),
    statusOf(samples, 'reader'),
    statusOf(samples),
    statusOf('audit'),
    statusOf('agents'),
  ];
  expect(await Promise.all(statuses)).toEqual([200, 403, 401, 401, 200]);
});

test('with rotated logs, reports and pages name the earliest message; a phone shows the report', async () => {
  const broker = await livePair();
  const lines = (...hours: number[]) =>
    hours
      .flatMap((at) =>
        ['bill', 'ping'].map((type) => ({ ...ROUTE, type, time: hour(at), body: { amount: '5' } })),
      )
      .map((line) => `${JSON.stringify(line)}\n`)
      .join('');
  const cwd = folderWith({
    'logs/a.jsonl': lines(9),
    'logs/b.jsonl': lines(3, 2),
    'logs/c.jsonl': lines(5),
  });
  const flags = ['--environment', 'prod', '--publish', '--html', 'report.html', '-b', broker.url];
  const published = await agentPact(['replay', 'logs', ...flags], { cwd });
  const first = `first at logs/b.jsonl:3 [number-as-string], first seen ${shown(hour(2))}:00 UTC`;
  expect(published.stdout, published.stderr).toContain(first);
  const pacts = folderWith({ 'billing-shop.json': bills() });
  const { json } = await agentPact(['replay', 'logs', '--pacts', pacts, '--json'], { cwd });
  expect(json).toMatchObject({
    groups: [{ first: { file: 'logs/b.jsonl', line: 3 }, firstSeen: hour(2) }],
    uncovered: [{ first: { file: 'logs/b.jsonl', line: 4 } }],
  });

  const { page, open } = await useTab(tab, broker.url, PHONE);
  expect(await open('./drift')).toContain(`First seen ${shown(hour(2))} UTC`);
  await page.goto(pathToFileURL(join(cwd, 'report.html')).href);
  const finding = page.locator('td', {
    hasText: `First at logs/b.jsonl:3, first seen ${shown(hour(2))}`,
  });
  expect((await finding.boundingBox())!.width).toBeGreaterThan(300);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('on a phone nothing lies off the screen', async () => {
  const { url } = await filled(smallFleet());
  const { page, open } = await useTab(tab, url, PHONE);
  const pair = 'consumer=billing-agent&provider=orchestrator';
  for (const address of [
    'matrix',
    'drift',
    'agents',
    'audit',
    `contract?${pair}`,
    `check?${pair}&consumerVersion=2.0.0`,
    '',
  ]) {
    await open(`./${address}`);
    const outside = await page.$$eval('body *', (all) =>
      all.filter((each) => each.getBoundingClientRect().right > 390).map((each) => each.outerHTML),
    );
    expect(outside, address).toEqual([]);
  }
  await page.getByLabel('Show at full size').check();
  expect(await page.$eval('.graph', (graph) => graph.getScreenCTM().a)).toBe(1);
});

test('a reader gets from the fleet to a failure, its fix, its contract and the drift', async () => {
  const { url } = await filled(smallFleet());
  const { page, faults, open, text, follow, link } = await useTab(tab, url);
  await open('/');
  expect(await page.locator('.graph .agent').count()).toBe(5);
  expect(await text('#broken')).toMatch(
    /SENDER RECEIVER .*Broken orchestrator 1\.4\.0 billing-agent 2\.0\.0 billing\.request/,
  );

  const failure = await follow(
    page.locator('#broken').getByRole('link', { name: 'billing.request' }),
  );
  expect(failure).toContain('3 of 50 samples failed');
  expect(failure).toContain('Fix: Send it without quotes.');
  expect(failure).toMatch(/witness.*"amount": 0/i);

  const contract = await follow(link('See the contract'));
  expect(contract).toMatch(
    /Changes since version 1\.0\.0 .*changed billing\.request \/amount integer, required integer, required, at least 1/,
  );
  expect(contract).toMatch(/added billing\.request \/note/);
  expect(contract).toContain('"customerId": "c-1042"');
  expect(await follow(link('Can it be deployed?'))).toMatch(
    /No billing-agent 2\.0\.0 cannot be deployed to production\..* verification of the pact .*\/amount is a string .*SENDER RECEIVER .*Broken orchestrator 1\.4\.0 billing-agent 2\.0\.0/,
  );
  expect(await follow(link('Drift'))).toContain('37 of 12,480 messages, by the live pact (2.0.0)');

  await follow(link('Matrix'));
  await page.selectOption('[name=agent]', 'mailer');
  await page.selectOption('[name=environment]', 'production');
  const yes = 'Yes mailer 3.1.0 can be deployed to production';
  expect(await follow(page.getByRole('button'))).toContain(yes);
  await page.selectOption('[name=version]', '3.1.0');
  await page.selectOption('[name=agent]', 'auditor');
  expect(await text()).not.toContain(yes);
  expect(await follow(page.getByRole('button'))).toContain(
    'too little evidence that auditor 0.2.0',
  );
  await page.goBack();
  expect(await page.inputValue('[name=agent]')).toBe('mailer');
  expect(await text()).toContain(yes);
  expect(faults).toEqual([]);
});

test('the command that settles an unknown runs as it is copied', async () => {
  const broker = await livePair();
  await broker.publish('billing', '2', [bills(amountIs('number'))]);
  await broker.publish('billing', '3', [bills(amountIs('number'), 'billing', 'bank')]);
  const { page, open } = await useTab(tab, broker.url);
  const senders = { shop: { command: `echo '{"amount":5}'` } };
  const cwd = folderWith({ 'agent-pact.yaml': { senders } });
  async function settle(version: string, sender: string) {
    const address = `./check?consumer=billing&consumerVersion=${version}&provider=${sender}&environment=prod`;
    await open(address);
    const script = `agentPact() { node "$0" "$@"; }; ${await page.innerText('pre.command')}`;
    const { status, stderr } = await run(
      'sh',
      ['-c', script.replace('agent-pact', 'agentPact'), CLI],
      { cwd },
    );
    return { status, stderr, after: await open(address) };
  }
  expect(await settle('2', 'shop')).toMatchObject({
    status: 0,
    after: expect.stringContaining('Compatible'),
  });
  await open('./check?consumer=billing&consumerVersion=3&provider=bank&environment=prod');
  expect(await page.innerText('pre.command')).toBe(
    `agent-pact record-deployment --agent bank --environment prod --broker-base-url ${broker.url}`,
  );
});

test('300 agents are drawn by team and by direction, and can be searched and paged', async () => {
  const broker = await startTestBroker();
  const nameOf = (index: number) => `t${Math.floor(index / 10)}-a${index % 10}`;
  const summaries = [];
  for (let index = 0; index < 300; index++) {
    const senders = [1, 2, 3, 4, 5, 6, 7].map((step) => index - step).filter((each) => each >= 0);
    const [to, type] = [nameOf(index), `task.${index}`];
    summaries.push(
      ...senders.map((from) => summary(undefined, 0, 5, 0, { from: nameOf(from), to, type })),
    );
    await broker.call('PUT', `/pacticipants/${to}`, { owner: `team${Math.floor(index / 10)}` });
    if (index < 1 || index > 12) continue;
    await broker.publish(to, '1', [stockPact(to, 't0-a0')]);
    await broker.verify([to, '1'], ['t0-a0', '1'], false);
    await broker.deploy(to, '1');
  }
  await broker.deploy('t0-a0', '1');
  await replayed(broker, ...summaries);
  expect((await broker.request('GET', '/ui/')).text.length).toBeLessThan(300_000);

  const { page, open, text, follow, link } = await useTab(tab, broker.url, {
    colorScheme: 'dark',
  });
  expect(await open('./')).toMatch(/300 agents .*12 broken .*Showing 1 to 100 of 2,072/);
  expect(await text('#broken')).toMatch(/Broken routes \(12\) .*Showing 1 to 10 of 12/);
  expect(await page.locator('.graph .folded').count()).toBe(30);
  expect(await page.$eval('body', (body) => getComputedStyle(body).backgroundColor)).toBe(
    'rgb(15, 18, 24)',
  );
  await follow(link('Next'));
  expect(await page.locator('#broken tbody tr').count()).toBe(2);

  await page.fill('[name=q]', 'TASK.299');
  expect(await follow(page.getByRole('button'))).toContain('8 agents');
  const boxes = await page.$$eval('.graph .agent', (all) =>
    Object.fromEntries(
      all.map((each) => [
        each.querySelector('title').textContent,
        each.getBoundingClientRect().toJSON(),
      ]),
    ),
  );
  const { 't29-a9': receiver, ...senders } = boxes;
  const frame = (await page.locator('.graph .team rect').boundingBox())!;
  const tops = Object.values<DOMRect>(senders).sort((a, b) => a.top - b.top);
  for (const [at, box] of tops.entries()) {
    expect(box.right).toBeLessThan(receiver.left);
    expect(box.left).toBeGreaterThan(frame.x);
    expect(box.top).toBeGreaterThan(tops[at - 1]?.bottom ?? frame.y);
  }
  const box = page.locator('.graph .agent > rect').first();
  await box.hover();
  expect(await page.locator('.graph .own:visible').count()).toBe(1);
  expect(await follow(box)).toContain('Its routes between');
  expect(await open('./?team=team5')).toMatch(/^200 Team team5/);
  expect(await page.locator('.graph .agent').count()).toBe(10);
});

test('hostile names and descriptions stay text on every page and badge', async () => {
  const hostile = (name) =>
    `${name}"'><img src=x onerror=alert(1)></title></svg><script>alert(1)</script>&#/?`;
  const { url } = await filled(smallFleet(hostile));
  const { page, faults, open, peek } = await useTab(tab, url);
  await open('./');
  const nobody = encodeURIComponent(hostile('nobody'));
  const slips = ['agent', 'q', 'team', 'environment'].map((name) => `?${name}=${nobody}`);
  const seen = new Map(
    ['', 'agents', 'matrix', 'contracts', 'drift', 'audit'].map((name) => [`/ui/${name}`, name]),
  );
  for (const slip of slips) seen.set(slip, slip);
  for (const address of seen.values()) {
    const { response, text, active, links } = await peek(address);
    expect(response.status, address).toBe(/^\?[^q]/.test(address) ? 404 : 200);
    expect(response.headers.get('content-security-policy')).toContain("default-src 'none'");
    expect(active, address).toBe(0);
    expect(text, address).toMatch(/<img src=x onerror=alert\(1\)>|no waiver/);
    for (const [, href] of links) {
      const next = new URL(href, response.url);
      const kind = next.pathname + (next.searchParams.has('agent') ? '?agent' : '');
      if (!seen.has(kind)) seen.set(kind, next.href);
    }
  }
  expect(seen.size).toBe(14 + slips.length);

  const [consumer, provider] = ['billing-agent', 'orchestrator'].map((name) =>
    encodeURIComponent(hostile(name)),
  );
  await page.goto(
    `${url}/pacts/provider/${provider}/consumer/${consumer}/latest/badge?label=consumer`,
  );
  expect(await page.locator('parsererror, img, script').count()).toBe(0);
  expect(await page.locator('text').first().textContent()).toContain('<img src=x');
  expect(faults.filter((fault) => !/Content Security Policy|404/.test(fault))).toEqual([]);
});

test('badges give the answer of can-i-deploy, and pages say what is missing', async () => {
  const { url } = await startTestBroker();
  expect(await (await fetch(`${url}/ui/`)).text()).toContain('No pact has been published');
  await fillBroker(url, smallFleet());
  const badge = async (path) =>
    /<title>(.*)<\/title>/.exec(await (await fetch(url + path)).text())?.[1];
  const toProduction = 'branches/main/latest-version/can-i-deploy/to-environment/production/badge';
  const expected = {
    '/pacts/provider/orchestrator/consumer/billing-agent/latest/badge.svg?initials=true':
      'ba/orchestrator pact: failed',
    '/pacts/provider/billing-agent/consumer/mailer/latest/stable/badge?label=consumer':
      'mailer (stable) pact: verified',
    '/pacts/provider/billing-agent/consumer/mailer/latest-untagged/badge':
      'mailer/billing-agent pact: not found',
    '/pacts/provider/billing-agent/consumer/auditor/latest/badge':
      'auditor/billing-agent pact: unknown',
    '/matrix/provider/billing-agent/latest/stable/consumer/mailer/latest/stable/badge':
      'mailer (stable)/billing-agent (stable) pact: verified',
    '/matrix/provider/auditor/latest/stable/consumer/mailer/latest/stable/badge':
      'mailer (stable)/auditor (stable) pact: not found',
    [`/pacticipants/mailer/${toProduction}`]: 'can-i-deploy main to production: yes',
    [`/pacticipants/billing-agent/${toProduction}?label=ship`]: 'ship: no',
    [`/pacticipants/nobody/${toProduction}`]: 'can-i-deploy main to production: not found',
    '/pacticipants/auditor/latest-version/stable/can-i-deploy/to/stable/badge':
      'can-i-deploy stable to stable: unknown',
    '/pacticipants/mailer/main-branch/can-i-merge/badge': 'can-i-merge: yes',
  };
  for (const [path, title] of Object.entries(expected)) expect(await badge(path), path).toBe(title);

  const missing = await fetch(`${url}/ui/?environment=nowhere`);
  expect([missing.status, await missing.text()]).toEqual([
    404,
    expect.stringContaining('There is no environment named nowhere.'),
  ]);
});

test("a stock verifier's failure is shown with its report", async () => {
  const broker = await startTestBroker();
  await broker.publish('C', '1', [stockPact('C', 'P')]);
  await broker.verify(['C', '1'], ['P', '1'], false, { testResults: [{ mismatch: 'no <id>' }] });
  const { text } = await broker.request(
    'GET',
    '/ui/check?consumer=C&consumerVersion=1&provider=P&providerVersion=1',
  );
  expect(text).toContain('no &lt;id&gt;');
});
