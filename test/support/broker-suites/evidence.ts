import { describe, expect, test } from 'vitest';
import { pactContentHash } from '../../../src/broker/protocol/pact-document.ts';
import { stockPact, type TestBroker } from '../broker.ts';
import { callOf, pactOf } from '../pacts.ts';

const ROUTE = { from: 'P', to: 'C', type: 'invoice' };

const amount = (limits = {}) => ({
  type: 'object',
  properties: { amount: { type: 'number', ...limits } },
  required: ['amount'],
  additionalProperties: false,
});

/** A pact of ours, in which C expects this schema of P. */
export function expecting(schema: object, interaction = {}, comment = {}) {
  const pact = stockPact('C', 'P', { amount: 5 });
  const comments = { agentPact: { format: 1, type: 'invoice', schema, ...comment } };
  return {
    ...pact,
    interactions: [{ ...pact.interactions[0], description: 'invoice', comments, ...interaction }],
  };
}

export const sending = (schema: object, more = {}) => ({
  schemas: [{ direction: 'sends', type: 'invoice', schema, ...more }],
  ownSamples: [{ type: 'invoice', samples: 3, failed: 0 }],
});

const FINDING = {
  code: 'missing-field',
  severity: 'error',
  path: '/amount',
  message: 'is missing.',
  fix: 'Send it.',
};

const run = (samples: number, failed: number, more = {}, runId?: string) => ({
  agentPact: {
    runId,
    interactions: [
      {
        description: 'invoice',
        type: 'invoice',
        samples,
        failed,
        findings: failed ? [FINDING] : [],
        ...more,
      },
    ],
  },
});

const waiver = ({ code, path }: any, expires = '2999-01-01') => ({
  ...ROUTE,
  code,
  path,
  reason: 'known',
  expires,
});
const NOW = Date.now();
const hoursAgo = (hours: number) => new Date(NOW - hours * 3_600_000).toISOString();

