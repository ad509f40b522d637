// The gate derives its answer from samples, schemas and traffic, whatever pact they were made for.
import { describe, expect, test } from 'vitest';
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
  team,
  UNKNOWN,
  waiver,
  YES,
} from '../support/team.ts';

const OTHER_EXAMPLE = { example: { amount: 6 } };

describe('kept samples', () => {
  test('judge a new pact with no run of the sender', async () => {
    const { receiver, expectAnswer } = await liveTeam({ flags: ['--samples', '3'] });
    await receiver('r2', expects(POSITIVE));
    expect(await expectAnswer('billing', 'r2', YES)).toMatch(/tested +passed, 3 samples/);
    await receiver('r3', expects(object(amount({ minimum: 6 }))));
    expect(await expectAnswer('billing', 'r3', NO)).toMatch(/3 of 3 samples failed\n +\/amount/);
  });

  test('do not answer for a state in which none was made', async () => {
    const { receiver, expectAnswer } = await liveTeam({});
    await receiver('r2', expects(POSITIVE, { states: [{ name: 'a debt' }] }));
    await expectAnswer('billing', 'r2', UNKNOWN);
  });

  test('are masked, and still checked', async () => {
    const sends = { amount: 5, contact: 'ada.lovelace@example.com', password: 'hunter2hunter2' };
    const { broker, receiver, expectAnswer } = await liveTeam({ sends });
    const target = await broker.relation('ap:kept-samples', { receiver: 'billing' });
    const { senders } = await broker.request('GET', target);
    expect(senders).toMatchObject([{ version: 's1', isLive: true, sets: [{ made: 1 }] }]);
    expect(JSON.stringify(senders)).not.toMatch(/lovelace|hunter2/);
    await receiver('r2', expects(object({ contact: { type: 'string', format: 'email' } })));
    await expectAnswer('billing', 'r2', YES);
    await receiver('r3', expects(object({ password: { type: 'string', maxLength: 8 } })));
    await expectAnswer('billing', 'r3', NO);
  });

  test.each([[[]], [['--no-keep-samples']]])(
    'a sender that threw in 9 of 10 samples stays no for any later pact, with %j',
    async (flags) => {
      const { receiver, expectAnswer } = await liveTeam({
        schema: SENDS_POSITIVE,
        command: 'mkdir once 2>/dev/null && cat message.json',
        flags: ['--samples', '10', ...flags],
      });
      await expectAnswer('billing', 'r1', NO);
      await receiver('r2', expects(ANY_AMOUNT, OTHER_EXAMPLE));
      expect(await expectAnswer('billing', 'r2', NO)).toContain('9 of 10 samples failed');
      await receiver('r3', expects(POSITIVE));
      expect(await expectAnswer('billing', 'r3', NO)).toContain('9 of 10 samples failed');
    },
  );

  test('without them, a verdict still outlives a changed example', async () => {
    const flags = ['--no-keep-samples'];
    const { receiver, sender, expectAnswer } = await liveTeam({ flags });
    await sender('s2', { sends: { amount: '5' }, flags });
    await receiver('r2', expects(ANY_AMOUNT, OTHER_EXAMPLE));
    await expectAnswer('billing', 'r2', YES);
    await sender('s1', { sends: { amount: '5' }, flags });
    await receiver('r3', expects(ANY_AMOUNT, { example: { amount: 7 } }));
    await expectAnswer('billing', 'r3', NO);
  });

  test('a narrower schema that is published afterwards lifts no break', async () => {
    const { sender, publishSchemas, expectAnswer } = await liveTeam(undefined, expects(POSITIVE));
    expect((await sender('s2', { schema: closed(amount()) })).status).toBe(1);
    await publishSchemas('s2', { 'schemas/shop/sends/billing/bill.schema.json': SENDS_POSITIVE });
    await expectAnswer('shop', 's2', NO);
  });
});

describe('waivers', () => {
  test("a sender's own does not count", async () => {
    const { sender, waive, expectAnswer } = await liveTeam();
    const missing = waiver('missing-field', '2099-12-31');
    await sender('s2', { sends: {}, waivers: [missing] });
    await expectAnswer('shop', 's2', NO);
    await waive('r1', missing);
    await expectAnswer('shop', 's2', YES);
  });

  test('a waived witness hides no other break', async () => {
    const currency = (...values) => ({ amount: { enum: values } });
    const { sender, waive, expectAnswer } = await liveTeam(
      { sends: { amount: 'EUR' } },
      expects(object(currency('EUR', 'USD')), { example: { amount: 'EUR' } }),
    );
    await waive('r1', waiver('enum-near-miss'));
    await sender('s2', { schema: closed(currency('EUR', 'eur')), sends: { amount: 'EUR' } });
    await expectAnswer('shop', 's2', YES);
    await sender('s3', { schema: closed(currency('EUR', 'eur', 'GBP')), sends: { amount: 'EUR' } });
    expect(await expectAnswer('shop', 's3', NO)).toContain('witness: {"amount":"GBP"}');
  });
});

