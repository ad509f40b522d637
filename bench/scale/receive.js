import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyed, schemaWithFields, times, writeFiles } from '../inputs.js';

const load = async () => ({
  ...(await import('../../dist/index.js')),
  ...(await import('../../dist/testing.js')),
  z: (await import('zod')).z,
});

const interactionsIn = (folder, file = 'billing-shop.json') =>
  JSON.parse(readFileSync(join(folder, file), 'utf8')).interactions;

const FIELDS = [
  [(z) => z.string().max(40), 'some text'],
  [(z) => z.number().min(0), 3.5],
  [(z) => z.boolean(), true],
  [(z) => z.enum(['open', 'paid', 'void']), 'paid'],
  [(z) => z.iso.datetime(), '2027-01-31T09:30:00Z'],
];

/** Each shape gives a definition of that size and a message that meets it. */
const optionalFields = (z, size) => [
  z.object(keyed(size, (n) => [`field${n}`, FIELDS[n % FIELDS.length][0](z).optional()])),
  keyed(size, (n) => [`field${n}`, FIELDS[n % FIELDS.length][1]]),
];

function branches(z, size) {
  const branch = (n) =>
    z.object({ kind: z.literal(`k${n}`), [`id${n}`]: z.string(), count: z.int().optional() });
  return [z.discriminatedUnion('kind', times(size, branch)), { kind: 'k0', id0: 'a' }];
}

function versions(z, size) {
  const version = (n) => z.object({ version: z.literal(`v${n}`), note: z.string().optional() });
  const definition = {
    versions: keyed(size, (n) => [`v${n}`, version(n)]),
    current: 'v0',
    upgrade: keyed(size - 1, (n) => [`v${n + 1}`, (old) => ({ ...old, version: 'v0' })]),
  };
  return [definition, { version: 'v0' }];
}

function levels(z, size) {
  let [schema, message] = [z.string(), 'a'];
  for (let level = 0; level < size; level++) {
    schema = z.object({ inner: schema, note: z.string().optional() });
    message = { inner: message };
  }
  return [schema, message];
}

function lines(z, size) {
  const line = z.object({ sku: z.string(), quantity: z.int().min(1), note: z.string().nullish() });
  const message = { id: 'a', lines: times(size, (n) => ({ sku: `s${n}`, quantity: n + 1 })) };
  return [z.object({ id: z.string(), lines: z.array(line) }), message];
}

function tasks(z, size) {
  const Task = z.object({
    title: z.string(),
    get steps() {
      return z.array(Task).optional();
    },
  });
  const tree = (n) => ({
    title: 'a',
    steps: [2 * n, 2 * n + 1].filter((m) => m <= size).map(tree),
  });
  return [Task, tree(1)];
}

const exporting = (unit, size, shape) => ({
  name: `contract and its hash, by ${unit}`,
  covers: ['contract', 'isContract'],
  size,
  unit,
  async prepare(scaled) {
    const { contract, isContract, z } = await load();
    const [definition] = shape(z, scaled);
    return () => {
      const made = contract('order', definition);
      assert.ok(isContract(made) && made.hash.length === 64);
    };
  },
});

const guarding = (
  name,
  unit,
  shape,
  { isFaulty = false, define = (_, schema) => schema } = {},
) => ({
  name,
  covers: ['createAgent', 'ContractViolation'],
  size: 10,
  unit,
  calls: isFaulty ? 30 : 300,
  async prepare(size) {
    const { contract, createAgent, z } = await load();
    const [schema, message] = shape(z, size);
    if (isFaulty) for (const line of message.lines) line.quantity = String(line.quantity);
    const [order, agent] = [contract('order', define(z, schema)), createAgent('billing')];
    const receive = agent.receives(order, { from: 'shop' }, (received) => received);
    const send = agent.sends(order, { to: 'bank' }, receive);
    return isFaulty
      ? () => assert.throws(() => receive(message), /quotes/)
      : () => assert.ok(send(message));
  },
});

