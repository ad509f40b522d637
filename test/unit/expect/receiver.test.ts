import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { ExpectationError, receiver } from '../../../src/entries/testing.ts';
import { directionsOf } from '../../../src/contracts/pact/directions.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { savePact } from '../../../src/contracts/pact/write/save-pact.ts';
import { folderWith } from '../../support/folder.ts';

const Invoice = z.object({ amount: z.number().min(0), note: z.string().min(1).optional() });
const invoice = contract('invoice', Invoice);
const given = { from: 'shop', examples: [{ amount: 12, note: 'thanks' }] };
const ignore = () => {};

function setUp(options = {}) {
  const pacts = folderWith();
  const interactions = () => readPacts(pacts).flatMap((pact) => pact.interactions);
  return {
    pacts,
    billing: receiver('billing', { pacts, ...options }),
    interactions,
    types: () => interactions().map(({ type }) => type),
  };
}

describe('expects', () => {
  test('hands the handler a credential, and writes a placeholder for it', async () => {
    const { billing, interactions } = setUp();
    const fields = { user: z.string(), password: z.string(), apiKey: z.string() };
    const login = contract('login', z.object(fields));
    const example = { user: 'ann', password: 'hunter2', apiKey: 'public' };
    const handler = vi.fn();
    await billing.expects(login, { from: 'shop', examples: [example], keep: ['apiKey'] }, handler);
    expect(handler.mock.calls[0][0]).toEqual(example);
    expect(interactions()[0].message.examples).toEqual([{ ...example, password: '[REDACTED]' }]);
  });

  test('writes the schema, the state and the metadata, with the example and no variant', async () => {
    const { pacts, billing, interactions } = setUp();
    const state = { name: 'has an order', params: { id: 1 } };
    const handler = vi.fn();
    await billing.expects(invoice, { ...given, state, metadata: { topic: 'bills' } }, handler);
    expect(handler).toHaveBeenCalledWith(
      { amount: 12 },
      { metadata: { topic: 'bills' }, states: [state] },
    );
    expect(interactions()[0].message).toMatchObject({
      examples: given.examples,
      metadata: { topic: 'bills' },
    });
    expect(JSON.parse(readFileSync(join(pacts, 'billing-shop.json'), 'utf8'))).toMatchObject({
      metadata: { pactSpecification: { version: '4.0' } },
      interactions: [
        {
          providerStates: [state],
          comments: {
            agentPact: { format: 1, type: 'invoice', schema: invoice.message.accepted().schema },
          },
        },
      ],
    });
    expect(interactions()[0].source.contents.content).toEqual({ amount: 12 });
  });

  test('fails a handler that needs an optional field, and writes nothing', async () => {
    const { pacts, billing } = setUp();
    const error = await billing
      .expects(invoice, given, async ({ note }) => note.trim())
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ExpectationError);
    expect(error.findings).toMatchObject([{ code: 'handler-failed', path: '/note' }]);
    expect(error.message).toContain('example 1 with /note absent');
    expect(error.cause).toBeInstanceOf(TypeError);
    expect(readdirSync(pacts)).toEqual([]);
  });

  test.each([{ skip: ['/note'] }, { skip: ({ kind }) => kind === 'absent' }, { variants: false }])(
    'leaves variants out with %o',
    async (option) => {
      const { billing, types } = setUp();
      await billing.expects(invoice, { ...given, ...option }, ({ note }) => note.trim());
      expect(types()).toEqual(['invoice']);
    },
  );

  test("leaves the default of a handler's second parameter alone", async () => {
    const handler = (_, rate = 2) => rate;
    const { outcomes } = await setUp().billing.expects(invoice, given, handler);
    expect(outcomes[0].result).toBe(2);
  });

  test('lets the test assert on each outcome', async () => {
    const onOutcome = ({ result }) => expect(result).toBeLessThan(Infinity);
    const expecting = setUp().billing.expects(
      invoice,
      { ...given, onOutcome },
      ({ amount }) => 1 / amount,
    );
    await expect(expecting).rejects.toThrow('/amount at its minimum');
  });

  test('does not run a variant that a refinement refuses', async () => {
    const refined = contract(
      'invoice',
      Invoice.refine(({ amount }) => amount !== 0),
    );
    const { outcomes, untried } = await setUp().billing.expects(refined, given, ignore);
    expect(outcomes.map(({ message }) => message.amount)).not.toContain(0);
    expect(untried).toEqual(['example 1 with /amount at its minimum']);
  });

  test('names the fix for an example that the contract refuses', async () => {
    const expecting = setUp().billing.expects(
      invoice,
      { from: 'shop', examples: [{ amount: '12' }] },
      ignore,
    );
    await expect(expecting).rejects.toThrow(/refuses example 1:\n {2}\/amount .*without quotes/);
  });

  const versioned = (upgrade) =>
    contract('invoice', {
      versions: {
        v1: z.object({ version: z.literal('v1'), memo: z.string().optional() }),
        v2: z.object({ version: z.literal('v2'), note: z.string() }),
      },
      current: 'v2',
      upgrade: { v1: (old) => ({ version: 'v2', note: upgrade(old) }) },
    });
  const current = { from: 'shop', examples: [{ version: 'v2', note: 'a' }] };

  test('runs a version that no example shows, upgraded', async () => {
    const { outcomes } = await setUp().billing.expects(
      versioned(({ memo }) => memo ?? 'none'),
      current,
      ignore,
    );
    expect(outcomes.find(({ variant }) => variant.kind === 'version')).toMatchObject({
      variant: { body: { version: 'v1' } },
      message: { version: 'v2', note: 'none' },
    });
  });

  test.each([({ memo }) => memo, ({ memo }) => memo.trim()])(
    'fails an upgrade that needs an optional field',
    async (upgrade) => {
      await expect(setUp().billing.expects(versioned(upgrade), current, ignore)).rejects.toThrow(
        'as version v1',
      );
    },
  );

  test('makes an example when there is none, under fake timers too', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { billing, interactions } = setUp();
    await billing.expects(invoice, { from: 'shop' }, ignore);
    expect(Invoice.safeParse(interactions()[0].message.examples[0]).success).toBe(true);
  });

  test('merges the examples of one interaction, and refuses a second schema, across receivers', async () => {
    const { pacts, interactions } = setUp();
    const billing = () => receiver('billing', { pacts });
    await billing().expects(invoice, given, ignore);
    await billing().expects(invoice, { from: 'shop', examples: [{ amount: 1 }] }, ignore);
    await expect(billing().expects(contract('invoice', true), given, ignore)).rejects.toThrow(
      'give each a state',
    );
    expect(interactions()[0].message.examples).toHaveLength(2);
  });

  test('starts afresh when the pact has been deleted', async () => {
    const { pacts, billing, interactions } = setUp();
    await billing.expects(invoice, given, ignore);
    rmSync(pacts, { recursive: true });
    await billing.expects(contract('invoice', true), { from: 'shop', examples: [[]] }, ignore);
    expect(interactions()[0].message.examples).toEqual([[]]);
  });

  test.each([z.coerce.date(), z.coerce.number().min(3), z.string().regex(/^ab+$/i)])(
    'makes examples and variants of what a widened place means %#',
    async (field) => {
      const widened = contract('widened', z.object({ at: field, until: field.optional() }));
      const { outcomes, untried } = await setUp().billing.expects(
        widened,
        { from: 'shop' },
        ignore,
      );
      expect(untried).toEqual([]);
      const examples = [{ at: outcomes[0].variant.body.at }];
      const bare = await setUp().billing.expects(widened, { from: 'shop', examples }, ignore);
      expect(bare.outcomes.map(({ variant }) => variant.name)).toContain(
        'example 1 with /until present',
      );
    },
  );

  test.each([
    [[invoice, { ...given, skip: '/note' }, ignore], 'must be a list'],
    [[invoice, { ...given, skip: ['note'] }, ignore], 'Write /note'],
    [[invoice, ignore], 'must be options, with from'],
    [[invoice, { ...given, metadata: 'bills' }, ignore], '`metadata` must be an object'],
    [[Invoice, given, ignore], 'must be made by contract()'],
    [[invoice, { example: {} }, ignore], 'Did you mean examples?'],
    [[invoice, {}, ignore], '`from` must be a string'],
    [[invoice, { from: 'shop', examples: [] }, ignore], 'not empty'],
    [[invoice, { from: 'shop', examples: [{ amount: 1n }] }, ignore], 'cannot be sent as JSON'],
    [[invoice, given], 'the real code to run'],
  ])('explains a mistake in its arguments %#', async (args, message) => {
    await expect(setUp().billing.expects(...args)).rejects.toThrow(message);
  });
});

