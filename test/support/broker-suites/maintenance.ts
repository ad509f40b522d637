import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestBroker, stockPact } from '../broker.ts';
import { agentPact } from '../cli.ts';
import { folderWith } from '../folder.ts';

/** C1 is deployed, C2 tagged, C3 on an idle branch, C4 superseded and C5 the head of main. */
async function withHistory(db: string) {
  const broker = await startTestBroker({ db });
  for (const [index, more] of [{}, { tags: ['t'] }, { branch: 'idle' }, {}, {}].entries()) {
    const version = `${index + 1}`;
    await broker.publish('C', version, [stockPact('C', 'P', { index })], {
      branch: 'main',
      ...more,
    });
    await broker.verify(['C', version], ['P', '1'], true);
  }
  await broker.deploy('C', '1');
  await broker.deploy('P', '1');
  return broker;
}

export function maintenanceScenarios(newDatabase: () => Promise<string>) {
  test('cleaning removes only what is old and unneeded, and a dry run says how much', async () => {
    const db = await newDatabase();
    const broker = await withHistory(db);
    const clean = async (...flags: string[]) =>
      (await agentPact(['broker', 'clean', '--db', db, '--json', ...flags])).json;
    const left = async () =>
      (await broker.call('GET', '/pacticipants/C/versions'))._embedded.versions.map(
        ({ number }: any) => number,
      );
    const counts = { versions: 2, branches: 1, contents: 2 };
    expect(await Promise.all([clean(), clean('--keep-days', '0', '--dry-run')])).toMatchObject([
      { versions: 0, branches: 0, contents: 0 },
      counts,
    ]);
    expect(await left()).toHaveLength(5);
    expect(await clean('--keep-days', '0')).toMatchObject(counts);
    expect(await left()).toEqual(['5', '2', '1']);
    expect((await broker.matrix('P', '1')).summary).toMatchObject({ deployable: true, success: 1 });
  });

  test('an export of SQLite imports whole or not at all, and gives the same answers', async () => {
    const folder = folderWith();
    const [source, file, cut] = ['a.sqlite', 'all.jsonl', 'cut.jsonl'].map((name) =>
      join(folder, name),
    ) as [string, string, string];
    const [original, db] = [await withHistory(source), await newDatabase()];
    expect((await agentPact(['broker', '--db', source, 'export', file])).status).toBe(0);
    const exported = readFileSync(file, 'utf8');
    writeFileSync(cut, exported.replace(/.*\n$/, ''));
    expect(await agentPact(['broker', 'import', cut, '--db', db])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is incomplete'),
    });
    const input = `\uFEFF${exported.replaceAll('\n', '\r\n\r\n')}`;
    expect(
      (await agentPact(['broker', 'import', '-'], { input, env: { AGENT_PACT_DB: db } })).status,
    ).toBe(0);
    expect((await agentPact(['broker', 'import', file, '--db', db])).stderr).toContain(
      'already holds',
    );

    const copy = await startTestBroker({ db });
    const answerOf = async (broker: typeof copy) =>
      JSON.stringify(await broker.matrix('C', '5')).replaceAll(broker.url, '');
    expect(await answerOf(copy)).toBe(await answerOf(original));
    await copy.publish('C', '6', [stockPact('C', 'P', { index: 4 })]);
    expect((await copy.matrix('C', '6')).summary.deployable).toBe(true);
  });
}
