import { expect, test } from 'vitest';
import { insertion } from '../../../src/broker/server/store/rows.ts';
import { allOf, sql } from '../../../src/broker/server/store/sql.ts';

test.each([
  ['sqlite', 'select ? where true and a = ? and b = ? limit ?'],
  ['postgres', 'select $1 where true and a = $2 and b = $3 limit $4'],
] as const)('%s binds every value in order, also in nested parts', (dialect, text) => {
  const parameters: unknown[] = [];
  const condition = allOf(sql`a = ${"'; --"}`, false, sql`b = ${{ write: 'x' }}`);
  expect(sql`select ${true} where ${condition} limit ${undefined}`.write(dialect, parameters)).toBe(
    text,
  );
  expect(parameters).toEqual([1, "'; --", '{"write":"x"}', null]);
});

test("a column's name from an export stays a name", () => {
  const row: any = { 'a") select 1; --': 1 };
  expect(insertion('labels', row).write('sqlite', [])).toBe(
    'insert into "labels" ("a"") select 1; --") values (?)',
  );
});
