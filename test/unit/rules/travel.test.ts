// One rule, from its contract to each place that judges a message.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { Adapter } from '../../../src/adapters/adapter.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { contract, createAgent, createHarness, forVendor } from '../../../src/entries/index.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { prove, receiver, verifySender } from '../../../src/entries/testing.ts';
import { diff, generateZod, infer } from '../../../src/entries/tools.ts';
import { checkerOf } from '../../../src/schema/checker.ts';
import { toSchemaDocument } from '../../../src/schema/extension.ts';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const ADDS_UP = 'self.total == self.lines.map(l, l.amount).sum()';
const ECHO = 'self.orderId == request.orderId';
const Invoice = z.object({
  total: z.number(),
  lines: z.array(z.object({ amount: z.number().positive() })),
  start: z.iso.datetime(),
  end: z.iso.datetime(),
});
const invoice = contract('invoice', Invoice, { rules: [ADDS_UP, 'self.end > self.start'] });
const good = {
  total: 3,
  lines: [{ amount: 1 }, { amount: 2 }],
  start: '2027-01-01T00:00:00Z',
  end: '2027-01-02T00:00:00Z',
};
const parts = {
  request: z.object({ orderId: z.string() }),
  response: z.object({ orderId: z.string(), email: z.string().optional() }),
};
const quote = contract('quote', parts, {
  rules: [{ rule: ECHO, message: 'It is for another order', fix: 'Key the cache by order' }],
});

const thrownBy = (work: () => unknown): Promise<any> =>
  Promise.resolve()
    .then(work)
    .then(
      () => expect.unreachable(),
      (error) => error,
    );

describe('a reply without its request', () => {
  const reply = { orderId: 'A' };
  const asked = (orderId: string) => ({ request: { body: { orderId } } });
  const echoing = (type: string) => contract(type, parts, { rules: [ECHO] });
  const embedded = { ...z.toJSONSchema(parts.response), 'x-agent-pact': { rules: [ECHO] } };
  function watchWarnings() {
    const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => spy.mockRestore());
    return spy;
  }
  const UNPAIRED = [expect.stringContaining('was not checked'), { code: 'unpaired-reply' }];

  test.each([
    ['receive', () => echoing('received').response.receive],
    ['send', () => echoing('sent').response.send],
    ['decode', () => forVendor(echoing('decoded').response, 'gemini').decode],
    ['decode for a schema', () => forVendor(embedded, 'gemini').decode],
  ])('%s warns once, and judges the rule when it is given the request', async (_, make) => {
    const [check, warned] = [make(), watchWarnings()];
    expect(await check(reply, asked('A'))).toMatchObject({ ok: true });
    expect(await check(reply, asked('B'))).toMatchObject({ ok: false, findings: [{ rule: ECHO }] });
    expect(warned).not.toHaveBeenCalled();
    expect([await check(reply), await check(reply)]).toMatchObject([{ ok: true }, { ok: true }]);
    expect(warned.mock.calls).toEqual([UNPAIRED]);
  });

  test('a guard of replies alone warns once', () => {
    const warned = watchWarnings();
    const result = contract('lone.result', parts.response, { rules: [ECHO] });
    const handle = createAgent('shop').receives(result, { from: 'billing' }, () => 'taken');
    expect([handle(reply), handle(reply)]).toEqual(['taken', 'taken']);
    expect(warned.mock.calls).toEqual([UNPAIRED]);
  });

  test('checks that account for the request themselves do not warn', async () => {
    const [call, pacts, warned] = [echoing('quiet'), folderWith(), watchWarnings()];
    createAgent('billing').receives(call, { from: 'shop' }, (request) => request)(reply);
    await receiver('shop', { pacts }).calls(call, { to: 'billing' }, (ask) => ask(reply));
    const sends = { quiet: { contract: call, produce: ({ request }) => request } };
    const report = await verifySender('billing', { pacts, schemas: folderWith(), sends });
    expect(report.outcome).toBe('holds');
    const result = contract('quiet.result', parts.response, { rules: [ECHO] });
    expect(prove(result, result).verdict).toBe('compatible');
    expect(warned).not.toHaveBeenCalled();
  });
});

