import { afterAll, test } from 'vitest';
import { brokerSuite } from '../support/broker-suites/all.ts';
import { expectFirstRelease, importText } from '../support/broker-suites/first-release.ts';
import { historyScenarios } from '../support/broker-suites/histories.ts';
import { startTestBroker } from '../support/broker.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

brokerSuite(() => postgres.createDatabase());
historyScenarios(async () => startTestBroker({ db: await postgres.createDatabase() }));

test("the first release's export gives the same answers, and takes the same pact", async () => {
  const db = await postgres.createDatabase();
  await importText(db);
  await expectFirstRelease(db);
});
