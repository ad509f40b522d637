import { expect, test } from 'vitest';
import { expecting, sending } from '../../support/broker-suites/evidence.ts';
import { startTestBroker } from '../../support/broker.ts';

test('a proof that never ends is given up, and holds up neither requests nor other proofs', async () => {
  const broker = await startTestBroker({ proofSeconds: 2 });
  // Holding the sender's one value against this pattern backtracks for years.
  const costly = { type: 'string', pattern: String.raw`^(a+)+\1b$` };
  await broker.publish('C', 'costly', [expecting(costly)]);
  await broker.publish('C', 'cheap', [expecting({ type: 'string' })]);
  await broker.publish('P', '1', [], { agentPact: sending({ const: 'a'.repeat(80) }) });
  await broker.deploy('P', '1');

  const order: string[] = [];
  const ask = (version: string) => broker.matrix('C', version).finally(() => order.push(version));
  const slow = ask('costly');
  await broker.call('GET', '/diagnostic/status/heartbeat');
  expect((await ask('cheap')).summary.deployable).toBe(true);
  const { summary, matrix } = await slow;
  expect(order).toEqual(['cheap', 'costly']);
  expect(summary.deployable).toBe(null);
  expect(matrix[0].agentPact.routes[0].proved).toMatchObject({
    status: 'undecided',
    findings: [{ message: expect.stringContaining('more than 2 s') }],
  });
});
