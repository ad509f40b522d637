import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pactContentHash } from '../../../src/broker/protocol/pact-document.ts';
import { clean } from '../../../src/broker/server/store/cleaning.ts';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { exportTo, importLines } from '../../../src/broker/server/store/transfer.ts';
import { brokerAt, startTestBroker, stockPact, type TestBroker } from '../broker.ts';
import { expecting } from './evidence.ts';

export const reserve = (broker: TestBroker, name: string, version: string, seconds = 600) =>
  broker.call(
    'POST',
    `/agent-pact/reservations?q[][pacticipant]=${name}&q[][version]=${version}&environment=prod&latestby=cvpv`,
    { seconds },
  );

/** Version 1 of each is deployed. Version 2 of each works with the other's 1, but not with its 2. */
export async function setUpRivals(broker: TestBroker, consumer = 'C', provider = 'P') {
  for (const version of ['1', '2']) {
    await broker.publish(consumer, version, [stockPact(consumer, provider, { version })]);
    await broker.verify([consumer, version], [provider, '1'], true);
    await broker.verify([consumer, version], [provider, '2'], version === '1');
  }
  await broker.deploy(consumer, '1');
  await broker.deploy(provider, '1');
}

/** Lets many pairs of pipelines ask at once, one of each pair at each broker. */
export async function expectOneWinnerEach(first: TestBroker, second: TestBroker) {
  const pairs = Array.from({ length: 12 }, (_, index) => [`C${index}`, `P${index}`] as const);
  for (const pair of pairs) await setUpRivals(first, ...pair);
  const races = pairs.map(async ([consumer, provider]) => {
    const answers = await Promise.all([
      reserve(first, consumer, '2'),
      reserve(second, provider, '2'),
    ]);
    return answers
      .map(({ summary, reserved }) => `${summary.deployable} ${reserved.length}`)
      .toSorted();
  });
  expect(await Promise.all(races)).toEqual(pairs.map(() => ['false 0', 'true 1']));
}

const mayDeploy = async (broker: TestBroker, name: string, version: string) =>
  (await broker.matrix(name, version)).summary.deployable;

async function reservationsIn(broker: TestBroker) {
  const { uuid } = await broker.environment('prod');
  const list = await broker.call(
    'GET',
    `/environments/${uuid}/reserved-versions/currently-reserved`,
  );
  return list._embedded.reservedVersions;
}

function stopClockAt(time: string) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(time) });
  onTestFinished(() => void vi.useRealTimers());
}