describe('calls', () => {
  const request = z.object({
    sku: z.string(),
    dryRun: z.boolean().optional(),
    apiKey: z.string().optional(),
  });
  const quote = contract('quote', { request, response: Invoice });
  const options = { to: 'pricing', examples: [{ response: given.examples[0] }] };

  test('writes both directions, with the request that was made and without its credential', async () => {
    const { billing, interactions } = setUp();
    await billing.calls(quote, options, (call) =>
      call({ sku: 'tea', dryRun: true, apiKey: 'hunter2' }),
    );
    expect(directionsOf(interactions()[0])).toMatchObject([
      {
        route: { from: 'billing', to: 'pricing', type: 'quote' },
        examples: [{ sku: 'tea', dryRun: true, apiKey: '[REDACTED]' }],
      },
      { route: { from: 'pricing', to: 'billing', type: 'quote.result' }, examples: given.examples },
    ]);
  });

  test('writes a field that only looks like a credential when told to keep it', async () => {
    const { billing, interactions } = setUp();
    await billing.calls(quote, { ...options, keep: ['apiKey'] }, (call) =>
      call({ sku: 'a', apiKey: 'demo' }),
    );
    expect(interactions()[0].request.examples[0].apiKey).toBe('demo');
  });

  test("writes the example's own request where it has one", async () => {
    const { billing, interactions } = setUp();
    const examples = [{ request: { sku: 'fixed' }, response: { amount: 1 } }];
    await billing.calls(quote, { to: 'pricing', examples }, (call) =>
      call({ sku: `${Math.random()}` }),
    );
    expect(interactions()[0].request.examples).toEqual([{ sku: 'fixed' }]);
  });

  test.each([
    [
      'needs an optional field',
      async (call) => (await call({ sku: 'a' })).note.trim(),
      '/note absent',
    ],
    [
      'hides a refused request',
      (call) => call({ sku: 'a', dry_run: true }).catch(ignore),
      'Rename it to dryRun',
    ],
    ['makes no call', ignore, 'never made the call'],
  ])('fails a caller that %s', async (_, code, message) => {
    const { billing, types } = setUp();
    await expect(billing.calls(quote, options, code)).rejects.toThrow(message);
    expect(types()).toEqual([]);
  });
});