describe('guards', () => {
  test('each broken rule is a finding that names what it read, and no value', async () => {
    const handle = createAgent('billing').receives(invoice, { from: 'shop' }, () => 'paid');
    expect(handle(good)).toBe('paid');
    const { findings } = await thrownBy(() => handle({ ...good, total: 777, end: good.start }));
    expect(findings).toMatchObject([
      { code: 'broken-rule', path: '/total', message: expect.stringContaining('/lines/*/amount') },
      { code: 'broken-rule', path: '/end', rule: 'self.end > self.start' },
    ]);
    expect(JSON.stringify(findings)).not.toContain('777');
  });

  test('a reply is held to its own request, as it arrived', async () => {
    const serve = createAgent('billing').receives(quote, { from: 'shop' }, async (request) => {
      if (request.orderId === 'B') request.orderId = 'A';
      return request;
    });
    const [first, second] = [serve({ orderId: 'A' }), thrownBy(() => serve({ orderId: 'B' }))];
    expect(await first).toEqual({ orderId: 'A' });
    expect((await second).findings).toMatchObject([
      {
        message: expect.stringContaining('It is for another order.'),
        fix: 'Key the cache by order.',
      },
    ]);
  });

  test('in the harness and in adapters', async () => {
    const harness = createHarness('billing', {
      tools: [{ tool: quote, run: () => ({ orderId: 'A' }) }],
    });
    expect((await harness.call('quote', { orderId: 'A' })).ok).toBe(true);
    expect(await harness.call('quote', { orderId: 'B' })).toMatchObject({
      ok: false,
      stage: 'result',
    });

    const adapter = new Adapter('test', { contracts: [quote] });
    const call = (callId: string) =>
      adapter.call(adapter.signature('quote'), { caller: 'a', callee: 'b', end: 'client', callId });
    for (const orderId of ['A', 'B']) await call(orderId).request({ orderId });
    expect(await call('A').result({ orderId: 'A' })).toBeUndefined();
    expect((await call('B').result({ orderId: 'A' }))?.findings[0]?.code).toBe('broken-rule');
  });
});

describe('contracts', () => {
  test('a rule must fit the schemas', () => {
    expect(() => contract('quote', parts, { rules: ['self.orderId == request.order_id'] })).toThrow(
      'Did you mean orderId?',
    );
    expect(() => contract('note', parts.response, { rules: [ECHO] })).toThrow('only the reply');
    const noted = { 'x-agent-pact': { rules: ['self.id == request.order_id'] } };
    expect(() => contract('quote', { ...parts, response: noted })).toThrow('Did you mean orderId?');
    expect(() => contract('note', { properties: { inner: noted } })).toThrow('to the root');
    expect(invoice.hash).not.toBe(contract('invoice', Invoice).hash);
  });

  test('a version that lacks the fields is held to the rule once it is upgraded', () => {
    const { message } = contract(
      'pay',
      {
        versions: {
          v1: z.object({ version: z.literal('v1'), euros: z.number() }),
          v2: z.object({ version: z.literal('v2'), cents: z.number() }),
        },
        current: 'v2',
        upgrade: { v1: ({ euros }) => ({ version: 'v2', cents: euros * 100 }) },
      },
      { rules: ['self.cents >= 50'] },
    );
    const bodies = [
      { version: 'v1', euros: 1 },
      { version: 'v1', euros: 0.1 },
      { version: 'v2', cents: 1 },
    ];
    expect(bodies.map((body) => (message.receive(body) as any).findings?.[0].code)).toEqual([
      undefined,
      'upgrade-failed',
      'broken-rule',
    ]);
    // The pact cannot run the upgrade, and says so.
    expect(bodies.map((body) => checkerOf(message.accepted()).check(body).length)).toEqual([
      0, 0, 1,
    ]);
    expect(message.accepted().losses).toMatchObject([{ kind: 'upgrade' }]);
  });

  test('a rule is proved only by the same rule, and a witness meets those of its sender', () => {
    expect(prove(Invoice, invoice)).toMatchObject({ ok: false, verdict: 'unknown' });
    const respelt = contract('invoice', Invoice, { rules: ['(self.end>self.start)', ADDS_UP] });
    expect(prove(respelt, invoice).ok).toBe(true);
    const { verdict, witness } = prove(invoice, Invoice.extend({ currency: z.string() }));
    expect(verdict).toBe('breaking');
    expect(invoice.message.receive(witness)).toMatchObject({ ok: true });
  });

  test('a new rule is a change, and generated code keeps it', () => {
    const { schema } = invoice.message.accepted();
    const ruled = { schema, rules: [{ rule: ADDS_UP }] };
    expect(diff(schema, toSchemaDocument(ruled))).toMatchObject({
      ok: false,
      changes: [{ deployFirst: 'senders', edits: [{ keyword: 'rule', after: ADDS_UP }] }],
    });
    expect(diff(toSchemaDocument(ruled), schema).ok).toBe(true);
    const { files } = generateZod({ schemas: [{ type: 'invoice', ...ruled }] });
    expect(files.get('Invoice.ts')).toContain(ADDS_UP);
  });
});

