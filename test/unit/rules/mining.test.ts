// Which conversation rules `infer --rules` proposes.
import { expect, test } from 'vitest';
import { checkConversations } from '../../../src/entries/testing.ts';
import { infer } from '../../../src/entries/tools.ts';
import { type Domain, hotel, noise, parcels, releases, trafficOf } from '../../support/domains.ts';
import { folderWith } from '../../support/folder.ts';

const mine = (messages: object[]) =>
  infer(folderWith({ 'a.jsonl': messages.map((each) => `${JSON.stringify(each)}\n`).join('') }), {
    rules: true,
  });

const rulesOf = async (messages: object[]) =>
  (await mine(messages)).conversations!.map(({ rule }) => rule);

const NO_SLIP = 100;

test.each(Object.entries({ hotel, releases, parcels }))(
  'the laws of %s are proposed, and all that is proposed holds for a careless agent',
  async (_, domain) => {
    const rules = await rulesOf(trafficOf(domain, 150, 1));
    expect(rules).toEqual(expect.arrayContaining(domain.laws));
    const report = checkConversations(trafficOf(domain, 100, 2, 50), { rules });
    expect(report.rules.filter(({ broken }) => broken > 0)).toEqual([]);
  },
);

test('nothing is proposed from chance, or from fewer than 30 conversations', async () => {
  expect(await rulesOf(trafficOf(noise, 100, 1))).toEqual([]);
  const long: Domain = {
    ...hotel,
    play: (script) => Array.from({ length: 5 }, () => hotel.play(script)),
  };
  expect(await rulesOf(trafficOf(long, 29, 1))).toEqual([]);
});

test('what a caller does about its reads needs 300 conversations', async () => {
  const habits = [
    { each: 'get_guest', grounded: ['/guestId'] },
    { each: 'hold_room', after: 'get_room', by: ['conversation', '/roomId'] },
  ];
  const careful: Domain = {
    ...hotel,
    play({ id, user, call }) {
      const [guestId, roomId] = ['guest', 'room'].map(id);
      user(`I am ${guestId} and would like ${roomId}.`);
      call('get_guest', { guestId }, {});
      call('get_room', { roomId }, {});
      call('hold_room', { roomId }, {});
    },
  };
  expect(await rulesOf(trafficOf(careful, 290, 1))).toEqual([
    { each: 'hold_room', grounded: ['/roomId'] },
  ]);
  expect(await rulesOf(trafficOf(careful, 310, 1))).toEqual(expect.arrayContaining(habits));
});

test('a read that gives out the id is no mere habit', async () => {
  const shop: Domain = {
    ...hotel,
    play({ id, call }) {
      const offerId = id('offer');
      call('find_offer', {}, { offerId });
      call('accept', { offerId }, {});
    },
  };
  expect(await rulesOf(trafficOf(shop, 40, 1))).toContainEqual({
    each: 'accept',
    after: 'find_offer.result',
    by: ['conversation', '/offerId'],
  });
});

test.each([
  ['carries out', {}, false],
  ['refuses', undefined, true],
])(
  'where the callee %s another action without a step, the step is a law: %j, %s',
  async (_, answer, isLaw) => {
    const bank: Domain = {
      ...hotel,
      play({ id, chance, call }) {
        const body = { accountId: id('account') };
        const isClosing = chance(50);
        if (isClosing && chance(10)) return call('close', body, answer);
        call('unlock', body, {});
        call(isClosing ? 'close' : 'withdraw', body, {});
      },
    };
    const rules = await rulesOf(trafficOf(bank, 120, 1));
    expect(rules.some(({ each, after }) => each === 'withdraw' && after === 'unlock')).toBe(isLaw);
  },
);

test('a message that both ends recorded counts once', async () => {
  const messages = trafficOf(releases, 120, 1, NO_SLIP);
  const twice = messages.flatMap((each) =>
    ['sender', 'receiver'].map((side) => ({ ...each, side })),
  );
  const [single, double] = [await mine(messages), await mine(twice)];
  expect(double.conversations).toEqual(single.conversations);
  expect(double.routes.map(({ rules, support }) => [rules, support])).toEqual(
    single.routes.map(({ rules, support }) => [rules, support]),
  );
});

test.each(Object.entries({ hotel, parcels }))(
  'of large traffic of %s a part is kept, with a warning',
  async (_, domain) => {
    const note = 'a note '.repeat(4000);
    const messages = trafficOf(domain, 160, 1).map((each) =>
      typeof each.body === 'object' ? { ...each, body: { ...each.body, note } } : each,
    );
    const { conversations, findings } = await mine(messages);
    expect(conversations!.map(({ rule }) => rule)).toEqual(expect.arrayContaining(domain.laws));
    expect(findings).toMatchObject([{ code: 'inference-limit' }]);
  },
);
