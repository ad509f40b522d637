import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const env = { NODE_OPTIONS: '--max-old-space-size=256' };

function bomb(seed) {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(',')}]`,
  );
  return [`a0: &a0 ${seed}`, ...levels].join('\n');
}

function mergeBomb() {
  const keys = Array.from({ length: 5000 }, (_, n) => `k${n}: 1`);
  return `a: &a {${keys.join(',')}}\nb:\n${'- <<: *a\n'.repeat(5000)}`;
}

test.each([
  ['deep JSON', 'm.json', () => '['.repeat(30e6), 'limit of 256 levels at line 1, column 257'],
  ['deep YAML', 'm.yaml', () => '['.repeat(5e6), 'limit of 256 levels at line 1'],
  ['deep YAML lists', 'm.yaml', () => '- '.repeat(2e6), 'limit of 256 levels at line 1'],
  ['a merge bomb', 'm.yaml', mergeBomb, 'limit of 10,000,000'],
  ['a YAML cycle', 'm.yaml', () => '&a [*a]', 'limit of'],
  ['an alias bomb', 'm.yaml', () => bomb('[x]'), 'limit of 10,000,000'],
  ['an alias bomb of empty lists', 'm.yaml', () => bomb('[]'), 'limit of 10,000,000'],
])('%s is refused under a memory cap', async (_, name, content, reason) => {
  const cwd = folderWith({ 's.json': {}, [name]: content() });
  const { status, stderr } = await agentPact(['check', '--schema', 's.json', name], { cwd, env });
  expect(stderr).toMatch(new RegExp(`^error: ${name}: .*${reason}.*\n$`));
  expect(status).toBe(2);
});

test.each([
  ['m.json', 128],
  ['m.yaml', 16],
])('%s is refused past %i MiB', async (name, limit) => {
  const cwd = folderWith({ 's.json': {}, [name]: '' });
  truncateSync(join(cwd, name), limit * 2 ** 20 + 1);
  expect(await agentPact(['check', '--schema', 's.json', name], { cwd, env })).toMatchObject({
    status: 2,
    stderr: `error: ${name}: is larger than the limit of ${limit} MiB\n`,
  });
});

test('standard input has the limit of a file', async () => {
  const options = { cwd: folderWith({ 's.json': {} }), env, input: Buffer.alloc(2 ** 27 + 1, ' ') };
  expect(await agentPact(['check', '--schema', 's.json', '-'], options)).toMatchObject({
    status: 2,
    stderr: 'error: standard input: is larger than the limit of 128 MiB\n',
  });
});

test.each([
  [['check', '--schema', 'folder', 's.json'], 'folder: is a folder, not a file'],
  [['check', '--schema', 's.json/x', 's.json'], 'a part of its path is a file, not a folder'],
  [['check', '--shema', 's.json', 's.json'], 'Did you mean --schema?'],
  [['infer', 'folder', '--out', 's.json'], 's.json: is a file, and --out is a folder'],
  [['generate', 'zod', 's.json', '--out', 's.json'], 's.json is a file, not a folder'],
])('%j gives its error as the one JSON document', async (args, reason) => {
  const cwd = folderWith({ 's.json': {}, 'folder/x': '' });
  expect(await agentPact([...args, '--json'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
    json: { ok: false, error: expect.stringContaining(reason) },
  });
});
