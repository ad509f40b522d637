const { contract } = require('agent-pact');
const { receiver, verifySender } = require('agent-pact/testing');
const { z } = require('zod');

const refund = contract('refund', z.object({ amount: z.number() }), {
  rules: ['int(self.amount) < 100'],
});
const places = { pacts: 'jest-pacts', broker: false };
const verify = (message) =>
  verifySender('shop', { ...places, sends: { refund: { produce: () => message } } });

test('a receiver writes a pact, which holds its sender', async () => {
  await receiver('bank', places).expects(
    refund,
    { from: 'shop', examples: [{ amount: 1 }] },
    () => {},
  );
  expect((await verify({ amount: 2 })).ok).toBe(true);
  expect((await verify({ amount: 200 })).ok).toBe(false);
  expect((await verify({ amount: '2' })).ok).toBe(false);
});
