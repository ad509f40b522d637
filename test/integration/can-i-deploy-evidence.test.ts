// Each rule of the three kinds of evidence, through the commands that a team would run.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openBroker } from '../../src/broker-client/broker.ts';
import { recordPresence } from '../../src/broker-client/environments.ts';
import { fetchPactsForVerification, publishResults } from '../../src/broker-client/verification.ts';
import { savePact } from '../../src/pact/write/save-pact.ts';
import { startTestBroker } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const [YES, NO, UNKNOWN] = [0, 1, 3];
const DAY = 86_400_000;

const object = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});
const closed = (...args) => ({ ...object(...args), additionalProperties: false });
const amount = (limits = {}) => ({ amount: { type: 'integer', ...limits } });

const ANY_AMOUNT = object(amount());
const POSITIVE = object(amount({ minimum: 1 }));
const SENDS_POSITIVE = closed(amount({ minimum: 1 }));
const GOOD = { amount: 5 };

const expects = (schema, { type = 'bill', states = [], metadata = {}, ...notes } = {}) => ({
  kind: 'message',
  provider: 'shop',
  type,
  states,
  message: { expected: { schema, ...notes }, examples: [GOOD], metadata },
});

const waiver = (code, expires = '2999-01-01') => ({
  from: 'shop',
  to: 'billing',
  type: 'bill',
  code,
  path: '/amount',
  reason: 'Agreed',
  expires,
});

/** A broker of its own, on which `shop` sends to `billing`. */
async function team() {
  const { url } = await startTestBroker();
  const broker = openBroker({ baseUrl: url });
  await broker.request('POST', './environments', { name: 'prod', production: true });
  const cli = (args, cwd) => agentPact([...args, '-b', url], { cwd });
  const published = async (version, cwd) => {
    const { status, stderr } = await cli(['publish', '-a', version, '--branch', 'main'], cwd);
    expect(status, stderr).toBe(0);
  };
  const configured = (waivers, files) =>
    folderWith({ ...(waivers && { 'agent-pact.yaml': { waivers } }), ...files });
  const folders = new Map();
  return {
    broker,
    cli,
    release: (agent, version) =>
      recordPresence(broker, 'released', { agent, version, environment: 'prod' }),
    receiver: async (version, interactions, waivers) => {
      const cwd = configured(waivers);
      savePact(
        join(cwd, 'pacts'),
        { consumer: 'billing', provider: 'shop' },
        'test',
        [interactions].flat(),
      );
      folders.set(version, cwd);
      await published(version, cwd);
    },
    publishSchemas: (version, files) => published(version, folderWith(files)),
    /** Verifies a version of `shop` whose command prints `sends`, or is `command`. */
    sender: (
      version,
      { schema, sends = GOOD, command = 'cat message.json', flags = [], waivers, files } = {},
    ) => {
      const cwd = configured(waivers, {
        'message.json': sends,
        ...(schema && { 'schemas/shop/sends/bill.schema.json': schema }),
        ...files,
      });
      const build = ['--provider-version', version, '--provider-branch', 'main'];
      return cli(
        ['verify', '--sender', 'shop', '--command', command, '--publish', ...build, ...flags],
        cwd,
      );
    },
    /** Replays messages against the pact of a version of `billing`. */
    replay: async (version, bodies, { age = 0, type = 'bill' } = {}) => {
      const lines = bodies.map((body, index) => {
        const time = new Date(Date.now() - age - 60_000 + index).toISOString();
        return `${JSON.stringify({ time, from: 'shop', to: 'billing', type, body })}\n`;
      });
      const traffic = folderWith({ 'traffic.jsonl': lines.join('') });
      const flags = ['--pacts', 'pacts', '--environment', 'prod', '--publish'];
      const { status, stderr } = await cli(['replay', traffic, ...flags], folders.get(version));
      expect(status, stderr).not.toBe(2);
    },
    /** Our command's answer, which must also be what a stock client is told. */
    expectAnswer: async (agent, version, expected) => {
      const { status, stdout, stderr } = await cli([
        'can-i-deploy',
        '-a',
        agent,
        '-e',
        version,
        '--to-environment',
        'prod',
      ]);
      expect(status, stdout + stderr).toBe(expected);
      const query = `q[][pacticipant]=${agent}&q[][version]=${version}&latestby=cvp&environment=prod`;
      const { summary } = await broker.request('GET', `./matrix?${query}`);
      expect(summary.deployable === true).toBe(expected === YES);
      return stdout;
    },
  };
}

