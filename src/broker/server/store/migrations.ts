import { InputError } from '../../../support/input-error.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import { sql } from './sql.ts';

const PACTICIPANT = 'text not null references pacticipants on delete cascade';
const VERSION = 'integer not null references versions on delete cascade';
const CONTENT = 'integer not null references contents on delete cascade';
const ENVIRONMENT = 'text not null references environments on delete cascade';
const STAMPS = 'created text not null, updated text not null';

/**
 * A released migration never changes: add another. So that older exports still import, a later one
 * may only add tables, indexes, and columns that are optional or have a default.
 */
const MIGRATIONS: ((inKeyOrder: string) => string[])[] = [
  (inKeyOrder) => [
    `create table pacticipants (
      name text primary key, main_branch text, details text not null, ${STAMPS})`,
    `create table labels (
      pacticipant ${PACTICIPANT}, name text not null, primary key (pacticipant, name))`,
    `create table integrations (
      provider ${PACTICIPANT}, consumer ${PACTICIPANT}, primary key (provider, consumer))`,
    'create index integrations_by_consumer on integrations (consumer)',
    'create table schema_sets (hash text primary key, document text not null)',
    `create table versions (
      id integer primary key, pacticipant ${PACTICIPANT}, number text not null, build_url text,
      schemas text references schema_sets, waivers text, declared_only integer,
      created text not null, unique (pacticipant, number))`,
    'create index versions_in_order on versions (pacticipant, id)',
    'create index versions_by_schemas on versions (schemas) where schemas is not null',
    `create table own_samples (
      version ${VERSION}, run text not null, document text not null, primary key (version, run))`,
    `create table refs (
      pacticipant ${PACTICIPANT}, kind text not null, name text not null,
      results_before integer not null, ${STAMPS}, primary key (pacticipant, kind, name)) ${inKeyOrder}`,
    `create table version_refs (
      version ${VERSION}, pacticipant text not null, kind text not null, name text not null,
      position integer not null, primary key (version, kind, name),
      foreign key (pacticipant, kind, name) references refs on delete cascade) ${inKeyOrder}`,
    'create index version_refs_in_order on version_refs (pacticipant, kind, name, position)',
    `create table contents (
      id integer primary key, consumer text not null, provider text not null, sha text not null,
      parsed_sha text not null, native integer not null, document text not null,
      unique (provider, consumer, sha),
      foreign key (provider, consumer) references integrations on delete cascade)`,
    `create table pacts (
      version ${VERSION}, provider text not null, consumer text not null, content ${CONTENT},
      created text not null, primary key (version, provider)) ${inKeyOrder}`,
    'create index pacts_in_order on pacts (consumer, provider, version)',
    'create index pacts_by_content on pacts (content, version)',
    `create table results (
      id integer primary key, content ${CONTENT}, version ${VERSION}, success integer not null,
      wip integer not null, run text, created text not null, interactions text,
      details text not null)`,
    'create index results_by_content on results (content, version, id)',
    'create index results_by_version on results (version)',
    `create table environments (
      uuid text primary key, name text not null unique, details text not null, ${STAMPS})`,
    `create table placements (
      uuid text primary key, kind text not null, environment ${ENVIRONMENT},
      pacticipant text not null, version ${VERSION}, instance text not null, ended text, ${STAMPS})`,
    'create index placements_live on placements (pacticipant, environment) where ended is null',
    'create index placements_by_version on placements (version)',
    `create table summaries (
      hash text primary key, environment ${ENVIRONMENT}, consumer text not null,
      provider text not null, content text not null, ended text not null, document text not null)`,
    'create index summaries_by_content on summaries (environment, content, ended)',
    'create index summaries_by_age on summaries (ended)',
    `create table webhooks (uuid text primary key, document text not null, ${STAMPS})`,
    `create table deliveries (
      uuid text primary key, webhook text not null references webhooks on delete cascade,
      parameters text not null, attempts integer not null, due text, success integer not null,
      log text not null, created text not null)`,
    'create index deliveries_waiting on deliveries (due) where due is not null',
    'create index deliveries_by_webhook on deliveries (webhook, created)',
  ],
  () => [
    `create table sample_sets (
      id integer primary key, version ${VERSION}, hash text not null, size integer not null,
      document text not null, kept text not null, unique (version, hash))`,
    `create table validations (
      sample_set integer not null references sample_sets on delete cascade, receiver text not null,
      version ${VERSION}, judge text not null, document text not null,
      primary key (sample_set, receiver, version, judge))`,
    'create index validations_by_version on validations (version)',
    'create index results_with_samples on results (version) where interactions is not null',
    'alter table summaries add column type text',
    'create index summaries_by_receiver on summaries (environment, consumer, provider, type, ended)',
  ],
  () => [
    'alter table placements add column lapses text',
    'create index placements_lapsing on placements (lapses) where ended is null and lapses is not null',
  ],
  (inKeyOrder) => [
    `create table grants (
      id text primary key, key text not null, document text not null, created text not null,
      revoked text)`,
    'create index grants_by_key on grants (key)',
    `create table audit (
      id integer not null, agent text not null, time text not null, actor text not null,
      credential text, action text not null, detail text not null, primary key (id, agent)) ${inKeyOrder}`,
    'create index audit_by_agent on audit (agent, id)',
    'create table unjudged_events (uuid text primary key, document text not null, created text not null)',
    'create table claims (key text primary key, ends text not null)',
    'create index claims_by_end on claims (ends)',
  ],
  () => [
    'alter table sample_sets add column fingerprint text',
    'create index sample_sets_by_fingerprint on sample_sets (fingerprint) where fingerprint is not null',
  ],
  () => [
    'alter table versions add column conversations text',
    'create index summaries_by_sender on summaries (environment, provider)',
  ],
];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** Text must compare byte by byte. SQLite can store a table of small rows in its key's index. */
const SPELLINGS = {
  sqlite: { text: 'text', inKeyOrder: 'without rowid' },
  postgres: { text: 'text collate "C"', inKeyOrder: '' },
};

/** Brings the tables up to date, inside a write. */
export async function migrate(db: Db): Promise<void> {
  await db.run(sql`create table if not exists broker_migrations (
    version integer primary key, applied text not null)`);
  const applied = (await db.run(sql`select version from broker_migrations`)).length;
  if (applied > SCHEMA_VERSION)
    throw new InputError('it was written by a newer version of agent-pact');
  const { text, inKeyOrder } = SPELLINGS[db.engine.dialect];
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < applied) continue;
    await Promise.all(
      statements(inKeyOrder).map((each) => db.query(each.replaceAll(/\btext\b/g, text))),
    );
    await db.run(sql`insert into broker_migrations values (${index + 1}, ${now()})`);
  }
}
