import { afterAll } from 'vitest';
import { brokerSuite } from '../support/broker-suites/all.ts';
import { historyScenarios } from '../support/broker-suites/histories.ts';
import { startTestBroker } from '../support/broker.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

brokerSuite(() => postgres.createDatabase());
historyScenarios(async () => startTestBroker({ db: await postgres.createDatabase() }));