export function reservationScenarios(newDatabase: () => Promise<string>) {
  async function setUp(options = {}) {
    const db = await newDatabase();
    const broker = await startTestBroker({ db, ...options });
    await setUpRivals(broker);
    return { broker, db };
  }

  describe('a reservation', () => {
    test('makes a yes count as live, beside the old version', async () => {
      const { broker } = await setUp();
      expect(await mayDeploy(broker, 'C', '2')).toBe(true);
      const { reserved } = await reserve(broker, 'P', '2');
      expect(reserved).toEqual([
        { agent: 'P', version: '2', environment: 'prod', until: expect.any(String) },
      ]);
      const { summary, matrix } = await broker.matrix('C', '2');
      expect(summary.deployable).toBe(false);
      expect(summary.reason).toContain(
        `P 2 is being deployed to prod: it is reserved there until ${reserved[0].until}`,
      );
      expect(matrix.map(({ provider }) => provider.version.number)).toEqual(['2', '1']);
      expect((await reserve(broker, 'C', '2')).reserved).toEqual([]);
    });

    test('is not made for an unknown answer', async () => {
      const { broker } = await setUp();
      await broker.publish('P', '3', []);
      expect(await reserve(broker, 'P', '3')).toMatchObject({
        summary: { deployable: null },
        reserved: [],
      });
      expect(await reservationsIn(broker)).toEqual([]);
    });

    test('goes to one of two racing pipelines, at one replica or at two', async () => {
      const [alone, db] = [await startTestBroker({ db: await newDatabase() }), await newDatabase()];
      await expectOneWinnerEach(alone, alone);
      await expectOneWinnerEach(await startTestBroker({ db }), await startTestBroker({ db }));
    });

    test('lapses to the second at every replica, unless it is renewed', async () => {
      stopClockAt('2030-01-01T00:00:00Z');
      const { broker, db } = await setUp();
      const other = await startTestBroker({ db });
      const answersAt = async (second: string) => {
        vi.setSystemTime(Date.parse(`2030-01-01T00:00:${second}Z`));
        return [await mayDeploy(other, 'C', '2'), await mayDeploy(broker, 'C', '2')];
      };
      expect(await answersAt('00')).toEqual([true, true]);
      await reserve(broker, 'P', '2', 10);
      expect(await answersAt('09')).toEqual([false, false]);
      await reserve(broker, 'P', '2', 10);
      expect(await reservationsIn(broker)).toMatchObject([
        { reservedUntil: '2030-01-01T00:00:19.000Z' },
      ]);
      expect(await answersAt('18.999')).toEqual([false, false]);
      expect(await answersAt('19')).toEqual([true, true]);
      expect(await reservationsIn(broker)).toEqual([]);
    });

    test('ends when its own version is recorded, and no other', async () => {
      const { broker } = await setUp();
      await reserve(broker, 'P', '2');
      expect((await reserve(broker, 'P', '1')).summary.deployable).toBe(true);
      await broker.deploy('P', '1');
      expect(await mayDeploy(broker, 'C', '2')).toBe(false);
      await broker.deploy('P', '2');
      expect(await reservationsIn(broker)).toEqual([]);
      await broker.deploy('P', '1');
      expect(await mayDeploy(broker, 'C', '2')).toBe(true);
    });

    test('counts against agents that go out together', async () => {
      const { broker } = await setUp();
      await reserve(broker, 'P', '2');
      const both = 'q[][pacticipant]=P&q[][version]=1&environment=prod&latestby=cvpv';
      expect((await broker.matrix('C', '2', both)).summary.deployable).toBe(false);
    });

    test('is not the live receiver with which its agent’s traffic is compared', async () => {
      const broker = await startTestBroker({ db: await newDatabase() });
      const pacts = [undefined, 200, 100].map((maximum) => expecting({ type: 'number', maximum }));
      await broker.deploy('P', '1');
      for (const [version, pact] of pacts.entries()) {
        await broker.publish('C', `${version}`, [pact]);
        await broker.verify(['C', `${version}`], ['P', '1'], true);
      }
      await broker.deploy('C', '0');
      expect((await reserve(broker, 'C', '1')).reserved).toHaveLength(1);
      const now = new Date();
      const summary = {
        from: 'P',
        to: 'C',
        type: 'invoice',
        content: pactContentHash(pacts[2]!),
        window: { start: now, end: now },
        messages: 10,
        rejected: { count: 1, groups: [{ code: 'wrong-type', path: '', count: 1 }] },
        newlyRejected: [{ liveContent: pactContentHash(pacts[0]!), count: 0, groups: [] }],
      };
      await broker.call('POST', '/agent-pact/environments/prod/replay-summaries', {
        summaries: [summary],
      });
      expect(await mayDeploy(broker, 'C', '2')).toBe(true);
    });

    test('has its pacts verified and replayed, and cannot be deleted', async () => {
      const { broker } = await setUp();
      await reserve(broker, 'C', '2');
      for (const selector of [{ deployed: true }, { deployedOrReleased: true }]) {
        expect(
          await broker.forVerification('P', { consumerVersionSelectors: [selector] }),
        ).toHaveLength(2);
      }
      const live = await broker.call('GET', '/agent-pact/environments/prod/live-contracts');
      expect(live.pacts).toHaveLength(2);
      expect((await broker.request('DELETE', '/pacticipants/C/versions/2')).status).toBe(409);
    });

    test('outlasts cleaning, an export and an import', async () => {
      stopClockAt('2030-01-01T00:00:00Z');
      const { broker, db } = await setUp();
      await broker.publish('P', '3', []);
      vi.setSystemTime(Date.parse('2031-01-01T00:00:00Z'));
      await reserve(broker, 'P', '2');
      const copy = await newDatabase();
      const [from, to] = [await openDatabase(db), await openDatabase(copy)];
      await clean(from, { keepDays: 1 });
      let text = '';
      await exportTo(from, async (parts) => {
        for await (const part of parts) text += part;
      });
      await importLines(to, async function* () {
        yield* text.split('\n');
      });
      await Promise.all([from.engine.close(), to.engine.close()]);
      const restored = await startTestBroker({ db: copy });
      expect(await mayDeploy(restored, 'C', '2')).toBe(false);
      vi.setSystemTime(Date.parse('2031-01-01T00:10:00Z'));
      expect(await mayDeploy(restored, 'C', '2')).toBe(true);
    });

    test('needs the credential for writing, a version and a sensible time', async () => {
      const { broker } = await setUp({ writeToken: 'writer', readToken: 'reader' });
      const reader = brokerAt(broker.url, { authorization: 'Bearer reader' });
      await expect(reserve(reader, 'P', '2')).rejects.toThrow('403');
      await expect(reserve(broker, 'P', '2', 0)).rejects.toThrow('seconds');
      const open = '/agent-pact/reservations?q[][pacticipant]=P&environment=prod';
      await expect(broker.call('POST', open, {})).rejects.toThrow('Name the version of P');
    });
  });
}
