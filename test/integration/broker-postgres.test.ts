import { afterAll } from 'vitest';
import { brokerSuite } from '../support/broker-suites/all.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

brokerSuite(() => postgres.createDatabase());
