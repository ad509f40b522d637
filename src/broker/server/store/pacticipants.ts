import { now } from '../clock.ts';
import type { Integration } from '../model.ts';
import type { Db } from './db.ts';
import { type Sql, parseRows, jsonRows, oneOf, sql, texts } from './sql.ts';
import type { Tables } from './tables.ts';
import { updateRow, selectRows } from './rows.ts';

interface PacticipantDetails {
  displayName?: string | null;
  repositoryUrl?: string | null;
  repositoryName?: string | null;
  repositoryNamespace?: string | null;
  /** Only a name to show. Who may write is for the tokens to say. */
  owner?: string | null;
  contact?: string | null;
}

export interface Pacticipant {
  name: string;
  mainBranch?: string;
  details: PacticipantDetails;
  labels: string[];
  created: string;
  updated: string;
}

/** Those of `names` that exist, or all, by name. */
export async function listPacticipants(db: Db, names?: readonly string[]): Promise<Pacticipant[]> {
  const rows = await db.run<Tables['pacticipants'] & { labels: string | null }>(sql`
    select a.*, (select ${jsonRows(sql`l.name`)} from labels l where l.pacticipant = a.name) as labels
    from pacticipants a where ${names ? oneOf(sql`a.name`, texts(names)) : sql`true`}`);
  return rows
    .map(({ name, main_branch, details, labels, created, updated }) => ({
      name,
      mainBranch: main_branch ?? undefined,
      details: JSON.parse(details) as PacticipantDetails,
      labels: parseRows<[string]>(labels).flat().sort(),
      created,
      updated,
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function findPacticipant(db: Db, name: string): Promise<Pacticipant | undefined> {
  return (await listPacticipants(db, [name]))[0];
}

export const pacticipantNames = async (db: Db): Promise<string[]> =>
  (await listPacticipants(db)).map(({ name }) => name);

/** Resolves to the names that are new. */
export async function ensurePacticipants(db: Db, ...names: string[]): Promise<string[]> {
  const time = now();
  const added = await db.run<{ name: string }>(sql`
    with given (name) as (${texts(names)})
    insert into pacticipants (name, details, created, updated)
    select name, '{}', ${time}, ${time} from given where true
    on conflict do nothing returning name`);
  return added.map(({ name }) => name);
}

export async function updatePacticipant(
  db: Db,
  { name, mainBranch, details }: Pick<Pacticipant, 'name' | 'mainBranch' | 'details'>,
): Promise<void> {
  const changes = { main_branch: mainBranch ?? null, details: JSON.stringify(details) };
  await updateRow(db, 'pacticipants', { name }, { ...changes, updated: now() });
}

/** Every pair that has or had a pact, or only those in which one of `names` takes part. */
export function listIntegrations(db: Db, names?: readonly string[]): Promise<Integration[]> {
  if (!names) return selectRows(db, 'integrations', {}, sql`order by provider, consumer`);
  const as = (role: Sql): Sql => sql`select * from integrations where ${oneOf(role, texts(names))}`;
  return db.run(sql`${as(sql`consumer`)} union ${as(sql`provider`)} order by consumer, provider`);
}

/** The agents with which `consumer` has or had a pact. */
export const providersOf = async (db: Db, consumer: string): Promise<string[]> =>
  (await selectRows(db, 'integrations', { consumer }, sql`order by provider`)).map(
    ({ provider }) => provider,
  );
