// SQL for both databases. A value in a template is always bound as a parameter, never written out.

export type Dialect = 'sqlite' | 'postgres';

/** A statement or a part of one. */
export class Sql {
  /** Gives the text, and appends the values that it binds to `parameters`. */
  readonly write: (dialect: Dialect, parameters: unknown[]) => string;

  constructor(write: Sql['write']) {
    this.write = write;
  }
}

function toColumnValue(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'object' ? JSON.stringify(value) : value;
}

function spell(value: unknown, dialect: Dialect, parameters: unknown[]): string {
  if (value instanceof Sql) return value.write(dialect, parameters);
  const position = parameters.push(toColumnValue(value));
  return dialect === 'sqlite' ? '?' : `$${position}`;
}

/** Parts may be nested. Objects and lists are bound as JSON, booleans as 0 or 1, and undefined as null. */
export const sql = (parts: TemplateStringsArray, ...values: unknown[]): Sql =>
  new Sql((dialect, parameters) =>
    parts.reduce((all, text, at) => all + spell(values[at - 1], dialect, parameters) + text),
  );

export const joined = (values: readonly unknown[], separator = ', '): Sql =>
  new Sql((dialect, parameters) =>
    values.map((value) => spell(value, dialect, parameters)).join(separator),
  );

/** The name of a table or a column. */
export const named = (name: string): Sql => new Sql(() => `"${name.replaceAll('"', '""')}"`);

/** Conditions that are false are left out. */
export const allOf = (...conditions: (Sql | false)[]): Sql =>
  joined([sql`true`, ...conditions.filter(Boolean)], ' and ');

const either = (spellings: Record<Dialect, Sql>): Sql =>
  new Sql((dialect, parameters) => spellings[dialect].write(dialect, parameters));

/** `column in (query)`, with the query run first. */
export const oneOf = (column: Sql, query: Sql): Sql =>
  either({ sqlite: sql`${column} in (${query})`, postgres: sql`${column} = any(array(${query}))` });

// A list is one parameter, so that a statement is prepared once for lists of any length. To insert
// from one, write `where true` before `on conflict`, which SQLite would take for part of a join.

/** A query for these strings. */
export const texts = (list: readonly string[]): Sql =>
  either({
    sqlite: sql`select value from json_each(${list})`,
    postgres: sql`select jsonb_array_elements_text(${list})`,
  });

/** A query for these rows. `columns` gives their names and types, in order. */
export function tableOf(columns: Record<string, 'text' | 'integer'>, rows: unknown[][]): Sql {
  const cells = Object.entries(columns).map(
    ([name, type], at) => new Sql(() => `cast(item.value ->> ${at} as ${type}) as ${name}`),
  );
  const items = either({ sqlite: sql`json_each`, postgres: sql`jsonb_array_elements` });
  return sql`select ${joined(cells)} from ${items}(${rows}) as item`;
}

/** A query for these ids. */
export const numbers = (list: readonly number[]): Sql =>
  tableOf(
    { id: 'integer' },
    list.map((id) => [id]),
  );

/** Aggregates rows into JSON text, one array a row. Read it with `parseRows`. */
export const jsonRows = (columns: Sql): Sql =>
  either({
    sqlite: sql`json_group_array(json_array(${columns}))`,
    postgres: sql`cast(json_agg(json_build_array(${columns})) as text)`,
  });

export const parseRows = <Row extends unknown[]>(text: string | null): Row[] =>
  text === null ? [] : (JSON.parse(text) as Row[]);
