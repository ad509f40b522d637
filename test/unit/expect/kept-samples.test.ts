// A receiver's own code on the samples that a sender has kept in a real broker.

import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { receiver, verifyReceiver, verifySender } from '../../../src/entries/testing.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { projectWith } from '../../support/project.ts';

const Order = z.object({ id: z.string(), total: z.number(), lines: z.array(z.number()) });
const addsUp = ({ total, lines }) => total === lines.reduce((sum, line) => sum + line, 0);
const plain = contract('order', Order);
const summed = contract('order', Order.refine(addsUp, 'the total must be the sum'));
const example = { id: 'example', total: 3, lines: [1, 2] };
const good = { id: 'tea-pot', total: 7, lines: [7] };
const bad = { id: 'tea-cup', total: 9, lines: [7] };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A broker with billing 1, whose pact any order meets. */
async function fleet(record = (billing) => billing.expects(plain, { from: 'shop' }, () => {})) {
  const broker = await startTestBroker();
  const baseUrl = broker.url;
  const warnings = vi.spyOn(console, 'warn').mockImplementation(() => {});

  /** Runs a version's tests, and publishes its pact if they pass. */
  async function build(version, tests, options = {}) {
    const pacts = folderWith();
    await tests(receiver('billing', { pacts, broker: { baseUrl, version, ...options } }));
    const documents = readPacts(pacts).map(({ document }) => document);
    await broker.publish('billing', version, documents, { branch: 'main' });
  }

  async function sample(version, messages, { isLive = true, ...options } = {}) {
    const produce = ({ sample: index }) => messages[index];
    await verifySender('shop', {
      schemas: folderWith(),
      ...(!options.url && { sends: { order: { produce, samples: messages.length } } }),
      broker: { baseUrl, version, branch: 'main', publish: true },
      ...options,
    });
    if (isLive) await broker.deploy('shop', version);
  }

  await build('1', record);
  return {
    baseUrl,
    build,
    sample,
    warned: () => warnings.mock.calls.join('\n'),
    answer: async (version) => (await broker.matrix('billing', version)).summary.deployable,
    matrixText: async (version) => JSON.stringify(await broker.matrix('billing', version)),
  };
}

const expecting =
  (expected, handler = () => {}, options = {}) =>
  (billing) =>
    billing.expects(expected, { from: 'shop', examples: [example], ...options }, handler);
const PUBLISH = { publish: true };

