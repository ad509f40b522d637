import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqlite } from '../../../src/broker/server/store/sqlite.ts';
import {
  EXPORT,
  expectFirstRelease,
  importText,
  stored,
} from '../../support/broker-suites/first-release.ts';
import { folderWith } from '../../support/folder.ts';

async function restoreDump(file: string) {
  const engine = openSqlite(file);
  const connection = await engine.acquire();
  await connection.query('pragma foreign_keys = off');
  for (const statement of stored('database.sql').trim().split(';\n'))
    await connection.query(statement);
  connection.release();
  await engine.close();
}

test.each([
  ['database', restoreDump],
  ['export', importText],
])(
  "the first release's %s gives the same answers, and takes the same pact",
  async (_name, fill) => {
    const db = join(folderWith(), 'broker.sqlite');
    await fill(db);
    await expectFirstRelease(db);
  },
);

test.each([
  [EXPORT.replace('"version":1', '"version":999'), /newer version/],
  [EXPORT + EXPORT, /after the end/],
])('export %# is refused, rather than imported in part', async (text, cause) => {
  await expect(importText(':memory:', text)).rejects.toThrow(cause);
});
