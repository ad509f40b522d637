import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startTestBroker, stockPact } from '../support/broker.ts';
import { launchChromium } from '../support/chromium.ts';
import { fillBroker, largeFleet, smallFleet } from '../support/fleets.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** A tab on a broker with this fleet. `faults` lists errors, dialogs and requests to elsewhere. */
async function visit(fleet, options = {}) {
  const { url } = await startTestBroker();
  await fillBroker(url, fleet);
  const page = await browser.newPage({
    baseURL: url,
    viewport: { width: 1280, height: 900 },
    ...options,
  });
  onTestFinished(() => page.close());
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto('/');
  const follow = async (locator) => {
    await Promise.all([page.waitForEvent('load'), locator.first().click()]);
    return (await page.innerText('main')).replace(/\s+/g, ' ');
  };
  return {
    url,
    page,
    faults,
    follow,
    link: (name) => page.getByRole('link', { name, exact: true }),
  };
}

test('a reader gets from the fleet to a failure, its fix, its contract and the drift', async () => {
  const { page, faults, follow, link } = await visit(smallFleet());
  expect(await page.locator('.graph .agent').count()).toBe(5);
  const firstRow = await page.locator('tbody tr').first().innerText();
  expect(firstRow).toMatch(
    /Broken\s+orchestrator 1\.4\.0\s+billing-agent 2\.0\.0\s+billing\.request/,
  );

  const failure = await follow(
    page.locator('tbody').getByRole('link', { name: 'billing.request' }),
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

  const drift = await follow(link('Drift'));
  expect(drift).toContain('37 of 12,480 messages, by the live pact (2.0.0)');

  await follow(link('Matrix'));
  await page.selectOption('[name=agent]', 'mailer');
  await page.selectOption('[name=environment]', 'production');
  expect(await follow(page.getByRole('button'))).toContain(
    'Yes mailer 3.1.0 can be deployed to production',
  );
  await page.selectOption('[name=version]', '3.1.0');
  await page.selectOption('[name=agent]', 'auditor');
  expect(await follow(page.getByRole('button'))).toContain(
    'too little evidence that auditor 0.2.0',
  );
  expect(await follow(link('Evidence'))).toContain('agent-pact verify --sender billing-agent');
  expect(faults).toEqual([]);
});

test('hostile names and descriptions stay text on every page and badge', async () => {
  const hostile = (name) =>
    `${name}"'><img src=x onerror=alert(1)></title></svg><script>alert(1)</script>&#/?`;
  const { url, page, faults } = await visit(smallFleet(hostile));
  const seen = new Map([['/ui/', page.url()]]);
  for (const address of seen.values()) {
    const response = await page.goto(address);
    expect(response.status(), address).toBe(200);
    expect(response.headers()['content-security-policy']).toContain("default-src 'none'");
    expect(await page.locator('img, script, [onerror]').count(), address).toBe(0);
    expect(await page.textContent('main'), address).toContain('<img src=x onerror=alert(1)>');
    for (const href of await page.$$eval('a', (links) =>
      links.map((each) => each.getAttribute('href')),
    )) {
      const next = new URL(href, address);
      const kind = next.pathname + (next.searchParams.has('agent') ? '?agent' : '');
      if (!seen.has(kind)) seen.set(kind, next.href);
    }
  }
  expect(seen.size).toBe(8);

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

test('with 100 agents no two labels collide, and one agent can be picked out', async () => {
  const { page, follow } = await visit(largeFleet(100), { colorScheme: 'dark' });
  const seats = await page.$$eval('.graph circle', (circles) =>
    circles.map((circle) => circle.getBoundingClientRect().toJSON()),
  );
  const gaps = seats.map(({ x, y }, index) =>
    Math.hypot(x - seats.at(index - 1).x, y - seats.at(index - 1).y),
  );
  const scale = await page.$eval('.graph', (graph) => graph.getScreenCTM().a);
  expect(seats).toHaveLength(100);
  // Labels point outwards from their seats, and are 12 units high.
  expect(Math.min(...gaps)).toBeGreaterThan(15 * scale);
  expect(12 * scale).toBeGreaterThanOrEqual(11);
  expect(await page.$eval('body', (body) => getComputedStyle(body).backgroundColor)).toBe(
    'rgb(15, 18, 24)',
  );

  const seat = page.locator('.graph circle').nth(3);
  await seat.hover();
  expect(await page.locator('.graph .own:visible').count()).toBe(1);
  await follow(seat);
  expect(await page.locator('.graph .agent').count()).toBeLessThan(30);

  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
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