describe("in a receiver's tests", () => {
  test('a rule of its own is unknown until the samples have met it, and then yes', async () => {
    const { build, sample, answer } = await fleet();
    await sample('s1', [good, good, example]);
    await build('2', expecting(summed));
    expect(await answer('2')).toBeNull();
    vi.stubEnv('PACT_BROKER_PUBLISH_VERIFICATION_RESULTS', 'true');
    await build('3', expecting(summed));
    expect([await answer('2'), await answer('3')]).toEqual([null, true]);
  });

  test('a sample that breaks the rule fails the test, and the gate says no', async () => {
    const { build, sample, answer } = await fleet();
    await sample('s1', [good, bad, bad]);
    await expect(build('2', expecting(summed), PUBLISH)).rejects.toMatchObject({
      message: expect.stringContaining('2 of 3 kept samples of shop s1 failed'),
      findings: [{ code: 'refinement', count: 2 }],
    });
    await build('2', (billing) => expecting(summed)(billing), { baseUrl: undefined });
    expect(await answer('2')).toBe(false);
  });

  test("one test's pass does not erase another's failure, and no value is published", async () => {
    const { build, sample, answer, matrixText } = await fleet();
    await sample('s1', [good]);
    const picky = ({ id }) => {
      if (id === good.id) throw new Error(`no such product as ${id}`);
    };
    const both = async (billing) => {
      await expect(expecting(summed, picky)(billing)).rejects.toThrow('no such product');
      await expecting(summed)(billing);
    };
    await build('2', both, PUBLISH);
    expect(await answer('2')).toBe(false);
    expect(await matrixText('2')).toContain('handler-failed');
    expect(await matrixText('2')).not.toContain(good.id);
  });

  test("assertions on the example's values, and tests without variants, pass as before", async () => {
    const { build, sample, answer } = await fleet();
    await sample('s1', [good]);
    const [counted, asked] = [vi.fn(), vi.fn()];
    const tests = async (billing) => {
      await expecting(summed, ({ id }) => expect(id).not.toBe(good.id))(billing);
      await expecting(summed, counted, { variants: false })(billing);
      await expecting(summed, asked, { variants: false, keptSamples: true })(billing);
    };
    await build('2', tests, PUBLISH);
    expect(counted.mock.calls.map(([order]) => order)).toEqual([example]);
    expect(asked.mock.calls.map(([order]) => order)).toEqual([example, good]);
    expect(await answer('2')).toBe(true);
  });

  test('a new required field only warns, so that the sender can be shown the pact', async () => {
    const { build, sample, answer, warned } = await fleet();
    await sample('s1', [good]);
    const more = contract('order', Order.extend({ due: z.string() }));
    await build('2', expecting(more, undefined, { examples: undefined }), PUBLISH);
    expect(warned()).toMatch(/1 of 1 kept sample of shop s1 failed[^]*\/due/);
    expect(await answer('2')).toBe(false);
  });

  test('a version that is not live only warns, unless it is the one that is asked for', async () => {
    const { build, sample, warned } = await fleet();
    await sample('s1', [good]);
    await sample('s2', [bad], { isLive: false });
    await build('2', expecting(summed));
    expect(warned()).toContain('shop s2 failed. That version is not live');
    vi.stubEnv('AGENT_PACT_SENDER', 'shop').stubEnv('AGENT_PACT_SENDER_VERSION', 's2');
    await expect(build('2', expecting(summed))).rejects.toThrow('shop s2 failed');
    vi.stubEnv('AGENT_PACT_SENDER', 'other');
    await build('2', expecting(summed));
  });

  test('samples of another state are left to the test of that state', async () => {
    const inState = expecting(plain, undefined, { state: 'a refund' });
    const { build, sample } = await fleet(inState);
    await sample('s1', [bad]);
    await build('2', expecting(summed));
    const failing = build('3', expecting(summed, undefined, { state: 'a refund' }));
    await expect(failing).rejects.toThrow('shop s1 failed');
  });

  test('a rule that only a mask breaks is named, and is no failure', async () => {
    const { build, sample, warned } = await fleet();
    await sample('s1', [{ ...good, id: 'ann@shop.example' }]);
    const isKnown = (id) => ['example', 'ann@shop.example'].includes(id);
    await build(
      '2',
      expecting(contract('order', Order.extend({ id: z.string().refine(isKnown) }))),
    );
    expect(warned()).toContain('masks hid 1');
  });

  test('the samples of a sender are fetched once', async () => {
    const { baseUrl, sample } = await fleet();
    await sample('s1', [good]);
    const paths = [];
    const proxy = await serve(async (request, response) => {
      paths.push(request.url);
      response.end(await (await fetch(baseUrl + request.url)).text());
    });
    const billing = () => receiver('billing', { pacts: folderWith(), broker: { baseUrl: proxy } });
    await expecting(summed)(billing());
    await expecting(plain)(billing());
    await expecting(plain, undefined, { state: 'other' })(billing());
    expect(paths.filter((path) => path.includes('sender=shop'))).toHaveLength(1);
  });

  test.each([
    ['a stock broker', 200, ''],
    ['a broker that refuses', 401, "No sender's samples are tried"],
  ])('%s fails no test', async (_, status, warning) => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const baseUrl = await serve((_request, response) => response.writeHead(status).end('{}'));
    const pacts = folderWith();
    await expecting(summed)(receiver('billing', { pacts, broker: { baseUrl, publish: true } }));
    expect(existsSync(join(pacts, 'billing-shop.json'))).toBe(true);
    expect(warn.mock.calls.join()).toEqual(warning && expect.stringContaining(warning));
  });
});

describe('a kept reply answers the request for which it was made', () => {
  const step = contract('order', {
    request: z.object({ step: z.string() }),
    response: z.object({ id: z.string() }),
  });
  const callee = { to: 'shop', examples: [{ response: { id: 'example' } }] };
  const replyTo = (request) => ({ id: `after ${request.step}` });

  function twoSteps(seen) {
    return async (call) => {
      const replies = [await call({ step: 'open' }), await call({ step: 'confirm' })];
      seen.push(replies.map(({ id }) => id).join());
    };
  }
  const WANTED = expect.arrayContaining(['after open,example', 'example,after confirm']);

  test('with calls', async () => {
    const calling = (seen) => (billing) => billing.calls(step, callee, twoSteps(seen));
    const { build, sample } = await fleet(calling([]));
    await sample('s1', [], { sends: { order: ({ request }) => replyTo(request) } });
    const seen = [];
    await build('2', calling(seen));
    expect(seen).toEqual(WANTED);
  });

  test('with msw', async () => {
    // A reserved name. msw answers every request in the process.
    const url = 'https://shop.example/orders';
    const post = async (body) =>
      (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json();
    const calling = (seen) => (billing) =>
      mockCalls(billing)
        .http(step, { ...callee, url })
        .run(() => twoSteps(seen)(post));
    const { build, sample } = await fleet(calling([]));
    const shop = await serve(async (request, response) => {
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify(replyTo(JSON.parse(await text(request)))));
    });
    await sample('s1', [], { url: shop });
    const seen = [];
    await build('2', calling(seen), PUBLISH);
    expect(seen).toEqual(WANTED);
  });
});

