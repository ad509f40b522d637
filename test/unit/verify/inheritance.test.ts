import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/entries/index.ts';
import { formatVerifyReport, verifySender, withMetadata } from '../../../src/entries/testing.ts';
import { hashOfInputs } from '../../../src/checks/verify/inheritance/fingerprint.ts';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { callOf, messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';
import { calling, expecting, waiverOf } from '../../support/senders.ts';
import { Coverage } from '../../../src/checks/verify/coverage.ts';
import { createChecker } from '../../../src/schema/checker.ts';

const TEXT = { type: 'string' };
const Order = objectWith({ id: TEXT });
const good = ({ sample }) => ({ id: `o${sample}`, total: sample });
const bad = () => ({ id: 1 });
/** What a perfect sender needs at the 10% of these tests. */
const NEEDED = 35;

/** A sender with a prompt, whose samples go to a cache folder or to a broker. */
async function shop(store: string, interactions: unknown[] = [messageOf('order', Order)]) {
  const { cwd, folders } = shopProject(interactions, { 'prompts/order.md': 'Make an order.' });
  const broker = store === 'broker' ? await startTestBroker() : undefined;
  let [receivers, senders] = [0, 0];
  async function receive(...wanted: unknown[]) {
    const pact = pactOf('billing', 'shop', wanted);
    writeFileSync(join(cwd, 'pacts/billing-shop.json'), JSON.stringify(pact));
    await broker?.publish('billing', `r${++receivers}`, [pact], { branch: 'main' });
  }
  await receive(...interactions);
  async function verify(produce, entry = {}, { version = `s${++senders}`, ...options }: any = {}) {
    const spy = vi.fn(produce);
    const inputs = [join(cwd, 'prompts/*.md')];
    const report = await verifySender('shop', {
      schemas: folders.schemas,
      cache: join(cwd, 'cache'),
      pacts: broker ? undefined : folders.pacts,
      broker: { version, ...(broker && { baseUrl: broker.url, branch: 'main', publish: true }) },
      sends: { order: { produce: spy, inputs, model: 'm1', maxFailureRate: 0.1, ...entry } },
      ...options,
    });
    expect(report.calls).toBe(spy.mock.calls.length);
    return { ...report.interactions[0]!, text: formatVerifyReport(report) };
  }
  /** The broker's word on the newest receiver and a version of the sender. */
  async function gate(version = `s${senders}`) {
    const rest = `q[][pacticipant]=shop&q[][version]=${version}`;
    const { agentPact: row } = (await broker!.matrix('billing', `r${receivers}`, rest)).matrix[0];
    return { answer: row.answer, ...row.routes[0].tested };
  }
  return { cwd, broker, receive, verify, gate };
}

describe('the sequential test', () => {
  async function verify(produce, options = {}) {
    const { folders } = shopProject([messageOf('order', Order)]);
    const sends = { order: produce };
    const report = await verifySender('shop', {
      ...folders,
      sends,
      maxFailureRate: 0.01,
      ...options,
    });
    return report.interactions[0]!;
  }

  test.each([1, 4, 64])('stops when the answer is known, with %d at once', async (concurrency) => {
    const perfect = await verify(good, { concurrency });
    expect(perfect).toMatchObject({ outcome: 'holds', calls: 359 });
    expect(perfect.passRateBound).toBeGreaterThanOrEqual(0.99);
    const half = await verify((input) => (input.sample % 2 ? bad() : good(input)), { concurrency });
    expect(half).toMatchObject({ outcome: 'broken', calls: 4 });
  });

  test('is not passed by the samples that come back first', async () => {
    const slowToFail = (input) => (input.sample % 3 ? good(input) : sleep(5, bad()));
    const report = await verify(slowToFail, { concurrency: 500, maxFailureRate: 0.1 });
    expect(report.outcome).toBe('broken');
    expect(report.samples).toBe(report.calls);
  });

  test('says how many more would settle it when the budget is spent', async () => {
    const produce = (input) => (input.sample % 250 === 100 ? bad() : good(input));
    const spent = await verify(produce);
    expect(spent).toMatchObject({ outcome: 'undecided', calls: 718, failed: 3 });
    expect(spent.findings.at(-1)).toMatchObject({
      code: 'budget-spent',
      fix: expect.stringContaining(`About ${spent.moreSamples!.toLocaleString('en')} more samples`),
    });
    const more = await verify(produce, { samples: 718 + 2 * spent.moreSamples! });
    expect(more).toMatchObject({ outcome: 'holds', findings: [{ severity: 'warning' }] });
  });

  test('does not take a sender that begins with exceptions for one that cannot run', async () => {
    const produce = (input) => (input.sample < 5 ? Promise.reject(new Error('no')) : good(input));
    expect((await verify(produce)).outcome).toBe('broken');
  });
});

describe.each(['cache', 'broker'])('with a %s', (store) => {
  test('an unchanged sender inherits, and any change of its fingerprint samples afresh', async () => {
    const { cwd, verify, receive } = await shop(store);
    const counted = (input) =>
      withMetadata(good(input), { usage: { input_tokens: 7, output_tokens: 3 } });
    expect(await verify(counted)).toMatchObject({ ok: true, calls: NEEDED, tokens: 10 * NEEDED });
    await verify(bad);
    const third = await verify(bad);
    expect(third).toMatchObject({ ok: true, calls: 0, samples: NEEDED, model: 'm1' });
    expect(third.text).toContain(`${NEEDED} samples inherited from version s1 of`);

    expect((await verify(good, { model: 'm2' })).calls).toBe(NEEDED);
    const own = contract('order', z.object({ id: z.string(), total: z.number() }));
    expect((await verify(good, { contract: own })).calls).toBe(NEEDED);
    writeFileSync(join(cwd, 'prompts/order.md'), 'Make another.');
    expect((await verify(good)).calls).toBe(NEEDED);
    await receive(messageOf('order', Order, { providerStates: [{ name: 'paid' }] }));
    expect((await verify(good)).calls).toBe(NEEDED);
  });

  test('no rerun washes out a failure, even one that a mask hides', async () => {
    const schema = objectWith({ password: { type: 'string', pattern: '^a' } });
    const { verify } = await shop(store, [messageOf('order', schema)]);
    expect((await verify(() => ({ password: 'bcdefghi' }))).outcome).toBe('broken');
    const again = await verify(() => ({ password: 'abcdefgh' }));
    expect(again).toMatchObject({ outcome: 'broken', calls: 0, findings: [{ path: '/password' }] });
    const waivers = [waiverOf('order', 'pattern-mismatch', '/password')];
    expect((await verify(() => ({ password: 'bcdefghi' }), {}, { waivers })).outcome).toBe('holds');
  });

  test('a changed receiver is judged on the inherited samples, unless a mask hides its rule', async () => {
    const { verify, receive } = await shop(store);
    const produce = (input) => ({ ...good(input), password: 'bcdefghi' });
    await verify(produce);
    await receive(messageOf('order', objectWith({ total: { type: 'number' } })));
    expect(await verify(produce)).toMatchObject({ outcome: 'holds', calls: 0 });
    await receive(messageOf('order', objectWith({ total: TEXT })));
    expect(await verify(produce)).toMatchObject({ outcome: 'broken', calls: 0 });
    const strict = contract('order', z.object({ total: z.number().refine((n) => n < 0) }));
    await receive(expecting(strict));
    const refined = await verify(produce, {}, { contracts: [strict] });
    expect(refined).toMatchObject({ outcome: 'broken', calls: 0 });
    await receive(messageOf('order', objectWith({ password: { ...TEXT, pattern: '^a' } })));
    expect(await verify(produce)).toMatchObject({ outcome: 'broken', calls: 2 });
  });

  test('short runs add up, and samples age from the day they were made', async () => {
    const { verify } = await shop(store);
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const later = (days: number) => vi.setSystemTime(Date.now() + days * 86_400_000);
    const short = await verify(good, {}, { maxCalls: 20 });
    expect(short).toMatchObject({ outcome: 'undecided', moreSamples: NEEDED - 20 });
    later(4);
    expect(await verify(good)).toMatchObject({ ok: true, calls: NEEDED - 20 });
    later(4);
    expect(await verify(good)).toMatchObject({ ok: true, calls: 20 });
  });

  test('a plain number of samples is topped up, and a run with a timeout gives no pass', async () => {
    const { verify } = await shop(store);
    const plain = (samples: number) => ({ maxFailureRate: undefined, samples, timeout: 200 });
    await verify((input) => (input.sample === 2 ? new Promise(() => {}) : good(input)), plain(5));
    expect(await verify(good, plain(5))).toMatchObject({ ok: true, calls: 5 });
    expect(await verify(good, plain(8))).toMatchObject({ ok: true, calls: 3, samples: 8 });
  });

  test("a caller's new rule about its request is judged on the inherited replies", async () => {
    const Id = z.object({ id: z.string() });
    const asking = (...rules: string[]) =>
      calling(contract('order', { request: Id, response: Id }, { rules }), { id: 'a' });
    const { verify, receive } = await shop(store, [asking()]);
    await verify(good);
    await receive(asking('self.id == request.id'));
    expect(await verify(good)).toMatchObject({ outcome: 'broken', calls: 0 });
  });

  test('the requests of a call are part of the fingerprint', async () => {
    const call = (id: string) =>
      callOf('order', { request: Order, response: Order, example: { id } });
    const { verify, receive } = await shop(store, [call('a')]);
    await verify(good);
    expect((await verify(good)).calls).toBe(0);
    await receive(call('b'));
    expect((await verify(good)).calls).toBe(NEEDED);
  });
});

describe('the broker', () => {
  test('counts an inherited sample once, and shows what the evidence is for', async () => {
    const { broker, verify, gate, receive } = await shop('broker');
    await verify(good);
    await verify(good);
    await verify(good, {}, { version: 's2' });
    expect(await gate()).toMatchObject({ answer: 'yes', samples: NEEDED });
    await receive(messageOf('order', objectWith({ total: TEXT })));
    expect(await gate()).toMatchObject({ answer: 'no', failed: NEEDED });
    const page = (version: string) =>
      broker!.request(
        'GET',
        `/ui/check?consumer=billing&consumerVersion=r1&provider=shop&providerVersion=${version}`,
      );
    expect((await page('s1')).text).toMatch(/model m1; inputs .*\*\.md .*cost 35 calls/);
    expect((await page('s2')).text).toMatch(/35 samples inherited from version s1 .*cost 0 calls/);
  });

  test('does not thin out a break with inherited samples whose masks hide it', async () => {
    const { verify, gate, receive } = await shop('broker');
    const produce = (input) => ({ ...good(input), password: 'bcdefghi' });
    await verify(produce);
    await receive(messageOf('order', objectWith({ password: { ...TEXT, pattern: '^a' } })));
    expect((await gate()).answer).toBe('unknown');
    await verify(produce);
    expect((await gate()).answer).toBe('no');
  });

  test.each([true, false])(
    'pools undecided runs with the rest (keepSamples: %s)',
    async (keepSamples) => {
      const { verify, gate } = await shop('broker');
      const run = (produce, samples) =>
        verify(produce, { inputs: undefined, samples }, { version: 's', keepSamples });
      const unlucky = await run((input) => (input.sample % 5 === 4 ? bad() : good(input)), 20);
      expect(unlucky.outcome).toBe('undecided');
      expect((await run(good, 100)).outcome).toBe('holds');
      expect(await gate('s')).toMatchObject({ answer: 'unknown', status: 'undecided', failed: 4 });
      for (let rerun = 0; rerun < 3; rerun++) await run(good, 100);
      expect(await gate('s')).toMatchObject({ answer: 'yes', samples: 20 + 4 * NEEDED });
    },
  );
});

test.each([
  [{ inputs: ['no/such/*.md'] }, '"no/such/*.md", which matches no file'],
  [{ inputs: ['{**/*.md,../shared/*}'] }, 'has .. among its choices'],
  [{ inputs: [] }, 'inputs'],
  [{ inputs: 'prompts' }, 'a list of files or globs'],
  [{ model: '' }, 'model'],
])('refuses %o', async (entry, reason) => {
  await expect((await shop('cache')).verify(good, entry)).rejects.toThrow(reason);
});

test.each([
  [['../**/*.md'], 'a (1)/prompts/p.md', true],
  [['../*/prompts/*.md'], 'a (1)/prompts/p.md', true],
  [['../{a*,shared}/**/*.md'], 'a (1)/prompts/p.md', true],
  [['ROOT/**/*.md'], 'a (1)/prompts/p.md', true],
  [['..'], 'shared/s.md', true],
  [['./prompts/'], 'a (1)/prompts/p.md', true],
  [['..', '!**/s.md'], 'shared/s.md', false],
  [['..', '!../shared'], 'shared/s.md', false],
  [['../**/*.md', '!prompts/*'], 'a (1)/prompts/p.md', false],
  [['..'], '.git/HEAD', false],
])('in a monorepo, whether %j notice a change of %s is %s', async (globs, file, notices) => {
  const root = folderWith({ 'a (1)/prompts/p.md': 'a', 'shared/s.md': 'a', '.git/HEAD': 'a' });
  const inputs = globs.map((glob) => glob.replace('ROOT', root));
  const hash = () => hashOfInputs(inputs, join(root, 'a (1)'), join(root, 'cache'));
  const before = await hash();
  writeFileSync(join(root, file), 'b');
  expect((await hash()) !== before).toBe(notices);
});

test('the command takes inputs from the configuration, and caches beside it', async () => {
  const { cwd } = shopProject([messageOf('order', Order)], {
    'order.json': { id: 'a' },
    'agent-pact.yaml':
      'senders: { shop: { command: cat order.json, inputs: [order.*], samples: 2 } }',
  });
  const verify = async () =>
    JSON.parse(
      (await agentPact(['verify', '--sender', 'shop', '--model', 'm', '--json'], { cwd })).stdout,
    );
  expect(await verify()).toMatchObject({ ok: true, calls: 2 });
  expect(await verify()).toMatchObject({ ok: true, calls: 0, interactions: [{ model: 'm' }] });
  expect(readdirSync(join(cwd, '.agent-pact/samples/shop'))).toHaveLength(1);
});

test('names the fields, branches and values that no sample reached', async () => {
  const Line = z.object({
    sku: z.string(),
    get parts() {
      return z.array(Line).optional();
    },
  });
  const order = contract(
    'order',
    z.object({
      lines: z.array(Line),
      note: z.string().nullable().optional(),
      status: z.enum(['open', 'paid', 'void']),
      pay: z.discriminatedUnion('by', [
        z.object({ by: z.literal('card') }),
        z.object({ by: z.literal('bank'), iban: z.string() }),
      ]),
    }),
  );
  const { verify } = await shop('cache', [expecting(order)]);
  const produce = ({ sample }) => ({
    lines: [],
    note: 'n',
    status: sample % 2 ? 'open' : 'paid',
    pay: { by: 'card' },
  });
  const [made, inherited] = [await verify(produce), await verify(produce)];
  expect(made.text).toContain(
    'no sample reached /lines/*, /note as null, /status = "void", /pay as by: "bank", ',
  );
  expect(made.unreached!.filter(({ kind }) => kind === 'field').map(({ path }) => path)).toEqual(
    expect.arrayContaining(['/lines/*/sku', '/lines/*/parts', '/pay/iban']),
  );
  expect(made.unreached!.length).toBeLessThan(12);
  expect(inherited).toMatchObject({ ok: true, calls: 0, unreached: made.unreached });
});

test('a conversion that the receiver only tolerates is not listed as unreached', () => {
  const anyOf = [{ type: 'number' }, { type: ['string', 'boolean'] }];
  const properties = { amount: { anyOf, 'x-agent-pact-widened': 'coercion' }, id: { anyOf } };
  const coverage = new Coverage(createChecker({ schema: { type: 'object', properties } }).root);
  coverage.add({ amount: 1, id: 1 });
  expect(new Set(coverage.unreached().map(({ path }) => path))).toEqual(new Set(['/id']));
});