describe('a no from traffic', () => {
  async function refused(options) {
    const live = await liveTeam();
    await live.receiver('r2', expects(POSITIVE));
    await live.replay('r2', [GOOD, { amount: -1 }], options);
    return live;
  }

  test('outlives a changed example and a new type, and any other change has to be replayed', async () => {
    const { receiver, replay, expectAnswer } = await refused();
    await receiver('r3', expects(POSITIVE, OTHER_EXAMPLE));
    await expectAnswer('billing', 'r3', NO);
    await receiver('r4', [expects(POSITIVE), expects(POSITIVE, { type: 'refund' })]);
    await expectAnswer('billing', 'r4', NO);
    await receiver('r5', expects({ ...POSITIVE, description: 'A bill.' }));
    expect(await expectAnswer('billing', 'r5', UNKNOWN)).toContain('agent-pact replay');
    await receiver('r6', expects(object(amount({ minimum: -9 }))));
    await replay('r6', [GOOD, { amount: -1 }]);
    await expectAnswer('billing', 'r6', YES);
    await receiver('r7', expects(ANY_AMOUNT, OTHER_EXAMPLE));
    await expectAnswer('billing', 'r7', YES);
  });

  test('becomes unknown with age, until it is waived', async () => {
    const { waive, expectAnswer } = await refused({ age: 8 * DAY });
    expect(await expectAnswer('billing', 'r2', UNKNOWN)).toContain('That traffic is old now');
    await waive('r2', waiver('out-of-range'));
    await expectAnswer('billing', 'r2', YES);
  });
});

describe('routes without a pact', () => {
  const typed = (type) => closed({ amount: { type } });

  test.each([
    ['sends/billing/bill', 'accepts/bill'],
    ['sends/bill', 'accepts/shop/bill'],
    ['sends/bill', 'accepts/bill'],
  ])('%s is proved against %s, whichever end is deployed', async (sends, accepts) => {
    const { publishSchemas, release, expectAnswer } = await team();
    await publishSchemas('r1', { [`schemas/billing/${accepts}.schema.json`]: typed('number') });
    await release('billing', 'r1');
    await publishSchemas('s1', { [`schemas/shop/${sends}.schema.json`]: typed('string') });
    expect(await expectAnswer('shop', 's1', NO)).toMatch(/proved +failed\n +\/amount/);
    await publishSchemas('s2', { [`schemas/shop/${sends}.schema.json`]: typed('integer') });
    await expectAnswer('shop', 's2', YES);
    await release('shop', 's2');
    await publishSchemas('r2', { [`schemas/billing/${accepts}.schema.json`]: typed('boolean') });
    await expectAnswer('billing', 'r2', NO);
  });

  test("a schema that hides the receiver's own code is unknown", async () => {
    const { publishSchemas, release, expectAnswer } = await team();
    const losses = [{ path: '', kind: 'refinement', direction: 'accepts-less' }];
    const refined = { ...typed('number'), 'x-agent-pact': { losses } };
    await publishSchemas('r1', { 'schemas/billing/accepts/bill.schema.json': refined });
    await release('billing', 'r1');
    await publishSchemas('s1', { 'schemas/shop/sends/bill.schema.json': typed('number') });
    await expectAnswer('shop', 's1', UNKNOWN);
  });

  test('a type that is addressed to a receiver which does not expect it gets a warning', async () => {
    const { sender, expectAnswer } = await liveTeam();
    const files = { 'schemas/shop/sends/billing/refund.schema.json': SENDS_POSITIVE };
    await sender('s2', { files });
    expect(await expectAnswer('shop', 's2', YES)).toContain(
      'shop s2 addresses refund to billing r1, which does not expect it.',
    );
  });

  test('a rollout puts the receiver of a new type first, or else repeats the warning', async () => {
    const { cli, publishSchemas, release } = await team();
    const [sends, accepts] = ['schemas/shop/sends/billing', 'schemas/billing/accepts/shop'];
    const only = (folder, type) => ({ [`${folder}/${type}.schema.json`]: typed('number') });
    await publishSchemas('r1', only(accepts, 'bill'));
    await publishSchemas('s1', only(sends, 'bill'));
    await publishSchemas('r2', { ...only(accepts, 'bill'), ...only(accepts, 'refund') });
    await publishSchemas('s2', { ...only(sends, 'bill'), ...only(sends, 'refund') });
    await publishSchemas('r3', only(accepts, 'refund'));
    await release('billing', 'r1');
    await release('shop', 's1');
    const ask = async (billing: string) => {
      const versions = ['-a', 'shop', '-e', 's2', '-a', 'billing', '-e', billing];
      return (await cli(['can-i-deploy', ...versions, '--to-environment', 'prod'])).stdout;
    };
    expect(await ask('r2')).toMatch(/Safe order: billing r2, then shop s2\.\n$/);
    expect(await ask('r3')).toContain(
      'Between the steps, shop s1 addresses bill to billing r3, which does not expect it.',
    );
  });

  test.each([0, 8 * DAY])(
    'a version without its pacts is unknown while traffic is %i ms old',
    async (age) => {
      const { cli, replay, expectAnswer } = await liveTeam();
      await replay('r1', [GOOD], { age });
      await cli(['create-or-update-version', '-a', 'billing', '-e', 'r2']);
      expect(await expectAnswer('billing', 'r2', UNKNOWN)).toContain(
        'does not expect bill from shop',
      );
    },
  );

  test('traffic of a type that never had a contract blocks no receiver that has others', async () => {
    const { replay, expectAnswer } = await liveTeam();
    await replay('r1', [GOOD], { type: 'chatter' });
    await expectAnswer('billing', 'r1', YES);
  });
});
