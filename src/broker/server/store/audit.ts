import { MAX_NAME_LENGTH } from '../../protocol/names.ts';
import type { AuditEvent } from '../../protocol/teams.ts';
import { groupBy } from '../../../support/lists.ts';
import { printable } from '../../../support/text.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import { nextId, matching } from './rows.ts';
import type { Tables } from './tables.ts';
import { allOf, sql, texts } from './sql.ts';

type NewEvent = Omit<AuditEvent, 'id' | 'time'>;

const MAX_DETAIL_LENGTH = 1000;

/** Belongs in the transaction of the write that it records. */
export async function recordEvent(db: Db, event: NewEvent): Promise<void> {
  // A deletion may name what could never exist, and an index takes no such length.
  const names = new Set(event.agents.map((name) => name.slice(0, MAX_NAME_LENGTH)));
  const credential = event.credential && printable(event.credential);
  const detail = printable(event.detail.slice(0, MAX_DETAIL_LENGTH));
  await db.run(sql`
    with given (agent) as (${texts(names.size > 0 ? [...names] : [''])})
    insert into audit (id, agent, time, actor, credential, action, detail)
    select ${nextId('audit')}, agent, ${now()}, ${event.actor}, ${credential}, ${event.action}, ${detail} from given`);
}

/** The actions that anyone but the broker itself has taken on an agent. */
export async function actionsOn(db: Db, agent: string): Promise<Set<string>> {
  const rows = await db.run<{ action: string }>(
    sql`select distinct action from audit where agent = ${agent} and actor <> 'broker'`,
  );
  return new Set(rows.map(({ action }) => action));
}

export interface AuditQuery {
  agent?: string;
  /** Only events with a lower id. */
  before?: number;
  limit: number;
}

/** The newest events that fit, oldest first. `hasEarlier` says that the limit left some out. */
export async function listEvents(
  db: Db,
  { agent, before, limit }: AuditQuery,
): Promise<{ events: AuditEvent[]; hasEarlier: boolean }> {
  const fits = allOf(matching({ agent }), before !== undefined && sql`id < ${before}`);
  const rows = await db.run<Tables['audit']>(sql`
    select * from audit
    where id in (select distinct id from audit where ${fits} order by id desc limit ${limit + 1})
    order by id, agent`);
  const events = [...groupBy(rows, ({ id }) => id).values()].map((same): AuditEvent => {
    const { id, time, actor, credential, action, detail } = same[0]!;
    const agents = same.map((row) => row.agent).filter(Boolean);
    return { id, time, actor, credential: credential ?? undefined, action, agents, detail };
  });
  return { events: events.slice(-limit), hasEarlier: events.length > limit };
}
