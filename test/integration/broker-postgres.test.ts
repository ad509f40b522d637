import { afterAll, test } from 'vitest';
import { brokerSuite } from '../support/broker-suites/all.ts';
import { expectFirstRelease, importText, stored } from '../support/broker-suites/first-release.ts';
import { historyScenarios } from '../support/broker-suites/histories.ts';
import { startTestBroker } from '../support/broker.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

brokerSuite(() => postgres.createDatabase());
historyScenarios(async () => startTestBroker({ db: await postgres.createDatabase() }));

const restoreDump = (db: string) => postgres.query(stored('postgres.sql'), db);

test.each([
  ['database', restoreDump],
  ['export', importText],
])(
  "the first release's %s gives the same answers, and takes the same pact",
  async (_name, fill) => {
    const db = await postgres.createDatabase();
    await fill(db);
    await expectFirstRelease(db);
  },
);