export function evidenceScenarios(start: () => Promise<TestBroker>) {
  /** C1 has this pact, and P1 is deployed with these extras. */
  async function setUp(pact: object = expecting(amount()), extras = {}) {
    const broker = await start();
    await broker.publish('C', '1', [pact]);
    await broker.publish('P', '1', [], { agentPact: extras });
    await broker.deploy('P', '1');
    return {
      ...broker,
      report: (success: boolean, more = {}) => broker.verify(['C', '1'], ['P', '1'], success, more),
      waive: (version: string, ...waivers: object[]) =>
        broker.call('PUT', `/pacticipants/C/versions/${version}/agent-pact`, { waivers }),
      async ask(version = '1') {
        const { summary, matrix } = await broker.matrix('C', version);
        return { ...summary, row: matrix[0], ...matrix[0].agentPact.routes[0] };
      },
    };
  }

  describe('tested', () => {
    test('pools samples, so neither a rerun nor a stock pass erases a failure', async () => {
      const broker = await setUp();
      await broker.report(false, run(10, 1));
      await broker.report(true, run(10, 0, {}, 'second'));
      await broker.report(true, run(10, 0, {}, 'second'));
      await broker.report(true);
      expect(await broker.ask()).toMatchObject({
        deployable: false,
        reason: expect.stringContaining('/amount  is missing. Send it.'),
        row: { verificationResult: { success: false } },
        tested: { status: 'failed', samples: 20, failed: 1 },
      });
      await broker.report(true, run(0, 0));
      // One failure in 50 is under 5%, but does not rule 5% out. One in 100 does.
      await broker.report(true, run(30, 0, { toleratedFailureRate: 0.05 }));
      expect((await broker.ask()).deployable).toBe(false);
      await broker.report(true, run(50, 0, { toleratedFailureRate: 0.05 }));
      expect((await broker.ask()).deployable).toBe(true);
    });

    test("keeps a sender's errors that came without sample sets, as the first release sent them", async () => {
      const broker = await setUp(undefined, sending(amount()));
      const findings = [{ ...FINDING, code: 'sender-error', path: '' }];
      await broker.report(false, run(10, 9, { findings }));
      await broker.publish('C', '2', [
        expecting(amount(), { contents: { content: { amount: 6 } } }),
      ]);
      await broker.publish('C', '3', [expecting({ type: 'object' })]);
      for (const version of ['2', '3']) expect((await broker.ask(version)).deployable).toBe(false);
      // Another receiver's run may have asked for something else, so it only keeps a proof from a yes.
      await broker.publish('D', '1', [{ ...expecting(amount()), consumer: { name: 'D' } }]);
      expect((await broker.matrix('D', '1')).summary).toMatchObject({
        deployable: null,
        reason: expect.stringContaining('some of its samples of invoice failed'),
      });
    });

    test('takes timeouts as neither a pass nor a failure', async () => {
      const broker = await setUp();
      await broker.report(false, run(0, 0));
      expect(await broker.ask()).toMatchObject({
        deployable: null,
        reason: expect.stringContaining('agent-pact verify --sender P --provider-version 1'),
      });
      await broker.report(true, run(5, 0));
      expect((await broker.ask()).deployable).toBe(true);
    });

    test('needs every interaction to be sampled', async () => {
      const pact = expecting(amount());
      const broker = await setUp({
        ...pact,
        interactions: [
          ...pact.interactions,
          { ...pact.interactions[0], providerStates: [{ name: 'overdue' }] },
        ],
      });
      await broker.report(true, run(5, 0));
      expect((await broker.ask()).deployable).toBe(null);
      await broker.report(true, run(5, 0, { states: ['overdue'] }));
      expect((await broker.ask()).deployable).toBe(true);
    });

    test("shows a stock verifier's pass as example only", async () => {
      const broker = await setUp();
      await broker.report(true);
      expect(await broker.ask()).toMatchObject({
        deployable: true,
        reason: expect.stringContaining('example only'),
        tested: { status: 'example-only' },
      });
    });

    test('lets a waiver accept a failure until it expires', async () => {
      const broker = await setUp();
      await broker.report(false, run(10, 1));
      await broker.waive('1', waiver(FINDING));
      expect(await broker.ask()).toMatchObject({
        deployable: true,
        reason: expect.stringContaining('waived until'),
      });
      await broker.waive('1', waiver(FINDING, '2020-01-01'));
      expect((await broker.ask()).deployable).toBe(false);
    });

    test('does not let a finding that came waived outlive its waiver', async () => {
      const broker = await setUp();
      const waived = {
        ...FINDING,
        severity: 'warning',
        waived: { reason: 'known', expires: '2020-01-01' },
      };
      await broker.report(true, run(10, 0, { findings: [waived] }));
      expect((await broker.ask()).deployable).toBe(false);
    });
  });

  describe('proved', () => {
    test('says no with a witness although every sample passed, unless waived', async () => {
      const broker = await setUp(expecting(amount({ minimum: 0 })), sending(amount()));
      await broker.report(true, run(50, 0));
      const { deployable, reason, proved } = await broker.ask();
      expect(deployable).toBe(false);
      expect(proved.witness.amount).toBeLessThan(0);
      expect(reason).toContain(JSON.stringify(proved.witness));
      await broker.waive('1', waiver(proved.findings[0]));
      expect((await broker.ask()).deployable).toBe(true);
    });

    test('says yes with no test, to stock clients too', async () => {
      const broker = await setUp(expecting(amount()), sending(amount({ minimum: 0 })));
      expect(await broker.ask()).toMatchObject({
        deployable: true,
        success: 1,
        row: { verificationResult: { success: true }, agentPact: { basis: 'proof' } },
      });
    });

    const loss = (direction: string) => ({
      losses: [{ path: '/properties/amount', kind: 'refinement', direction }],
    });
    const open = { ...amount(), additionalProperties: true };
    const withNote = { ...open, properties: { ...open.properties, note: { type: 'string' } } };
    const own = (samples: number, failed: number) => ({
      ...sending(amount()),
      ownSamples: [{ type: 'invoice', samples, failed }],
    });

    test.each([
      ['no real sample', expecting(amount()), own(0, 0)],
      ['broke its own schema', expecting(amount()), own(3, 1)],
      [
        'a provider state',
        expecting(amount(), { providerStates: [{ name: 'overdue' }] }),
        own(3, 0),
      ],
      ['metadata', expecting(amount(), { metadata: { topic: 'bills' } }), own(3, 0)],
      ['lost meaning', expecting(amount()), sending(amount(), loss('accepts-less'))],
      ['is not proved', expecting(amount(), {}, loss('accepts-less')), own(3, 0)],
      ['no undeclared field', expecting(withNote), { ...sending(open), declaredOnly: true }],
      ['no schema for invoice', expecting(amount()), sending(amount(), { peer: 'D' })],
    ])('does not stand in for a test: %s', async (why, pact, extras) => {
      const broker = await setUp(pact, extras);
      expect(await broker.ask()).toMatchObject({
        deployable: null,
        reason: expect.stringContaining(why),
      });
    });

    const tool = callOf('look up', {
      request: amount(),
      response: amount(),
      example: { amount: 1 },
    });
    tool.comments.agentPact.transport = { protocol: 'mcp', path: '/mcp' };
    const serving = (sampled: string) => ({
      schemas: [
        { direction: 'accepts', type: 'look up', schema: amount() },
        { direction: 'sends', type: 'look up.result', schema: amount() },
      ],
      ownSamples: [{ type: sampled, samples: 3, failed: 0 }],
    });

    test('needs real replies of a call, and names the MCP tool to call for them', async () => {
      const broker = await setUp(pactOf('C', 'P', [tool]), serving('look up'));
      const { deployable, row } = await broker.ask();
      expect(deployable).toBe(null);
      expect(row.agentPact.command).toMatch(/^agent-pact verify .* --call 'look up' --publish$/);
      expect(row.agentPact.command).toContain(`--pact-url ${broker.url}/pacts/`);
      await broker.publish('P', '1', [], { agentPact: serving('look up.result') });
      expect((await broker.ask()).deployable).toBe(true);
    });

    test("heeds a verifier's failure where its own proof cannot decide", async () => {
      const lossy = expecting(amount(), {}, loss('accepts-less'));
      const broker = await setUp(lossy, sending(amount()));
      await broker.report(false, run(50, 0));
      expect(await broker.ask()).toMatchObject({
        deployable: false,
        answer: 'no',
        proved: { status: 'undecided' },
      });
    });

    test('does not pass a sender that has lost the schemas on which a route without a pact rests', async () => {
      const broker = await start();
      const accepting = (type: string) => ({ direction: 'accepts', type, schema: amount() });
      const publish = (agent: string, version: string, schemas: object[]) =>
        broker.publish(agent, version, [], { agentPact: { schemas } });
      const summaryOf = async (version: string) => (await broker.matrix('P', version)).summary;
      await publish('C', '1', [accepting('invoice')]);
      await publish('P', '1', sending(amount()).schemas);
      await publish('P', 'bare', []);
      await publish('P', 'receiving', [accepting('order')]);
      await publish('P', 'moved-on', sending(amount(), { type: 'bill' }).schemas);
      await broker.deploy('C', '1');
      await broker.deploy('P', '1');
      for (const version of ['bare', 'receiving']) {
        expect(await summaryOf(version)).toMatchObject({
          deployable: null,
          reason: expect.stringContaining('P 1 sends invoice to C 1'),
        });
      }
      expect((await summaryOf('moved-on')).deployable).toBe(true);
      await broker.deploy('C', 'without-invoices');
      expect((await summaryOf('bare')).deployable).toBe(true);
    });

    test.each([
      ['invoice', 'bill'],
      ['bill', 'invoice'],
    ])('misses the schemas of each live version, which send %s and %s', async (...types) => {
      const broker = await start();
      const schemas = [{ direction: 'accepts', type: 'invoice', schema: amount() }];
      await broker.publish('C', '1', [], { agentPact: { schemas } });
      await broker.deploy('C', '1');
      for (const type of types) {
        await broker.publish('P', type, [], { agentPact: sending(amount(), { type }) });
        await broker.release('P', type);
      }
      await broker.publish('P', 'bare', []);
      expect((await broker.matrix('P', 'bare')).summary.deployable).toBe(null);
    });

    test("never lets a version's schema change", async () => {
      const broker = await setUp(undefined, sending(amount()));
      await broker.publish('P', '1', [], { agentPact: sending(amount()) });
      await expect(
        broker.publish('P', '1', [], { agentPact: sending(amount({ minimum: 0 })) }),
      ).rejects.toThrow(/ 409 /);
    });
  });

  describe('observed', () => {
    const [live, candidate] = [expecting(amount()), expecting(amount({ maximum: 100 }))];
    const group = { code: 'too-large', path: '/amount' };
    const rejections = (count: number) => ({
      count,
      groups: count > 0 ? [{ ...group, count }] : [],
    });

    /** C1 is live, and P1 has passed the stricter C2. */
    async function withCandidate() {
      const broker = await setUp(live);
      await broker.report(true);
      await broker.deploy('C', '1');
      await broker.publish('C', '2', [candidate]);
      await broker.verify(['C', '2'], ['P', '1'], true);
      const observe = (
        [from, to]: number[],
        rejected: number,
        newly?: number,
        where = 'prod',
        more = {},
      ) =>
        broker.call('POST', `/agent-pact/environments/${where}/replay-summaries`, {
          summaries: [
            {
              ...ROUTE,
              content: pactContentHash(candidate),
              window: { start: hoursAgo(from!), end: hoursAgo(to!) },
              messages: 100,
              rejected: rejections(rejected),
              newlyRejected:
                newly === undefined
                  ? []
                  : [{ liveContent: pactContentHash(live), ...rejections(newly) }],
              ...more,
            },
          ],
        });
      return { ...broker, observe };
    }

    test('says no to rejecting what the live receiver accepts, and counts it once', async () => {
      const broker = await withCandidate();
      for (const window of [
        [9, 6],
        [9, 6],
        [7, 5],
        [4, 3],
      ])
        await broker.observe(window, 7, 5);
      await broker.observe([2, 1], 0, 0);
      expect(await broker.ask('2')).toMatchObject({
        deployable: false,
        observed: { status: 'failed', messages: 300, rejected: 14, newlyRejected: 10 },
      });
      expect((await broker.matrix('P', '1')).summary.deployable).toBe(true);
      await broker.waive('2', waiver(group));
      expect((await broker.ask('2')).deployable).toBe(true);
    });

    test('shows traffic that both reject, and blocks nothing', async () => {
      const broker = await withCandidate();
      await broker.observe([2, 1], 7, 0);
      expect(await broker.ask('2')).toMatchObject({
        deployable: true,
        reason: expect.stringContaining('7 of 100'),
      });
    });

    test('asks for a replay when the live receiver was not compared', async () => {
      const broker = await withCandidate();
      await broker.observe([2, 1], 7);
      expect(await broker.ask('2')).toMatchObject({
        deployable: null,
        reason: expect.stringContaining('agent-pact replay'),
      });
      await broker.observe([2, 1], 7, 0);
      expect((await broker.ask('2')).deployable).toBe(true);
    });

    test('asks for another replay when a different receiver has gone live', async () => {
      const broker = await withCandidate();
      await broker.observe([2, 1], 7, 0);
      await broker.publish('C', '3', [expecting({ type: 'object' })]);
      await broker.deploy('C', '3');
      expect(await broker.ask('2')).toMatchObject({
        deployable: null,
        observed: { status: 'uncompared' },
      });
    });

    test('lets age turn a no into unknown, and only newer traffic into a yes', async () => {
      const broker = await withCandidate();
      expect(await broker.observe([200, 190], 7, 7)).toEqual({ stored: 0, expired: 1 });
      expect(await broker.ask('2')).toMatchObject({
        deployable: null,
        reason: expect.stringContaining('agent-pact replay'),
        observed: { status: 'stale' },
      });
      await broker.observe([4, 3], 0, 0, 'prod', { unchecked: 'gap' });
      expect((await broker.ask('2')).observed.status).toBe('stale');
      await broker.observe([2, 1], 0, 0);
      expect((await broker.ask('2')).deployable).toBe(true);
    });

    test('ignores other environments', async () => {
      const broker = await withCandidate();
      await broker.environment('staging');
      await broker.observe([2, 1], 7, 7, 'staging');
      expect(await broker.ask('2')).toMatchObject({
        deployable: true,
        observed: { status: 'none' },
      });
    });

    test('lists the live contracts under the hash that summaries use', async () => {
      const broker = await withCandidate();
      const { pacts } = await broker.call('GET', '/agent-pact/environments/prod/live-contracts');
      expect(pacts).toMatchObject([
        { versions: ['1'], content: pactContentHash(live), pact: live },
      ]);
    });
  });
}
