import { afterAll } from 'vitest';
import { stockScenarios } from '../support/broker-suites/scenarios.ts';
import { startTestBroker } from '../support/broker.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

const start = async (options = {}) =>
  startTestBroker({ db: await postgres.createDatabase(), ...options });

stockScenarios(start);
