import { expect, test } from 'vitest';
import { expecting, sending } from '../../support/broker-suites/evidence.ts';
import { spawnBroker, startTestBroker, type TestBroker } from '../../support/broker.ts';

/** Holding the sender's one value against this pattern backtracks until the prover gives up. */
const COSTLY = expecting({ type: 'string', pattern: String.raw`^(a+)+\1b$` });

async function withSender(broker: TestBroker) {
  await broker.publish('P', '1', [], { agentPact: sending({ const: 'a'.repeat(80) }) });
  await broker.deploy('P', '1');
  return broker;
}

test('a proof that runs out of time leaves the verdict to the tests', async () => {
  const broker = await withSender(await startTestBroker({ proofSeconds: 0.01 }));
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
  const broker = await withSender(
    await spawnBroker(['--db', ':memory:', '--proof-seconds', '600']),
  );
  const interactions = Array.from({ length: 200 }, (_, count) => count + 1).flatMap(
    (count) =>
      expecting({ type: 'string', pattern: String.raw`^(a+)+\1b{${count}}$` }).interactions,
  );
  await broker.publish('C', 'costly', [{ ...COSTLY, interactions }]);

  const proved: string[] = [];
  const ask = (version: string) =>
    void broker.matrix('C', version).then(
      ({ summary }) =>
        summary.reason.includes('still running') || proved.push(`${version} ${summary.deployable}`),
      () => {},
    );
  ask('costly');
  // On a busy machine a cheap proof may miss the quick thread, so others follow it.
  let length = 80;
  async function askOfAnother() {
    await broker.publish('C', `cheap-${length}`, [
      expecting({ type: 'string', maxLength: length }),
    ]);
    ask(`cheap-${length++}`);
    return proved[0];
  }
  await expect.poll(askOfAnother, { interval: 300, timeout: 50_000 }).toMatch(/^cheap-\d+ true$/);
});
