// Writes years of history straight into a broker's tables, in the shape that the load tool gives
// it over HTTP: 20 agents, three pacts a version, new content every fifth version, all verified.
import { DatabaseSync } from '@photostructure/sqlite';
import pg from 'pg';

const AGENTS = 20;
const TIME = `'2020-01-01T00:00:00.000Z'`;
const agent = (index) => `'fleet-' || ((${index}) % ${AGENTS}) || '-agent'`;

function statements(versions) {
  const numbers = (count) =>
    `(with recursive n(i) as (select 0 union all select i + 1 from n where i + 1 < ${count}) select i from n) as n`;
  const steps = '(select 1 as step union all select 2 union all select 3) as steps';
  const pair = `${agent('i + step')}, ${agent('i')}`;
  const content = `((i / ${AGENTS * 5}) * ${AGENTS} + i % ${AGENTS}) * 3 + step`;
  const sender = `i - i % ${AGENTS} + (i + step) % ${AGENTS} + 1`;
  return [
    `insert into pacticipants select ${agent('i')}, 'main', '{}', ${TIME}, ${TIME} from ${numbers(AGENTS)}`,
    `insert into integrations select ${pair} from ${numbers(AGENTS)}, ${steps}`,
    `insert into refs select name, 'branch', 'main', 0, ${TIME}, ${TIME} from pacticipants`,
    `insert into environments values ('staging', 'staging', '{}', ${TIME}, ${TIME})`,
    `insert into versions (id, pacticipant, number, created)
      select i + 1, ${agent('i')}, 'old-' || i, ${TIME} from ${numbers(versions)}`,
    `insert into version_refs select id, pacticipant, 'branch', 'main', id from versions`,
    `insert into placements select 'old-' || id, 'deployed', 'staging', pacticipant, id, '',
      ${TIME}, ${TIME}, ${TIME}, null from versions where id % 7 = 0`,
    `insert into contents (id, provider, consumer, sha, parsed_sha, native, document)
      select i * 3 + step, ${pair}, 'old-' || i, 'old-' || i, 0, '{"interactions":[]}'
      from ${numbers(Math.ceil(versions / 5))}, ${steps}`,
    `insert into pacts select i + 1, ${pair}, ${content}, ${TIME} from ${numbers(versions)}, ${steps}`,
    `insert into results (id, content, version, success, wip, created, details)
      select i * 3 + step, ${content}, ${sender}, 1, 0, ${TIME}, '{}' from ${numbers(versions)}, ${steps}`,
  ];
}

/** `versions` must be a multiple of 100, and the tables must exist and be empty. */
export async function fillHistory(db, versions) {
  const script = `begin; ${statements(versions).join(';')}; commit`;
  if (db.startsWith('postgres://')) {
    const client = new pg.Client(db);
    await client.connect();
    // The rows are right by construction, and checking their references takes minutes.
    await client.query(`set session_replication_role = replica; ${script}`);
    for (const chore of ['vacuum analyze', 'checkpoint']) await client.query(chore);
    await client.end();
  } else {
    const database = new DatabaseSync(db);
    database.exec(`pragma cache_size = -500000; ${script}`);
    database.close();
  }
}