describe("a receiver's tests", () => {
  test('the made-up example and its variants meet the rules, and the pact has format 2', async () => {
    const pacts = folderWith();
    const { outcomes } = await receiver('billing', { pacts }).expects(
      invoice,
      { from: 'shop' },
      () => {},
    );
    for (const { message } of outcomes) {
      expect(message.total).toBeCloseTo(message.lines.reduce((sum, { amount }) => sum + amount, 0));
      expect(Date.parse(message.end)).toBeGreaterThan(Date.parse(message.start));
    }
    expect(outcomes.some(({ message }) => message.lines.length === 0)).toBe(true);
    const text = readFileSync(join(pacts, 'billing-shop.json'), 'utf8');
    expect(JSON.parse(text).interactions[0].comments.agentPact.format).toBe(2);
  });

  test('a stand-in answers each request with its own id, and a wrong example fails', async () => {
    const shop = receiver('shop', { pacts: folderWith() });
    const code = async (call) => {
      for (const orderId of ['A-1', 'A-2']) expect((await call({ orderId })).orderId).toBe(orderId);
    };
    await shop.calls(quote, { to: 'billing' }, code);
    const examples = [{ response: { orderId: 'B-7' } }];
    await expect(shop.calls(quote, { to: 'billing', examples }, code)).rejects.toThrow(
      'another order',
    );

    const url = 'http://billing.example/quotes';
    const post = async (body) =>
      (
        await fetch(url, {
          method: 'POST',
          body: JSON.stringify(body),
          headers: { 'content-type': 'application/json' },
        })
      ).json();
    const mocked = (more = {}) =>
      mockCalls(receiver('shop', { pacts: folderWith() })).http(quote, {
        to: 'billing',
        url,
        ...more,
      });
    await mocked().run(() => code(post));
    await expect(mocked({ examples }).run(() => code(post))).rejects.toThrow('another order');
  });
});

test('the broker judges a later rule by kept replies and their requests, unless a mask hides it', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  const broker = await startTestBroker();
  async function publish(version: string, rules: string[]) {
    const pacts = folderWith();
    await receiver('shop', { pacts }).calls(
      contract('quote', parts, { rules }),
      { to: 'billing' },
      (call) => call({ orderId: 'A-1' }),
    );
    await broker.publish(
      'shop',
      version,
      readPacts(pacts).map(({ document }) => document),
      { branch: 'main' },
    );
    return pacts;
  }
  const sends = (orderId: string) => ({
    quote: { produce: () => ({ orderId, email: 'ann@example.com' }), samples: 2 },
  });
  await publish('1', []);
  await verifySender('billing', {
    schemas: folderWith(),
    sends: sends('A-1'),
    broker: { baseUrl: broker.url, version: 'b1', branch: 'main', publish: true },
  });
  await broker.deploy('billing', 'b1');
  const pacts = await publish('echo', [ECHO]);
  await publish('other', ['self.orderId != request.orderId']);
  await publish('masked', ["!has(self.email) || self.email.startsWith('ann')"]);
  const answers = ['echo', 'other', 'masked'].map((version) => broker.matrix('shop', version));
  expect((await Promise.all(answers)).map(({ summary }) => summary.deployable)).toEqual([
    true,
    false,
    null,
  ]);

  const verify = (orderId: string) =>
    verifySender('billing', { pacts, schemas: folderWith(), sends: sends(orderId), broker: false });
  expect((await verify('A-1')).ok).toBe(true);
  expect((await verify('A-2')).interactions[0].findings).toMatchObject([{ code: 'broken-rule' }]);
});

