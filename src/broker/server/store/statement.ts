import { type CompiledQuery, sql } from 'kysely';
import type { Db } from './db.ts';
import type { Spelling, Sql } from './engine.ts';
import { obtain } from '../../../support/lists.ts';

export function parseRows<Row extends unknown[]>(text: string | null): Row[] {
  return text === null ? [] : (JSON.parse(text) as Row[]);
}

/** The whole number at `index` of each `item`. */
export const itemNumber = (index: number): Sql =>
  sql`cast(item.value ->> ${sql.lit(index)} as integer)`;

/** The next id of a table. There is one writer at a time, so no sequence is needed. */
export const nextId = (table: 'versions' | 'contents' | 'results' | 'sample_sets' | 'audit'): Sql =>
  sql`(select coalesce(max(id), 0) + 1 from ${sql.table(table)})`;

class Placeholder {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

const PLACEHOLDERS = new Proxy({}, { get: (_, name: string) => new Placeholder(name) });

function toColumnValue(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'object' ? JSON.stringify(value) : value;
}

export type Statement<Parameters, Row> = (db: Db, parameters: Parameters) => Promise<Row[]>;

/**
 * A query that is compiled once for each database. `build` gets placeholders, not values. When it
 * runs, objects and lists are bound as JSON, booleans as 0 or 1, and undefined as null. It is sent
 * at once, so statements that are started together run in that order, in one round trip.
 */
export function statement<Parameters extends object, Row = never>(
  build: (parameters: Record<keyof Parameters, unknown>, spelling: Spelling) => Sql,
): Statement<Parameters, Row> {
  const compiled = new Map<Spelling, CompiledQuery<unknown>>();
  return (db, values) => {
    const { spelling } = db.engine;
    const query = obtain(compiled, spelling, () =>
      build(PLACEHOLDERS as Record<keyof Parameters, unknown>, spelling).compile(db),
    );
    const parameters = query.parameters.map((parameter) =>
      parameter instanceof Placeholder
        ? toColumnValue(values[parameter.name as keyof Parameters])
        : parameter,
    );
    return db.query(query.sql, parameters) as Promise<Row[]>;
  };
}
