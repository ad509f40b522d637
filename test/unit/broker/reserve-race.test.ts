import { expect, test, vi } from 'vitest';
import { judgeMatrix } from '../../../src/broker/server/operations/matrix.ts';
import { expecting } from '../../support/broker-suites/evidence.ts';
import { reserve } from '../../support/broker-suites/reservations.ts';
import { startTestBroker } from '../../support/broker.ts';

vi.mock('../../../src/broker/server/operations/matrix.ts', { spy: true });

test('failed samples that arrive while a reservation is judged keep it from being made', async () => {
  const broker = await startTestBroker();
  await broker.publish('C', '1', [expecting({ type: 'object' })]);
  await broker.deploy('C', '1');
  await broker.verify(['C', '1'], ['P', '1'], true);
  expect((await broker.matrix('P', '1')).summary.deployable).toBe(true);

  vi.mocked(judgeMatrix).mockImplementationOnce(async (...gathered) => {
    const faults = { count: 3, findings: [] };
    await broker.call('PUT', '/pacticipants/P/versions/1/agent-pact', {
      sampleSets: [{ type: 'invoice', states: [], made: 3, faults, kept: [] }],
    });
    return judgeMatrix(...gathered);
  });
  const { summary, reserved } = await reserve(broker, 'P', '1');

  expect((await broker.matrix('P', '1')).summary.deployable).toBe(false);
  expect([summary.deployable, reserved]).toEqual([false, []]);
});
