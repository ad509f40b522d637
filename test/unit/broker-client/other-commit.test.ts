import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse as load } from 'yaml';
import { detectBuild } from '../../../src/broker/client/build.ts';
import { pipelineOf } from '../../../src/cli/commands/init/workflow.ts';
import { folderWith } from '../../support/folder.ts';

const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
    encoding: 'utf8',
  }).trim();

function setVariables(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

/** Enters a repository whose branch `feature` is ahead of `main`, as `old` is behind it. */
function repository() {
  const before = process.cwd();
  for (const name of Object.keys(process.env)) if (name !== 'PATH') vi.stubEnv(name, undefined);
  process.chdir(folderWith({}));
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
  });
  git('init', '-qb', 'old');
  const commitOn = (branch: string) => {
    git('checkout', '-qB', branch);
    git('commit', '--allow-empty', '-qm', branch);
    return git('rev-parse', 'HEAD');
  };
  return { old: commitOn('old'), main: commitOn('main'), feature: commitOn('feature') };
}

function onGitHub(event: string, more = {}) {
  const commits = repository();
  setVariables({
    GITHUB_EVENT_NAME: event,
    GITHUB_SHA: commits.main,
    GITHUB_REF: 'refs/heads/main',
    ...more,
  });
  return commits;
}

const built = (given = {}) => {
  const { version, branch } = detectBuild(given);
  return [version, branch];
};

test.each([
  'repository_dispatch',
  'workflow_run',
  'workflow_dispatch',
  'issue_comment',
  'schedule',
])('on %s, only the head of main is built on main', (event) => {
  const { main, feature } = onGitHub(event);
  expect(built()).toEqual([feature, 'feature']);
  git('checkout', '-q', feature);
  expect(built()).toEqual([feature, undefined]);
  expect(built({ version: '2.0.0' })).toEqual(['2.0.0', undefined]);
  git('checkout', '-q', 'main');
  expect(built()).toEqual([main, 'main']);
  expect(built({ version: feature })).toEqual([feature, undefined]);
});

test('a version that a webhook names is not taken for the default branch, even without git', () => {
  onGitHub('repository_dispatch', { AGENT_PACT_APP_VERSION: 'feature-7' });
  process.chdir(folderWith({}));
  expect(built()).toEqual(['feature-7', undefined]);
});

test('a push keeps its branch under a version number, and after a commit on top', () => {
  const { old, main } = onGitHub('push');
  expect(built()).toEqual([main, 'main']);
  expect(built({ version: '2.0.0' })).toEqual(['2.0.0', 'main']);
  git('checkout', '-q', old);
  expect(built()).toEqual([old, undefined]);
});

test('pull_request_target is on the target until the source is checked out', () => {
  const { main, feature } = onGitHub('pull_request_target', { GITHUB_HEAD_REF: 'feature' });
  git('checkout', '-q', main);
  expect(built()).toEqual([main, 'main']);
  git('checkout', '-q', feature);
  expect(built()).toEqual([feature, 'feature']);
});

test('another CI system’s branch is not that of another commit either', () => {
  const { old, main, feature } = repository();
  setVariables({ CI_COMMIT_SHA: main, CI_COMMIT_REF_NAME: 'main' });
  git('checkout', '-q', old);
  expect(built()).toEqual([old, undefined]);
  expect(built({ version: feature })).toEqual([feature, undefined]);
});

test('the generated workflow reserves, takes both webhooks, and runs no text of a payload', () => {
  const project = { root: '.', folder: '.', runner: 'vitest', packageManager: 'npm', ci: 'github' };
  const [workflow] = Object.values(pipelineOf(project as any, 'npx vitest run').files);
  const { on, jobs } = load(workflow!) as any;
  expect(on.repository_dispatch.types).toEqual(['verify', 'validate']);
  const steps = [...jobs.test.steps, ...jobs.deploy.steps];
  const running = (text: string) => steps.find(({ run }) => run?.includes(text));
  expect(running('${{')).toBeUndefined();
  expect(running('can-i-deploy').run).toContain('--reserve');
  expect(running('cancel-reservation').if).toContain("steps.deploy.outcome == 'failure'");
  expect(running('vitest').env).toMatchObject({
    AGENT_PACT_SENDER: '${{ github.event.client_payload.sender }}',
    AGENT_PACT_SENDER_VERSION: '${{ github.event.client_payload.sender_version }}',
    PACT_BROKER_PUBLISH_VERIFICATION_RESULTS: 'true',
  });
});
