// Each rule of the three kinds of evidence, through the commands that a team would run.
import { describe, expect, test } from 'vitest';
import { fetchPactsForVerification, publishResults } from '../../src/broker/client/verification.ts';
import {
  amount,
  ANY_AMOUNT,
  closed,
  DAY,
  expects,
  GOOD,
  liveTeam,
  NO,
  object,
  POSITIVE,
  SENDS_POSITIVE,
  UNKNOWN,
  waiver,
  YES,
} from '../support/team.ts';

/** Without kept samples, only a proof can speak for a pact that the sender has not seen. */
const UNKEPT = ['--no-keep-samples'];

describe('tested', () => {
  test('a failed sample stays when a rerun passes, for that version only', async () => {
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
    await sender('s3', { command: 'mkdir once && cat message.json', flags: ['--samples', '2'] });
    await expectAnswer('shop', 's3', NO);
  });

  test('a tolerated failure rate is held against the pooled samples, with confidence', async () => {
    const { sender, expectAnswer } = await liveTeam();
    const flags = ['--max-failure-rate', '0.3'];
    const failsThrice =
      'for n in 1 2 3; do mkdir $n 2>/dev/null && echo {} && exit; done; cat message.json';
    const inTurn = [...flags, '--concurrency', '1'];
    expect((await sender('s2', { command: failsThrice, flags: inTurn })).status).toBe(1);
    await expectAnswer('shop', 's2', NO);
    expect((await sender('s2', { flags })).status).toBe(0);
    // Three failures in 13 samples neither show nor refute 30%.
    expect(await expectAnswer('shop', 's2', UNKNOWN)).toMatch(/about \d+ more would settle it/);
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
    const { sender, waive, expectAnswer } = await liveTeam();
    const { findings } = (await sender('s2', { sends: { amount: '5' }, flags: ['--json'] })).json
      .interactions[0];
    const [{ code }] = findings;
    await waive('r1', waiver(code));
    expect(await expectAnswer('shop', 's2', YES)).toContain('waived until 2999-01-01: Agreed');
    await waive('r1', waiver(code, '2020-01-01'));
    await expectAnswer('shop', 's2', NO);
    await waive('r1', waiver(code));
    await sender('s2', { sends: {} });
    await expectAnswer('shop', 's2', NO);
  });
});

describe('proved', () => {
  test('a proof with an error outweighs passing samples, and shows its witness', async () => {
    const { receiver, expectAnswer } = await liveTeam(
      { schema: closed(amount({ minimum: 0 })), flags: UNKEPT },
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
    const { receiver, expectAnswer } = await liveTeam({ schema: SENDS_POSITIVE, flags: UNKEPT });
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
    await expectAnswer('billing', 'r3', NO);
  });

  test('nor when the schema that was proved is not the one that was sampled', async () => {
    const { receiver, publishSchemas, expectAnswer } = await liveTeam({
      schema: closed(amount()),
      sends: { amount: -1 },
      flags: UNKEPT,
    });
    await publishSchemas('s1', { 'schemas/shop/sends/billing/bill.schema.json': SENDS_POSITIVE });
    await receiver('r2', expects(POSITIVE));
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test("nor when the sender's export lost something", async () => {
    const { receiver, expectAnswer } = await liveTeam({
      schema: { ...SENDS_POSITIVE, 'x-agent-pact': { losses: refined } },
      flags: UNKEPT,
    });
    await receiver('r2', expects(POSITIVE));
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test('nor when it holds only for declared fields', async () => {
    const { receiver, sender, expectAnswer } = await liveTeam({
      schema: POSITIVE,
      flags: ['--declared-only', ...UNKEPT],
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

  test('traffic that both reject is shown, and newer traffic takes the place of old', async () => {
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
  test('a receiver may give up a type that still arrives, by a waiver', async () => {
    const both = [expects(ANY_AMOUNT), expects(ANY_AMOUNT, { type: 'refund' })];
    const { receiver, replay, waive, expectAnswer } = await liveTeam(undefined, both);
    await receiver('r2', expects(ANY_AMOUNT));
    await replay('r2', [GOOD], { type: 'refund' });
    expect(await expectAnswer('billing', 'r2', UNKNOWN)).toContain(
      'does not expect refund from shop',
    );
    await waive('r2', { ...waiver('unexpected-type'), type: 'refund', path: '' });
    await expectAnswer('billing', 'r2', YES);
  });

  test('clean traffic alone is no yes', async () => {
    const { receiver, replay, expectAnswer } = await liveTeam({ flags: UNKEPT });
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