describe('verifyReceiver', () => {
  test('runs handlers, and a later run without them does not take their failure back', async () => {
    const { baseUrl, build, sample, answer } = await fleet();
    await build('2', expecting(summed));
    await sample('s1', [good]);
    const options = { contracts: { summed }, broker: { baseUrl, version: '2', publish: true } };
    const handlers = { order: ({ lines }) => lines[1].toFixed() };
    expect(await verifyReceiver('billing', { ...options, handlers })).toMatchObject({
      outcome: 'broken',
      routes: [{ senderVersion: 's1', failed: 1, findings: [{ code: 'handler-failed' }] }],
    });
    expect((await verifyReceiver('billing', options)).ok).toBe(true);
    expect(await answer('2')).toBe(false);
  });

  test("counts the receiver's waivers", async () => {
    const { baseUrl, build, sample } = await fleet();
    await build('2', expecting(summed));
    await sample('s1', [bad]);
    const waiver = { from: 'shop', to: 'billing', type: 'order', code: 'refinement', path: '' };
    const waivers = [{ ...waiver, reason: 'Rounding.', expires: '2099-01-01' }];
    const broker = { baseUrl, version: '2' };
    expect((await verifyReceiver('billing', { contracts: [summed], broker, waivers })).ok).toBe(
      true,
    );
  });

  test.each([
    [{ contracts: [] }, 'needs `contracts`'],
    [{ contracts: [plain], handlers: { ordr: () => {} } }, 'Did you mean order?'],
    [{ contracts: [plain], senderVersion: '1' }, 'needs its sender'],
    [{ contracts: [plain], sendr: 'shop' }, 'Did you mean sender?'],
  ])('refuses bad options (%#)', async (options, words) => {
    await expect(verifyReceiver('billing', options)).rejects.toThrow(words);
  });
});

test('agent-pact verify-receiver', async () => {
  const { baseUrl, build, sample, answer } = await fleet();
  const moduleWith = (type, rule) => `
    import { contract } from 'agent-pact';
    import { z } from 'zod';
    const Order = z.object({ id: z.string(), total: z.number(), lines: z.array(z.number()) });
    export const order = contract('${type}', Order${rule});`;
  const rule = `.refine(${String(addsUp)}, 'the total must be the sum')`;
  const cwd = projectWith({
    'right.js': moduleWith('order', rule),
    'lax.js': moduleWith('order', ''),
    'other.js': moduleWith('refund', rule),
  });
  const verify = (flags) =>
    agentPact(`verify-receiver --receiver billing --publish -b ${baseUrl} ${flags}`.split(' '), {
      cwd,
    });
  const right = '--receiver-version 2 --contracts right.js';

  await build('2', expecting(summed));
  expect(await verify(`${right} --json`)).toMatchObject({
    status: 3,
    json: { outcome: 'undecided', findings: [{ code: 'no-samples' }] },
  });
  await sample('s1', [good]);
  await sample('s2', [good, bad], { isLive: false });
  for (const [flags, status, words] of [
    ['--receiver-version 2 --contracts lax.js', 2, 'is not the one in the pact of billing 2'],
    ['--receiver-version 9 --contracts right.js', 2, 'billing 9 has published no pact'],
    ['--receiver-version 2 --contracts other.js', 3, 'no contract was given'],
  ]) {
    const { stdout, stderr, ...result } = await verify(flags);
    expect([result.status, stdout + stderr]).toEqual([status, expect.stringContaining(words)]);
  }
  expect(await answer('2')).toBeNull();

  expect((await verify(right)).status).toBe(0);
  expect(await answer('2')).toBe(true);
  const broken = await verify(`${right} --sender shop --sender-version s2 --junit report.xml`);
  expect(broken.status).toBe(1);
  expect(broken.stdout).toContain('1 of 2 kept samples of shop s2 failed');
  expect(readFileSync(join(cwd, 'report.xml'), 'utf8')).toContain('the total must be the sum');
});
