import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { MAX_KEPT_SAMPLES } from '../../src/broker/protocol/kept-samples.ts';
import { contract } from '../../src/contracts/contract.ts';
import { verifySender, withMetadata } from '../../src/entries/testing.ts';
import { startTestBroker } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import { pactOf } from '../support/pacts.ts';
import { calling, expecting, waiverOf } from '../support/senders.ts';

const Order = z.object({ id: z.string() });
const order = contract('order', Order);
const good = () => ({ id: 'a' });

/** A broker at which billing 1, which has these interactions with shop, is in production. */
async function brokerWith(
  interactions: unknown[] = [expecting(order)],
  { files = {}, settings = {} } = {},
) {
  const broker = await startTestBroker(settings);
  const cwd = folderWith(files);
  const receiver = (version: string, expected = interactions, waivers: unknown[] = []) =>
    broker.publish('billing', version, [pactOf('billing', 'shop', expected)], {
      branch: 'main',
      agentPact: { waivers },
    });
  await receiver('1');
  await broker.deploy('billing', '1');
  const verify = (options, version = 's1') =>
    verifySender('shop', {
      schemas: join(cwd, 'schemas'),
      broker: { baseUrl: broker.url, publish: true, version, branch: 'main' },
      retryDelay: 1,
      ...options,
    });
  const command = (...args: string[]) => agentPact([...args, '-b', broker.url], { cwd });
  async function sets() {
    const { href } = (await broker.call('GET', '/'))._links['ap:kept-samples'];
    const { senders } = await broker.call(
      'GET',
      href.replace('{receiver}', 'billing').replace(/\{\?.*/, ''),
    );
    return senders.flatMap((each) => each.sets);
  }
  const answer = async (agent = 'shop', version = 's1') =>
    (await broker.matrix(agent, version)).summary.deployable;
  return { broker, cwd, receiver, verify, command, sets, answer };
}

const PUBLISHING = [
  'verify',
  '--sender',
  'shop',
  '--publish',
  '--provider-version',
  's1',
  '--provider-branch',
  'main',
];

describe('the samples of a run', () => {
  test("judge a receiver's later pacts with no call of the sender", async () => {
    const { broker, receiver, verify, answer } = await brokerWith();
    await verify({ sends: { order: () => ({ id: 'a', amount: 5 }) } });
    await broker.deploy('shop', 's1');
    await receiver('2', [expecting(contract('order', Order.extend({ amount: z.number() })))]);
    await receiver('3', [expecting(contract('order', Order.extend({ amount: z.string() })))]);
    expect([await answer('billing', '2'), await answer('billing', '3')]).toEqual([true, false]);
  });

  test('are merged when equal, and kept apart by state and request', async () => {
    const quote = contract('quote', { request: Order, response: Order });
    const { verify, sets } = await brokerWith([
      expecting(order),
      expecting(order, { providerStates: [{ name: 'sold out' }] }),
      calling(quote, { id: 'a' }, { id: 'b' }),
    ]);
    await verify({
      sends: { order: good, quote: { produce: ({ request }) => request, to: 'billing' } },
      samples: 4,
    });
    const shown = (await sets()).map(({ type, peer, states, kept }) =>
      [
        type,
        peer,
        states[0]?.name,
        ...kept.map(({ count, messages }) => count + messages[0].body.id),
      ].join(),
    );
    expect(shown.toSorted()).toEqual([
      'order,,,4a',
      'order,,sold out,4a',
      'quote.result,billing,,2a',
      'quote.result,billing,,2b',
    ]);
  });

  test("are masked, also under the configuration's rules, and judged here unmasked", async () => {
    const exact = contract(
      'order',
      Order.extend({ name: z.string().refine((name) => name === 'Ada Quist') }),
    );
    const files = { 'agent-pact.yaml': 'record: { redact: [name] }' };
    const { cwd, verify, sets } = await brokerWith([expecting(exact)], { files });
    const body = { id: 'a', name: 'Ada Quist', password: 'hunter2hunter2' };
    const { ok } = await verify({
      sends: { order: () => withMetadata(body, { authorization: 'Bearer abcdef0123456789' }) },
      contracts: [exact],
      config: join(cwd, 'agent-pact.yaml'),
    });
    const kept = await sets();
    expect([ok, kept[0].kept[0].messages[0].body.id]).toEqual([true, 'a']);
    expect(JSON.stringify(kept)).not.toMatch(/Quist|hunter2|abcdef0123/);
  });

  test("never hold a credential of the verifier's own request", async () => {
    const { verify, sets, answer } = await brokerWith();
    const url = await serve(
      ({ headers }, response) => void response.end(JSON.stringify({ id: headers['x-api-key'] })),
    );
    await verify({ url, headers: { 'X-Api-Key': 'opensesame' } });
    expect([JSON.stringify(await sets()).includes('opensesame'), await answer()]).toEqual([
      false,
      true,
    ]);
  });

  test('count as faults what is wrong for any receiver, without values', async () => {
    const { verify, sets } = await brokerWith();
    const own = contract(
      'order',
      z.object({
        id: z
          .string()
          .refine((id) => id !== 'Quist', { error: ({ input }) => `not ${String(input)}` }),
      }),
    );
    const made = [
      () => Promise.reject(new Error('no')),
      () => undefined,
      () => ({ id: 'Quist' }),
      good,
    ];
    await verify({
      sends: { order: { contract: own, produce: ({ sample }) => made[sample]!(), samples: 4 } },
    });
    const [set] = await sets();
    expect(set).toMatchObject({ made: 4, faults: { count: 3 }, kept: [{ count: 1 }] });
    expect(JSON.stringify(set)).not.toContain('Quist');
  });

  test('stay at home when the sender opts out, and its result still counts', async () => {
    const files = { 'agent-pact.yaml': 'senders: { shop: { keepSamples: false } }' };
    const { command, sets, answer } = await brokerWith(undefined, { files });
    const args = [...PUBLISHING, '--command', `echo '{"id":"a"}'`];
    await command(...args);
    expect([await sets(), await answer()]).toMatchObject([[{ made: 1, kept: [] }], true]);
    await command(...args, '--keep-samples');
    expect((await sets()).flatMap(({ kept }) => kept)).toHaveLength(1);
  });

  test('keep the failed ones and each shape when there are too many', async () => {
    const { verify, sets } = await brokerWith();
    const last = [{ id: 1 }, { id: 'a', rare: true }];
    await verify({
      sends: { order: ({ sample }) => last[sample - 1200] ?? { id: `o${sample}` } },
      samples: 1202,
    });
    const [{ made, kept }] = await sets();
    expect([made, kept.length]).toEqual([1202, MAX_KEPT_SAMPLES]);
    expect(kept.map(({ messages }) => messages[0].body)).toEqual(expect.arrayContaining(last));
  });

  test("go in requests that fit the broker's limit", async () => {
    const states = ['a', 'b', 'c'].map((name) => expecting(order, { providerStates: [{ name }] }));
    const { verify, sets } = await brokerWith(states, { settings: { maxBodyMib: 2 } });
    await verify({
      sends: { order: ({ sample }) => ({ id: `${sample} ${'é '.repeat(100_000)}` }) },
      samples: 5,
    });
    expect((await sets()).map(({ kept }) => kept.length)).toEqual([3, 3, 3]);
  });
});

describe('a run that is cut short', () => {
  test('by an outage blocks nothing, and a later run settles it', async () => {
    const { verify, sets, answer } = await brokerWith();
    await verify({
      sends: { order: ({ sample }) => (sample === 0 ? good() : Promise.reject({ status: 429 })) },
      samples: 3,
    });
    expect([await sets(), await answer()]).toMatchObject([[{ made: 1, isIncomplete: true }], null]);
    await verify({ sends: { order: good }, samples: 3 });
    expect(await answer()).toBe(true);
  });

  test('by a signal still publishes the sample that failed', async () => {
    const { command, sets, answer } = await brokerWith();
    const line = `test -e once && { kill -TERM $PPID; exec sleep 600; }; touch once; echo '{"id":1}'`;
    const { status } = await command(
      ...PUBLISHING,
      '--command',
      line,
      '--samples',
      '5',
      '--concurrency',
      '1',
    );
    expect([status, await sets(), await answer()]).toMatchObject([
      143,
      [{ made: 1, isIncomplete: true }],
      false,
    ]);
  });

  test('since the sender could not run takes no yes away', async () => {
    const { verify, command, answer } = await brokerWith();
    await verify({ sends: { order: good } });
    const { status } = await command(
      ...PUBLISHING,
      '--command',
      'python3 -c "import no_such_module"',
    );
    expect([status, await answer()]).toEqual([2, true]);
  });
});

describe("a receiver's own code", () => {
  const refined = contract('order', z.object({ id: z.string().refine((id) => id === 'a') }));
  const waiver = waiverOf('order', 'unproved-place', '/id');
  const sends = { order: good };

  test('is awaited only where the broker gets the samples', async () => {
    const { verify, answer } = await brokerWith([expecting(refined)]);
    expect((await verify({ sends })).interactions).toMatchObject([
      { outcome: 'undecided', awaitsReceiver: true },
    ]);
    expect((await verify({ sends, keepSamples: false })).interactions[0]).not.toHaveProperty(
      'awaitsReceiver',
    );
    expect(await answer()).toBeNull();
  });

  test('that is at hand settles it for each version of that pact', async () => {
    const { receiver, verify, answer } = await brokerWith([expecting(refined)]);
    await receiver('2');
    await verify({ sends, contracts: [refined] });
    await verify({ sends: { order: () => ({ id: 'b' }) }, contracts: [refined] }, 's2');
    expect([await answer(), await answer('shop', 's2')]).toEqual([true, false]);
  });

  test('is waived in verify once every version of the pact has waived it', async () => {
    const { receiver, verify } = await brokerWith([expecting(refined)]);
    await receiver('2', undefined, [waiver]);
    expect((await verify({ sends })).outcome).toBe('undecided');
    await receiver('1', undefined, [{ ...waiver, path: '/*' }]);
    const { outcome, notices } = await verify({ sends });
    expect([outcome, notices.join().includes('will not honour')]).toEqual(['holds', false]);
  });

  test("is not the sender's to waive, which it is told", async () => {
    const { verify, answer } = await brokerWith([expecting(refined)]);
    const { ok, notices } = await verify({ sends, waivers: [waiver] });
    expect([ok, notices.join(), await answer()]).toEqual([
      true,
      expect.stringContaining('will not honour'),
      null,
    ]);
  });
});

describe('a sender that drops its to and widens its schema', () => {
  const narrow = { order: { contract: order, produce: good, to: 'billing' } };
  const wide = { order: { contract: contract('order', Order.partial()), produce: good } };

  test.each(['schemas', 'other-checkout'])('stays a no after a publish of %s', async (folder) => {
    const { cwd, verify, command, answer } = await brokerWith();
    await verify({ sends: narrow }, 's0');
    cpSync(join(cwd, 'schemas'), join(cwd, 'other-checkout'), { recursive: true });
    expect((await verify({ sends: wide })).outcome).toBe('broken');
    const { status } = await command(
      'publish',
      '--schemas',
      folder,
      '--consumer-app-version',
      's1',
    );
    expect([status, await answer()]).toEqual([0, false]);
  });

  test('gets no yes from a stale file that was published first', async () => {
    const { verify, command, answer } = await brokerWith();
    await verify({ sends: narrow }, 's0');
    await command('publish', '--consumer-app-version', 's1');
    await expect(verify({ sends: wide })).rejects.toThrow('for billing alone');
    expect(await answer()).toBeNull();
  });
});

describe("a request that the callee's own code refuses", () => {
  const caller = (response = Order) => contract('quote', { request: Order, response });
  const request = z.object({ id: z.string().refine((id) => id !== 'bad') });
  const sends = {
    quote: { contract: contract('quote', { request, response: Order }), produce: good },
  };

  test.each([
    ['bad', false],
    ['fine', true],
  ])('is not forgotten when the caller changes something else (%s)', async (id, expected) => {
    const { broker, receiver, verify, answer } = await brokerWith([calling(caller(), { id })]);
    await verify({ sends });
    await broker.deploy('shop', 's1');
    await receiver('2', [calling(caller(Order.partial()), { id })]);
    expect([await answer(), (await answer('billing', '2')) === true]).toEqual([expected, expected]);
  });
});
