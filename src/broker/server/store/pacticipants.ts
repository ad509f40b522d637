import { sql } from 'kysely';
import { now } from '../clock.ts';
import type { Integration } from '../model.ts';
import type { Db } from './db.ts';
import type { Spelling, Sql } from './engine.ts';
import { parseRows, statement } from './statement.ts';
import type { Tables } from './tables.ts';
import { updateRow } from './rows.ts';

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

type Row = Tables['pacticipants'] & { labels: string | null };

const selectPacticipants = (spelling: Spelling): Sql => sql`
  select a.*, (select ${spelling.jsonRows(sql`l.name`)} from labels l where l.pacticipant = a.name) as labels
  from pacticipants a`;

const selectAll = statement<object, Row>((_, spelling) => selectPacticipants(spelling));
const selectNamed = statement<{ names: readonly string[] }, Row>(
  ({ names }, spelling) =>
    sql`${selectPacticipants(spelling)} where ${spelling.oneOf(sql`a.name`, spelling.texts(names))}`,
);

/** Those of `names` that exist, or all, by name. */
export async function listPacticipants(db: Db, names?: readonly string[]): Promise<Pacticipant[]> {
  const rows = await (names ? selectNamed(db, { names }) : selectAll(db, {}));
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

const insert = statement<{ names: readonly string[]; time: string }, { name: string }>(
  ({ names, time }, spelling) => sql`
    with given (name) as (${spelling.texts(names)})
    insert into pacticipants (name, details, created, updated)
    select name, '{}', ${time}, ${time} from given where true
    on conflict do nothing returning name`,
);

/** Resolves to the names that are new. */
export async function ensurePacticipants(db: Db, ...names: string[]): Promise<string[]> {
  return (await insert(db, { names, time: now() })).map(({ name }) => name);
}

export async function updatePacticipant(
  db: Db,
  { name, mainBranch, details }: Pick<Pacticipant, 'name' | 'mainBranch' | 'details'>,
): Promise<void> {
  const changes = { main_branch: mainBranch ?? null, details: JSON.stringify(details) };
  await updateRow(db, 'pacticipants', { name }, { ...changes, updated: now() });
}

const selectIntegrations = statement<{ names: readonly string[] }, Integration>(
  ({ names }, spelling) => sql`
    select consumer, provider from integrations where ${spelling.oneOf(sql`consumer`, spelling.texts(names))}
    union
    select consumer, provider from integrations where ${spelling.oneOf(sql`provider`, spelling.texts(names))}`,
);

/** Every pair that has or had a pact, or only those in which one of `names` takes part. */
export function listIntegrations(db: Db, names?: readonly string[]): Promise<Integration[]> {
  return names
    ? selectIntegrations(db, { names })
    : db.selectFrom('integrations').selectAll().orderBy('provider').orderBy('consumer').execute();
}
