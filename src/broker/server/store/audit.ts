import { sql } from 'kysely';
import { MAX_NAME_LENGTH } from '../../protocol/names.ts';
import type { AuditEvent } from '../../protocol/teams.ts';
import { groupBy } from '../../../support/lists.ts';
import { printable } from '../../../support/text.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import { nextId, statement } from './statement.ts';

type NewEvent = Omit<AuditEvent, 'id' | 'time'>;

const MAX_DETAIL_LENGTH = 1000;

const insert = statement<NewEvent & { time: string }>(
  ({ agents, time, actor, credential, action, detail }, spelling) => sql`
    with given (agent) as (${spelling.texts(agents)})
    insert into audit (id, agent, time, actor, credential, action, detail)
    select ${nextId('audit')}, agent, ${time}, ${actor}, ${credential}, ${action}, ${detail} from given`,
);

/** Belongs in the transaction of the write that it records. */
export async function recordEvent(db: Db, event: NewEvent): Promise<void> {
  // A deletion may name what could never exist, and an index takes no such length.
  const names = new Set(event.agents.map((name) => name.slice(0, MAX_NAME_LENGTH)));
  await insert(db, {
    ...event,
    agents: names.size > 0 ? [...names] : [''],
    credential: event.credential && printable(event.credential),
    detail: printable(event.detail.slice(0, MAX_DETAIL_LENGTH)),
    time: now(),
  });
}

/** The actions that anyone but the broker itself has taken on an agent. */
export async function actionsOn(db: Db, agent: string): Promise<Set<string>> {
  const rows = await db
    .selectFrom('audit')
    .select('action')
    .distinct()
    .where('agent', '=', agent)
    .where('actor', '!=', 'broker')
    .execute();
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
  const ids = db
    .selectFrom('audit')
    .select('id')
    .distinct()
    .where((where) => where.and({ agent }))
    .$if(before !== undefined, (query) => query.where('id', '<', before!))
    .orderBy('id', 'desc')
    .limit(limit + 1);
  const rows = await db
    .selectFrom('audit')
    .selectAll()
    .where('id', 'in', ids)
    .orderBy('id')
    .orderBy('agent')
    .execute();
  const events = [...groupBy(rows, ({ id }) => id).values()].map((same): AuditEvent => {
    const { id, time, actor, credential, action, detail } = same[0]!;
    const agents = same.map((row) => row.agent).filter(Boolean);
    return { id, time, actor, credential: credential ?? undefined, action, agents, detail };
  });
  return { events: events.slice(-limit), hasEarlier: events.length > limit };
}
