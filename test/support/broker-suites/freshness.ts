import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { listPacticipants } from '../../../src/broker/server/store/pacticipants.ts';
import { read, write } from '../../../src/broker/server/store/transactions.ts';
import { startTestBroker, stockPact } from '../broker.ts';
import { expecting, sending } from './evidence.ts';

export function freshnessScenarios(newDatabase: () => Promise<string>) {
  async function withOwnConnection() {
    const location = await newDatabase();
    const [broker, db] = [await startTestBroker({ db: location }), await openDatabase(location)];
    onTestFinished(() => db.engine.close());
    return { broker, db };
  }

  describe('an answer that was given before', () => {
    test('follows every write, of this replica or another', async () => {
      const db = await newDatabase();
      const [asked, other] = [await startTestBroker({ db }), await startTestBroker({ db })];
      const answers = async () => [
        (await asked.matrix('C', '1')).summary.deployable,
        (await asked.forVerification('P'))[0].verificationProperties.pending,
      ];
      await asked.publish('C', '1', [stockPact('C', 'P')]);
      await asked.deploy('P', '1');
      expect([await answers(), await answers()]).toEqual([
        [null, true],
        [null, true],
      ]);
      for (const writer of [other, asked]) {
        for (const success of [true, false]) {
          await writer.verify(['C', '1'], ['P', '1'], success);
          expect(await answers()).toEqual([success, false]);
        }
      }
      expect(
        await asked.forVerification('P', { consumerVersionSelectors: [{ tag: 't' }] }),
      ).toEqual([]);
    });

    test('does not outlive its waiver', async () => {
      const broker = await startTestBroker({ db: await newDatabase() });
      await broker.publish('C', '1', [expecting({ type: 'string' })]);
      await broker.publish('P', '1', [], { agentPact: sending({ type: 'number' }) });
      await broker.deploy('P', '1');
      const [route] = (await broker.matrix('C', '1')).matrix[0].agentPact.routes;
      const waivers = [
        { ...route, ...route.proved.findings[0], reason: 'known', expires: '2999-01-01' },
      ];
      await broker.verify(['C', '1'], ['P', '1'], true);
      await broker.call('PUT', '/pacticipants/C/versions/1/agent-pact', { waivers });
      vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2999-01-01T23:59:59Z') });
      onTestFinished(() => void vi.useRealTimers());
      expect((await broker.matrix('C', '1')).summary.deployable).toBe(true);
      vi.setSystemTime(Date.parse('2999-01-02T00:00:00Z'));
      expect((await broker.matrix('C', '1')).summary.deployable).toBe(false);
    });
  });

  test('a reader does not see a publish that lands between its statements', async () => {
    const { broker, db } = await withOwnConnection();
    const seen = await read(db, async (snapshot) => {
      const before = await listPacticipants(snapshot);
      await broker.publish('C', '1', [stockPact('C', 'P')]);
      return [before, await listPacticipants(snapshot)];
    });
    expect(seen).toEqual([[], []]);
    expect(await listPacticipants(db)).toHaveLength(2);
  });

  test('statements that were sent behind a failed one write nothing', async () => {
    const { db } = await withOwnConnection();
    const add = (name: string) => `insert into pacticipants values ('${name}', null, '{}', '', '')`;
    await expect(
      write(db, ({ query }) => Promise.all(['a', 'a', 'b'].map((name) => query(add(name))))),
    ).rejects.toThrow(/unique/i);
    expect(await listPacticipants(db)).toEqual([]);
  });
}