describe('test files under another runner', () => {
  function project() {
    const root = folderWith({ 'a.test.js': '', 'b.test.js': '' });
    const pacts = join(root, 'pacts');
    onTestFinished(() => void vi.unstubAllGlobals());
    // As Jest does, each file gets fresh modules and an `expect` that knows its path.
    const run = async (file, schema, amount) => {
      vi.resetModules();
      vi.stubGlobal('expect', { getState: () => ({ testPath: join(root, file) }) });
      const fresh = await import('../../../src/checks/expect/any-runner.ts');
      const message = { expected: { schema }, examples: [{ amount }], metadata: {} };
      await fresh
        .receiver('billing', { pacts })
        .record([{ kind: 'message', provider: 'shop', type: 'invoice', states: [], message }]);
    };
    return { root, run, message: () => readPacts(pacts)[0].interactions[0].message };
  }
  const [loose, strict] = [{ type: 'object' }, { type: 'object', required: ['amount'] }];

  test('may not disagree, and the first schema stays', async () => {
    const { run, message } = project();
    await run('a.test.js', strict, 1);
    await expect(run('b.test.js', loose, 2)).rejects.toThrow(
      /a\.test\.js and .*b\.test\.js expect different things/,
    );
    expect(message().expected.schema).toMatchObject(strict);
  });

  test('merge their examples, may change a contract, and may be deleted', async () => {
    const { root, run, message } = project();
    for (const schema of [loose, strict]) {
      await run('a.test.js', schema, 1);
      await run('b.test.js', schema, 2);
      expect(message().examples).toEqual([{ amount: 1 }, { amount: 2 }]);
    }
    rmSync(join(root, 'a.test.js'));
    await run('b.test.js', strict, 2);
    expect(message().examples).toEqual([{ amount: 2 }]);
  });
});

describe('save', () => {
  const record = (agent, type) => agent.expects(contract(type, Invoice), given, ignore);

  test('is when a receiver without autosave writes', async () => {
    const { billing, types } = setUp({ autosave: false });
    await record(billing, 'a');
    expect(types()).toEqual([]);
    await billing.save();
    expect(types()).toEqual(['a']);
  });

  const earlier = (pacts, writer, type) => {
    const message = { expected: { schema: true }, examples: [1], metadata: {} };
    savePact(pacts, { consumer: 'billing', provider: 'shop' }, `testing:${writer}`, [
      { kind: 'message', provider: 'shop', type, states: [], message },
    ]);
  };

  test('drops what its own writer recorded in an earlier run and not in this one', async () => {
    const { pacts, billing, types } = setUp({ writer: 'unit' });
    earlier(pacts, 'unit', 'old');
    earlier(pacts, 'other', 'theirs');
    await record(receiver('billing', { pacts, writer: 'unit' }), 'new');
    await billing.save({ dropStale: true });
    expect(types()).toEqual(['new', 'theirs']);
  });

  test('drops nothing after an expectation of that writer failed', async () => {
    const { pacts, billing, types } = setUp({ writer: 'unit' });
    earlier(pacts, 'unit', 'old');
    await receiver('billing', { pacts, writer: 'unit' })
      .expects(invoice, given, () => Promise.reject(new Error('no')))
      .catch(ignore);
    await billing.save({ dropStale: true });
    expect(types()).toEqual(['old']);
  });
});

test('a test that changes its variants leaves those of the next test alone', async () => {
  const bodies = async () => {
    const { outcomes } = await setUp().billing.expects(invoice, given, ignore);
    const text = JSON.stringify(outcomes.map(({ variant }) => variant.body));
    for (const { variant } of outcomes.slice(1)) variant.body.amount = -1;
    return text;
  };
  expect(await bodies()).toBe(await bodies());
});