/** `billing` r1 and `shop` s1 are live, and s1 has been verified. */
async function liveTeam(sender = { schema: SENDS_POSITIVE }, interactions = expects(ANY_AMOUNT)) {
  const live = await team();
  await live.receiver('r1', interactions);
  await live.sender('s1', sender);
  await live.release('shop', 's1');
  await live.release('billing', 'r1');
  return live;
}

describe('tested', () => {
  test('a failed sample stays when a rerun passes, for that version and content only', async () => {
    const { sender, receiver, expectAnswer } = await liveTeam({ sends: { amount: '5' } });
    expect((await sender('s1', { flags: ['--samples', '3'] })).status).toBe(0);
    expect(await expectAnswer('shop', 's1', NO)).toMatch(
      /tested +1 of 4 samples failed\n +\/amount .*without quotes/,
    );
    await receiver('r2', expects(ANY_AMOUNT));
    await expectAnswer('billing', 'r2', NO);
    await sender('s2');
    await expectAnswer('shop', 's2', YES);
  });

  test('a stock pass is an example only, and erases no failed sample', async () => {
    const { broker, expectAnswer } = await liveTeam({ sends: {} });
    const [pact] = await fetchPactsForVerification(broker, 'shop');
    for (const version of ['s1', 's2'])
      await publishResults(broker, 'shop', { version }, [{ pact, success: true }]);
    await expectAnswer('shop', 's1', NO);
    expect(await expectAnswer('shop', 's2', YES)).toMatch(/tested +example only/);
  });

  test('a timeout is no sample, and an exception is a failed one', async () => {
    const { sender, expectAnswer } = await liveTeam();
    await sender('s2', {
      schema: SENDS_POSITIVE,
      command: 'sleep 20',
      flags: ['--timeout', '50ms'],
    });
    expect(await expectAnswer('shop', 's2', UNKNOWN)).toMatch(/To settle it: agent-pact verify/);
    await sender('s2', { schema: SENDS_POSITIVE });
    await expectAnswer('shop', 's2', YES);
    await sender('s3', { command: 'exit 1' });
    await expectAnswer('shop', 's3', NO);
  });

  test('a tolerated failure rate is held against the pooled samples, with confidence', async () => {
    const { sender, expectAnswer } = await liveTeam();
    const flags = ['--max-failure-rate', '0.3'];
    const failsThrice =
      'for n in 1 2 3; do mkdir $n 2>/dev/null && echo {} && exit; done; cat message.json';
    expect((await sender('s2', { command: failsThrice, flags })).status).toBe(1);
    expect((await sender('s2', { flags })).status).toBe(0);
    // Three failures in 18 samples leave a rate of up to 38%.
    await expectAnswer('shop', 's2', NO);
  });

  test('a sample that breaks its own schema is no, although the receiver accepts it', async () => {
    const { sender, expectAnswer } = await liveTeam();
    expect((await sender('s2', { schema: SENDS_POSITIVE, sends: { amount: -1 } })).status).toBe(1);
    await expectAnswer('shop', 's2', NO);
  });

  test('a run that had no budget for one interaction is no yes', async () => {
    const both = [expects(ANY_AMOUNT), expects(ANY_AMOUNT, { type: 'refund' })];
    const { expectAnswer } = await liveTeam({ flags: ['--max-calls', '1'] }, both);
    await expectAnswer('billing', 'r1', UNKNOWN);
  });

  test('every live version counts', async () => {
    const { sender, release, publishSchemas, expectAnswer } = await liveTeam();
    await expectAnswer('billing', 'r1', YES);
    await publishSchemas('s2', { 'schemas/shop/sends/bill.schema.json': SENDS_POSITIVE });
    await release('shop', 's2');
    await expectAnswer('billing', 'r1', UNKNOWN);
    await sender('s0', { sends: {} });
    await release('shop', 's0');
    await expectAnswer('billing', 'r1', NO);
  });

  test('a waiver covers its own finding until it expires, and no other', async () => {
    const { sender, expectAnswer } = await liveTeam();
    const { findings } = (await sender('s2', { sends: { amount: '5' }, flags: ['--json'] })).json
      .interactions[0];
    const [{ code }] = findings;
    await sender('s2', { sends: { amount: '5' }, waivers: [waiver(code)] });
    expect(await expectAnswer('shop', 's2', YES)).toContain('waived until 2999-01-01: Agreed');
    await sender('s3', { sends: { amount: '5' }, waivers: [waiver(code, '2020-01-01')] });
    await expectAnswer('shop', 's3', NO);
    await sender('s2', { sends: {}, waivers: [waiver(code)] });
    await expectAnswer('shop', 's2', NO);
  });
});

