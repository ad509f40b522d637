import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const COUNT = 40;
const entry = (name) => JSON.stringify(pathToFileURL(join(ROOT, `dist/${name}.js`)));

const START = `
import { readFileSync } from 'node:fs';
import { contract } from ${entry('index')};
import { receiver, verifySender } from ${entry('testing')};
const types = Array.from({ length: ${COUNT} }, (_, index) => 't' + index);
const schema = { type: 'object', description: 'long '.repeat(4000) };
const record = (type) => receiver('a').expects(contract(type, schema), { from: 'b' }, () => {});
const onDisk = () => JSON.parse(readFileSync('pacts/a-b.json', 'utf8')).interactions.length;`;
const IN_TURN = 'for (const type of types) await record(type);';

function run(code) {
  const cwd = folderWith({ 'record.mjs': START + code });
  const { stdout, stderr } = spawnSync(process.execPath, ['record.mjs'], { cwd, encoding: 'utf8' });
  expect(stderr).toBe('');
  const { interactions } = JSON.parse(readFileSync(join(cwd, 'pacts/a-b.json'), 'utf8'));
  return { printed: Number(stdout), written: interactions.length };
}

test('a large pact is not rewritten for each expectation, and is whole after process.exit', () => {
  const { printed, written } = run(`${IN_TURN} console.log(onDisk()); process.exit();`);
  expect(printed).toBeGreaterThan(1);
  expect(printed).toBeLessThan(COUNT);
  expect(written).toBe(COUNT);
});

test('it is whole when a runner kills its idle worker', () => {
  const { written } = run(`${IN_TURN} setImmediate(() => process.kill(process.pid, 'SIGKILL'));`);
  expect(written).toBe(COUNT);
});

test('a reader in the same process sees all of it', () => {
  const verify = "console.log((await verifySender('b', { sends: {} })).interactions.length);";
  expect(run(IN_TURN + verify).printed).toBe(COUNT);
});

test('many expectations side by side are on disk when the last resolves', () => {
  expect(run('await Promise.all(types.map(record)); console.log(onDisk());').printed).toBe(COUNT);
});