const expecting = (unit, size, shape) => ({
  name: `receiver().expects, by ${unit}`,
  covers: ['receiver', 'ExpectationError'],
  size,
  unit,
  async prepare(scaled, pacts) {
    const { contract, receiver, z } = await load();
    const [definition, example] = shape(z, scaled);
    return async () => {
      const { outcomes, untried } = await receiver('billing', { pacts }).expects(
        contract('order', definition),
        { from: 'shop', examples: [example] },
        () => {},
      );
      assert.ok(outcomes.length > 2 && untried.length === 0);
    };
  },
});

/** `record` makes the expectation with this number, and `written` counts them on disk. */
const recording = (name, unit, record, written = (pacts) => interactionsIn(pacts).length) => ({
  name,
  covers: ['receiver'],
  size: 10,
  unit,
  async prepare(size, pacts) {
    const { contract, receiver, z } = await load();
    const [schema, example] = lines(z, 2);
    const billing = receiver('billing', { pacts });
    return async () => {
      for (let n = 0; n < size; n++) await record({ billing, contract, schema, example }, n);
      await billing.save();
      assert.equal(written(pacts), size);
    };
  },
});

const expectArgs = [
  'expect',
  '--receiver=billing',
  '--sender=shop',
  '--type=order',
  '--schema=s.json',
];

