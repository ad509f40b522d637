import { afterAll, test } from 'vitest';
import { expectOneWinnerEach } from '../support/broker-suites/reservations.ts';
import { spawnBroker } from '../support/broker.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

test('of two pipelines that race at two broker processes on one PostgreSQL, one gets yes', async () => {
  const args = ['--db', await postgres.createDatabase()];
  await expectOneWinnerEach(await spawnBroker(args), await spawnBroker(args));
});
