import { expect, test } from 'vitest';
import { expecting, sending } from '../../support/broker-suites/evidence.ts';
import { startTestBroker } from '../../support/broker.ts';

/** Holding the sender's one value against this pattern backtracks until the prover gives up. */
const COSTLY = expecting({ type: 'string', pattern: String.raw`^(a+)+\1b$` });

async function withSender(options = {}) {
  const broker = await startTestBroker(options);
  await broker.publish('P', '1', [], { agentPact: sending({ const: 'a'.repeat(80) }) });
  await broker.deploy('P', '1');
  return broker;
}

test('a proof that runs out of time leaves the verdict to the tests', async () => {
  const broker = await withSender({ proofSeconds: 0.01 });
  await broker.publish('C', '1', [COSTLY]);
  const { summary, matrix } = await broker.matrix('C', '1');
  expect(summary.deployable).toBe(null);
  expect(matrix[0].agentPact.routes[0].proved).toMatchObject({
    status: 'undecided',
    findings: [{ message: expect.stringContaining('more than 0.01 s') }],
  });
  await broker.verify(['C', '1'], ['P', '1'], true);
  expect((await broker.matrix('C', '1')).summary.deployable).toBe(true);
});

test('a costly pact holds up neither requests nor other proofs', async () => {
  const broker = await withSender();
  const interactions = [1, 2, 3].flatMap(
    (count) =>
      expecting({ type: 'string', pattern: String.raw`^(a+)+\1b{${count}}$` }).interactions,
  );
  await broker.publish('C', 'costly', [{ ...COSTLY, interactions }]);
  await broker.publish('C', 'cheap', [expecting({ type: 'string' })]);

  const answers: unknown[] = [];
  const ask = async (version: string) =>
    answers.push([version, (await broker.matrix('C', version)).summary.deployable]);
  const slow = ask('costly');
  await broker.call('GET', '/diagnostic/status/heartbeat');
  await Promise.all([ask('cheap'), slow]);
  expect(answers).toEqual([
    ['cheap', true],
    ['costly', null],
  ]);
});