export default [
  exporting('fields', 20, optionalFields),
  exporting('union branches', 10, branches),
  exporting('versions', 2, versions),
  exporting('levels', 1, levels),
  guarding('sends and receives', 'items', lines),
  guarding('sends and receives, recursive schema', 'objects', tasks),
  guarding('sends and receives, JSON Schema', 'items', lines, {
    define: (z, schema) => z.toJSONSchema(schema, { io: 'input' }),
  }),
  guarding('receives, every item wrong', 'items', lines, { isFaulty: true }),
  {
    name: 'createHarness, its definitions and a call of each tool',
    covers: ['createHarness'],
    size: 5,
    unit: 'tools',
    async prepare(size) {
      const { contract, createHarness, z } = await load();
      const tools = times(size, (n) => ({
        tool: contract(
          `tool${n}`,
          z.object({ path: z.string(), [`flag${n}`]: z.boolean().optional() }),
        ),
        run: ({ path }) => path,
      }));
      return async () => {
        const harness = createHarness('coder', { tools, strict: 'openai' });
        for (const [n, { name }] of harness.definitions().entries()) {
          assert.equal((await harness.call(name, `{"path":"a","flag${n}":null}`)).value, 'a');
        }
      };
    },
  },
  {
    name: 'harness.call',
    covers: ['createHarness'],
    size: 10,
    unit: 'items',
    calls: 300,
    async prepare(size) {
      const { contract, createHarness, z } = await load();
      const [schema, message] = lines(z, size);
      const tool = contract('bill', { request: schema, response: schema });
      const harness = createHarness('coder', { tools: [{ tool, run: (order) => order }] });
      const text = JSON.stringify(message);
      return async () => assert.ok((await harness.call('bill', text)).ok);
    },
  },
  {
    name: 'forVendor',
    size: 10,
    unit: 'fields',
    async prepare(size) {
      const { forVendor, z } = await load();
      const [schema, message] = optionalFields(z, size);
      return () => assert.ok(forVendor(schema, 'openai').decode(JSON.stringify(message)).ok);
    },
  },
  // The handler runs on a whole message for each field, so this job itself is quadratic.
  expecting('optional fields', 5, optionalFields),
  expecting('union branches', 5, branches),
  expecting('versions', 2, versions),
  expecting('items of the example', 100, lines),
  recording(
    'receiver().expects, one pact',
    'interactions',
    ({ billing, contract, schema, example }, n) =>
      billing.expects(
        contract(`order${n}`, schema),
        { from: 'shop', examples: [example] },
        () => {},
      ),
  ),
  recording(
    'receiver().expects, a pact each',
    'senders',
    ({ billing, contract, schema, example }, n) =>
      billing.expects(
        contract('order', schema),
        { from: `shop${n}`, examples: [example] },
        () => {},
      ),
    (pacts) => readdirSync(pacts).length,
  ),
  recording('receiver().calls', 'interactions', ({ billing, contract, schema, example }, n) =>
    billing.calls(
      contract(`quote${n}`, { request: schema, response: schema }),
      { to: 'shop', examples: [{ response: example }] },
      (call) => call(example),
    ),
  ),
  {
    name: 'mockCalls',
    size: 2,
    unit: 'fields of the reply',
    async prepare(size, pacts) {
      const { contract, receiver, z } = await load();
      const { mockCalls } = await import('../../dist/msw.js');
      const [response, reply] = optionalFields(z, size);
      const quote = contract('quote', { request: z.object({}), response });
      const url = 'https://shop.example/quotes';
      return async () => {
        const { result } = await mockCalls(receiver('billing', { pacts }))
          .http(quote, { to: 'shop', url, examples: [{ response: reply }] })
          .run(async () => (await fetch(url, { method: 'POST', body: '{}' })).json());
        assert.deepEqual(result, reply);
      };
    },
  },
  {
    name: 'agentPact, at the end of a run',
    covers: ['agentPact'],
    size: 5,
    unit: 'pacts of deleted tests',
    async prepare(size, root) {
      const { agentPact } = await import('../../dist/vitest-plugin.js');
      const pactOf = (n) => ({
        consumer: { name: 'billing' },
        provider: { name: `shop${n}` },
        interactions: [
          {
            type: 'Asynchronous/Messages',
            description: 'order',
            comments: { agentPact: { format: 1, type: 'order', ...schemaWithFields(20) } },
          },
        ],
        metadata: { agentPact: { writers: { order: { [`vitest:../${n}.test.js`]: [] } } } },
      });
      writeFiles(
        root,
        keyed(size, (n) => [`pacts/billing-shop${n}.json`, pactOf(n)]),
      );
      // Starting vitest would take far longer than the plugin does.
      const vitest = {
        config: { root, reporters: [], sequence: {} },
        projects: [{ config: { env: { AGENT_PACT_PACTS: join(root, 'pacts') } } }],
        logger: { warn() {}, error: assert.fail },
        getGlobalTestNamePattern() {},
        globTestSpecifications: () => [],
      };
      const children = { allSuites: () => [], allTests: () => [] };
      const module = { moduleId: join(root, 'kept.test.js'), children, meta: () => ({}) };
      agentPact().configureVitest({ vitest, project: { provide() {} } });
      return async () => {
        await vitest.config.reporters.at(-1).onTestRunEnd([module], [], 'passed');
        assert.deepEqual(readdirSync(join(root, 'pacts')), []);
      };
    },
  },
  {
    name: 'agent-pact expect',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      writeFiles(folder, { 's.json': schemaWithFields(size).schema });
      const check = () => assert.equal(interactionsIn(join(folder, 'pacts')).length, 1);
      return { args: expectArgs, check };
    },
  },
  {
    name: "agent-pact expect, into another tool's pact",
    covers: ['agent-pact expect'],
    size: 20,
    unit: 'interactions to lift',
    prepare(size, folder) {
      const rule = (matcher) => ({ matchers: [matcher] });
      const messages = times(size, (n) => ({
        description: `event ${n}`,
        contents: { code: `A${n}`, day: '2027-01-31', lines: [{ sku: 'tea', price: 1.5 }] },
        matchingRules: {
          body: {
            '$.code': rule({ match: 'regex', regex: `[A-Z]${n}` }),
            '$.day': rule({ match: 'date', format: 'yyyy-MM-dd' }),
            '$.lines': rule({ match: 'type', min: 1 }),
          },
        },
      }));
      const pact = { consumer: { name: 'billing' }, provider: { name: 'shop' }, messages };
      writeFiles(folder, { 's.json': { type: 'object' }, 'pacts/billing-shop.json': pact });
      const check = () => assert.equal(interactionsIn(join(folder, 'pacts')).length, size + 1);
      return { args: expectArgs, check };
    },
  },
];
