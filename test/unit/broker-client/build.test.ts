import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { detectBuild } from '../../../src/broker/client/build.ts';
import { writeAtomically } from '../../../src/support/files/write-file.ts';
import { folderWith } from '../../support/folder.ts';

/** Leaves only these variables, in a folder that is no part of a repository. */
function buildIn(variables = {}) {
  const folder = folderWith({ 'agent.js': '1' });
  const before = process.cwd();
  for (const name of Object.keys(process.env)) if (name !== 'PATH') vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  process.chdir(folder);
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
  });
  return folder;
}

test.each([
  [{ GITHUB_SHA: 'abc', GITHUB_HEAD_REF: '', GITHUB_REF: 'refs/heads/feat/x' }, 'feat/x'],
  [{ GITHUB_SHA: 'abc', GITHUB_HEAD_REF: 'fix', GITHUB_REF: 'refs/pull/1/merge' }, 'fix'],
  [{ GITHUB_SHA: 'abc', GITHUB_REF: 'refs/tags/v1', GITHUB_REF_NAME: 'v1' }, undefined],
  [{ CI_COMMIT_SHA: 'abc', CI_COMMIT_REF_NAME: 'main' }, 'main'],
  [{ GIT_COMMIT: 'abc', GIT_BRANCH: 'origin/main' }, 'main'],
  [{ TRAVIS_COMMIT: 'abc', TRAVIS_BRANCH: 'main', TRAVIS_PULL_REQUEST_BRANCH: 'fix' }, 'fix'],
  [{ GITHUB_SHA: 'x', AGENT_PACT_APP_VERSION: 'abc', AGENT_PACT_BRANCH: 'ours' }, 'ours'],
])('%j', (variables, branch) => {
  buildIn(variables);
  expect(detectBuild()).toMatchObject({ version: 'abc', branch });
});

test('git gives the commit and the branch, and marks uncommitted changes', () => {
  const folder = buildIn();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      encoding: 'utf8',
    }).trim();
  git('init', '-qb', 'trunk');
  const written = ['pacts/a-b.json', 'schemas/b/sends/t.schema.json'].map((name) =>
    join(folder, name),
  );
  for (const file of written) writeAtomically(file, '1');
  git('add', '.');
  git('commit', '-qm', 'First');
  git('tag', '-am', 'Release', 'v1');
  writeFileSync(join(folder, 'untracked'), '');
  for (const file of written) writeFileSync(file, '22');
  const commit = git('rev-parse', 'HEAD');
  expect(detectBuild()).toMatchObject({ version: commit, branch: 'trunk' });
  writeFileSync(join(folder, 'agent.js'), '22');
  expect(detectBuild().version).toBe(`${commit}-dirty`);
});

test('a version is never made up', () => {
  buildIn();
  expect(() => detectBuild()).toThrow('No version is given');
  expect(() => detectBuild({ version: '' })).toThrow('empty');
  expect(detectBuild({ version: '1' })).toEqual({ version: '1' });
});