test('a rule in a published schema reaches the gate', async () => {
  const broker = await startTestBroker();
  const { schema } = invoice.message.accepted();
  async function publish(agent: string, version: string, direction: string, rules: string[]) {
    const cwd = folderWith({
      [`schemas/${agent}/${direction}/invoice.schema.json`]: {
        ...(schema as object),
        'x-agent-pact': { rules },
      },
    });
    const flags = ['--agent', agent, '--version', version, '--broker-base-url', broker.url];
    expect(await agentPact(['publish', ...flags], { cwd })).toMatchObject({ status: 0 });
  }
  await publish('billing', '1', 'accepts', [ADDS_UP]);
  await broker.deploy('billing', '1');
  await Promise.all([
    publish('shop', 'bare', 'sends', []),
    publish('shop', 'same', 'sends', [ADDS_UP]),
  ]);
  const answers = await Promise.all(
    ['bare', 'same'].map((version) => broker.matrix('shop', version)),
  );
  expect(answers.map(({ summary }) => summary.deployable)).toEqual([null, true]);
});

test('mining finds what was planted, and nothing in fields that are independent', async () => {
  let seed = 7;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  const lines = Array.from({ length: 60 }, (_, n) => {
    const [orderId, start] = [`ord-${random(1e6)}`, 1.8e12 + random(1e9)];
    const items = Array.from({ length: 1 + random(3) }, () => ({
      qty: 1 + random(5),
      price: random(9999) / 100,
    }));
    const total =
      Math.round(items.reduce((sum, { qty, price }) => sum + qty * price, 0) * 100) / 100;
    const [from, until] = [start, start + 1 + random(1e8)].map((time) => new Date(time).toJSON());
    const noise = {
      currency: 'EUR',
      retries: random(3),
      weight: 100 + random(50),
      isGift: random(2) === 0,
    };
    const messages = [
      ['user', 'shop', 'user.message', `About ${orderId}`],
      [
        'shop',
        'billing',
        'quote',
        { orderId, currency: 'EUR', retries: random(3), isGift: random(2) === 0 },
      ],
      ['billing', 'shop', 'quote.result', { orderId, items, total, from, until, ...noise }],
      ['shop', 'billing', 'pay', { orderId }],
    ] as const;
    return messages.map(([sender, to, type, body], at) =>
      JSON.stringify({
        time: new Date(n * 1e4 + at + 1e12).toJSON(),
        from: sender,
        to,
        type,
        body,
        conversationId: `c${n}`,
        callId: type.startsWith('quote') ? `q${n}` : undefined,
      }),
    );
  });
  // The recording starts within the first conversation, and ends within the last.
  const folder = folderWith({ 'a.jsonl': `${lines.flat().slice(3, -1).join('\n')}\n` });
  const { routes, conversations } = await infer(folder, { rules: true });
  expect(routes.flatMap(({ rules }) => rules)).toEqual([
    ECHO,
    'self.total == self.items.map(item, item.qty * item.price).sum()',
    'self.until >= self.from',
  ]);
  expect(routes.flatMap(({ support }) => support)).toEqual([59, 59, 59]);
  expect(conversations).toContainEqual({
    rule: { each: 'quote', grounded: ['/orderId'] },
    support: 59,
  });
  expect(conversations).toContainEqual({
    rule: { each: 'pay', after: 'quote.result', by: ['conversation', '/orderId'] },
    support: 58,
  });
});