describe('proved', () => {
  test('a proof with an error outweighs passing samples, and shows its witness', async () => {
    const { receiver, expectAnswer } = await liveTeam(
      { schema: closed(amount({ minimum: 0 })) },
      expects(POSITIVE),
    );
    const output = await expectAnswer('billing', 'r1', NO);
    expect(output).toMatch(
      /tested +passed, 1 sample\n +proved +failed\n.*\/amount.*\n +witness: {"amount":0}/,
    );
    await receiver('r2', expects(ANY_AMOUNT));
    expect(await expectAnswer('billing', 'r2', YES)).toMatch(
      /tested +no result\n +proved +every message/,
    );
  });

  const refined = [{ path: '/properties/amount', kind: 'refinement', direction: 'accepts-less' }];
  test.each([
    ['a provider state', expects(POSITIVE, { states: [{ name: 'a debt' }] })],
    ['metadata', expects(POSITIVE, { metadata: { topic: 'bills' } })],
    ['a refinement lost in export', expects(POSITIVE, { losses: refined })],
    ['a type without a schema', [expects(POSITIVE), expects(POSITIVE, { type: 'refund' })]],
  ])('it does not stand in for a test with %s', async (_, interactions) => {
    const { receiver, expectAnswer } = await liveTeam();
    await receiver('r2', interactions);
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test('nor with a type that was never sampled, or whose samples broke their own schema', async () => {
    const files = { 'schemas/shop/sends/refund.schema.json': SENDS_POSITIVE };
    const { receiver, sender, expectAnswer } = await liveTeam({ schema: SENDS_POSITIVE, files });
    await receiver('r2', expects(POSITIVE, { type: 'refund' }));
    await expectAnswer('billing', 'r2', UNKNOWN);

    const onlyLive = ['--consumer-version-selector', '{"released":true}'];
    await sender('s1', { schema: SENDS_POSITIVE, files, sends: { amount: -1 }, flags: onlyLive });
    await receiver('r3', expects(POSITIVE));
    await expectAnswer('billing', 'r3', UNKNOWN);
  });

  test('nor when the schema that was proved is not the one that was sampled', async () => {
    const { receiver, publishSchemas, expectAnswer } = await liveTeam({
      schema: closed(amount()),
      sends: { amount: -1 },
    });
    await publishSchemas('s1', { 'schemas/shop/sends/billing/bill.schema.json': SENDS_POSITIVE });
    await receiver('r2', expects(POSITIVE));
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test("nor when the sender's export lost something", async () => {
    const { receiver, expectAnswer } = await liveTeam({
      schema: { ...SENDS_POSITIVE, 'x-agent-pact': { losses: refined } },
    });
    await receiver('r2', expects(POSITIVE));
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test('nor when it holds only for declared fields', async () => {
    const { receiver, sender, expectAnswer } = await liveTeam({
      schema: POSITIVE,
      flags: ['--declared-only'],
    });
    await receiver('r2', expects(closed(amount())));
    const [, advice] = /To settle it: agent-pact verify (.*)/.exec(
      await expectAnswer('billing', 'r2', UNKNOWN),
    );
    const flags = ['--declared-only', ...advice.split(' ')];
    expect((await sender('s1', { schema: POSITIVE, flags })).status).toBe(0);
    await expectAnswer('billing', 'r2', YES);
  });

  test('a look-alike field is no, although every message is valid', async () => {
    const dryRun = { type: 'boolean' };
    const { receiver, expectAnswer } = await liveTeam({
      schema: closed({ ...amount(), dry_run: dryRun }, ['amount']),
    });
    await receiver('r2', expects(object({ ...amount(), dryRun }, ['amount'])));
    expect(await expectAnswer('billing', 'r2', NO)).toMatch(/\/dry_run .*dryRun/);
  });

  test('both directions of a call are proved', async () => {
    const call = (request) => ({
      kind: 'call',
      provider: 'shop',
      type: 'quote',
      states: [],
      request: { expected: { schema: request }, examples: [GOOD], metadata: {} },
      response: expects(ANY_AMOUNT).message,
    });
    const files = {
      'schemas/shop/accepts/quote.schema.json': POSITIVE,
      'schemas/shop/sends/quote.result.schema.json': SENDS_POSITIVE,
    };
    const { receiver, expectAnswer } = await liveTeam({ files }, call(SENDS_POSITIVE));
    await expectAnswer('billing', 'r1', YES);
    await receiver('r2', call(closed(amount())));
    expect(await expectAnswer('billing', 'r2', NO)).toContain('witness');
  });
});

describe('observed', () => {
  async function stricterCandidate() {
    const live = await liveTeam();
    await live.receiver('r2', expects(POSITIVE));
    return live;
  }

  test('traffic that only the candidate rejects outweighs a proof and a test', async () => {
    const { broker, replay, sender, receiver, expectAnswer } = await stricterCandidate();
    await sender('s1', { schema: SENDS_POSITIVE });
    await expectAnswer('billing', 'r2', YES);
    await replay('r2', [GOOD, { amount: -7654321 }, { amount: 'many' }]);
    expect(await expectAnswer('billing', 'r2', NO)).toMatch(
      /observed +would reject 1 of 3 messages/,
    );
    expect(
      JSON.stringify(
        await broker.request(
          'GET',
          await broker.relation('ap:replay-summaries', { environment: 'prod' }),
        ),
      ),
    ).not.toMatch(/7654321|many/);

    // Neither a quiet hour nor a new version of the same pact hides it.
    await replay('r2', [GOOD]);
    await receiver('r3', expects(POSITIVE));
    await expectAnswer('billing', 'r3', NO);
    await expectAnswer('billing', 'r1', YES);
  });

  test('traffic that both reject is shown, and old traffic is forgotten', async () => {
    const { replay, expectAnswer } = await stricterCandidate();
    await replay('r2', [{ amount: -1 }], { age: 400 * DAY });
    await replay('r2', [GOOD, { amount: 'many' }]);
    expect(await expectAnswer('billing', 'r2', YES)).toMatch(
      /1 of 2 messages rejected, which no live receiver accepts/,
    );
  });

  test('one live version that accepts the traffic is enough for no', async () => {
    const { receiver, release, replay, expectAnswer } = await stricterCandidate();
    await receiver('r0', expects(object(amount({ minimum: 0 }))));
    await release('billing', 'r0');
    await replay('r2', [{ amount: -1 }]);
    await expectAnswer('billing', 'r2', NO);
  });

  // Its sender cannot stop first, as it has to meet the live pact.
  test('a receiver may give up a type that still arrives', async () => {
    const both = [expects(ANY_AMOUNT), expects(ANY_AMOUNT, { type: 'refund' })];
    const { receiver, replay, expectAnswer } = await liveTeam(undefined, both);
    await receiver('r2', expects(ANY_AMOUNT));
    await replay('r2', [GOOD], { type: 'refund' });
    await expectAnswer('billing', 'r2', YES);
  });

  test('clean traffic alone is no yes', async () => {
    const { receiver, replay, expectAnswer } = await liveTeam({});
    await receiver('r2', expects(POSITIVE));
    await replay('r2', [GOOD]);
    expect(await expectAnswer('billing', 'r2', UNKNOWN)).toMatch(
      /observed +1 message, all accepted/,
    );
  });

  test('a replay from before the live version changed does not clear the candidate', async () => {
    const { receiver, release, replay, cli, expectAnswer } = await liveTeam(
      undefined,
      expects(object(amount({ minimum: 0 }))),
    );
    await receiver('r2', expects(POSITIVE));
    await replay('r2', [{ amount: -1 }]);
    await receiver('r3', expects(ANY_AMOUNT));
    await release('billing', 'r3');
    await cli(['record-support-ended', '-a', 'billing', '-e', 'r1', '--environment', 'prod']);
    expect(await expectAnswer('billing', 'r2', UNKNOWN)).toMatch(/To settle it: agent-pact replay/);
  });
});
