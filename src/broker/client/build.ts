import { spawnSync } from 'node:child_process';
import { InputError } from '../../support/input-error.ts';

/** The version of an agent that is being built, and where. */
export interface Build {
  version: string;
  branch?: string;
  buildUrl?: string;
  tags?: readonly string[];
}

const COMMIT_VARIABLES = [
  'GITHUB_SHA',
  'CI_COMMIT_SHA',
  'BUILDKITE_COMMIT',
  'CIRCLE_SHA1',
  'TRAVIS_COMMIT',
  'BITBUCKET_COMMIT',
  'BUILD_SOURCEVERSION',
  'APPVEYOR_REPO_COMMIT',
  'CIRRUS_CHANGE_IN_REPO',
  'CI_COMMIT_ID',
  'GIT_COMMIT',
];

/** A pull request's own branch. They come before the variables that would name its target. */
const SOURCE_BRANCH_VARIABLES = [
  'GITHUB_HEAD_REF',
  'TRAVIS_PULL_REQUEST_BRANCH',
  'SYSTEM_PULLREQUEST_SOURCEBRANCH',
  'APPVEYOR_PULL_REQUEST_HEAD_REPO_BRANCH',
  'CHANGE_BRANCH',
];

const BRANCH_VARIABLES = [
  'GITHUB_REF',
  'GITHUB_REF_NAME',
  'CI_COMMIT_REF_NAME',
  'BUILDKITE_BRANCH',
  'CIRCLE_BRANCH',
  'TRAVIS_BRANCH',
  'BITBUCKET_BRANCH',
  'BUILD_SOURCEBRANCH',
  'APPVEYOR_REPO_BRANCH',
  'CIRRUS_BRANCH',
  'CI_BRANCH',
  'BRANCH_NAME',
  'GIT_LOCAL_BRANCH',
  'GIT_BRANCH',
];

/** On these, GitHub's variables name the default branch, whichever commit the run is about. */
const EVENTS_OF_THE_DEFAULT_BRANCH = new Set([
  'repository_dispatch',
  'workflow_run',
  'issue_comment',
  'check_run',
  'check_suite',
  'status',
]);

const FULL_COMMIT = /^([\da-f]{40}|[\da-f]{64})(-dirty)?$/;

const BUILD_URL_VARIABLES = [
  'CI_PIPELINE_URL',
  'BUILDKITE_BUILD_URL',
  'CIRCLE_BUILD_URL',
  'TRAVIS_BUILD_WEB_URL',
  'BUILD_URL',
];

/** If these counted as changes, a version would be verified under one name and published under another. */
const WRITTEN_BY_TESTS = [
  '**/pacts/*.json',
  '**/sends/**/*.schema.json',
  '**/accepts/**/*.schema.json',
];

// Buildkite says HEAD for a build that was started by hand.
const firstSet = (names: string[]): string | undefined =>
  names.map((name) => process.env[name]).find((value) => value && value !== 'HEAD');

function git(...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { encoding: 'utf8' });
  return (status === 0 && stdout.trim()) || undefined;
}

const headInGit = (): string | undefined => git('rev-parse', '--verify', '--quiet', 'HEAD');

/** With uncommitted changes it ends in `-dirty`, as the code is then not the commit's. */
function commitInGit(): string | undefined {
  const commit = headInGit();
  if (!commit) return undefined;
  const others = WRITTEN_BY_TESTS.map((pattern) => `:(top,exclude,glob)${pattern}`);
  const changes = git('status', '--porcelain', '--untracked-files=no', '--', ':/', ...others);
  return changes ? `${commit}-dirty` : commit;
}

/** Whether the job has checked out another commit than `started`, for which the CI system started it. */
function hasLeft(started: string): boolean {
  const event = process.env.GITHUB_EVENT_NAME;
  const head = FULL_COMMIT.test(started) || event ? headInGit() : undefined;
  if (!head || head === started) return false;
  if (event && event !== 'push') return true;
  // What a job commits on top, such as a new version number, is still that build.
  if (git('merge-base', started, head) === started) return false;
  // A repository that does not know the commit may be another one, or only a shallow copy.
  return event === 'push' || git('cat-file', '-t', started) === 'commit';
}

export function findVersion(): string | undefined {
  if (process.env.AGENT_PACT_APP_VERSION) return process.env.AGENT_PACT_APP_VERSION;
  const started = firstSet(COMMIT_VARIABLES);
  return started && !hasLeft(started) ? started : commitInGit();
}

export function detectVersion(given?: string): string {
  // An unset shell variable must not quietly become another version.
  if (given?.trim() === '') throw new InputError('The version is empty.');
  const version = given ?? findVersion();
  if (version) return version;
  throw new InputError(
    'No version is given, and neither git nor a CI variable names a commit. Give the version, or set AGENT_PACT_APP_VERSION.',
  );
}

/** Whether the CI system's commit and branch are those of another version than this one. */
function isElsewhere(version: string | undefined): boolean {
  const started = firstSet(COMMIT_VARIABLES);
  if (!started || version === started) return false;
  const isOfDefaultBranch = EVENTS_OF_THE_DEFAULT_BRANCH.has(process.env.GITHUB_EVENT_NAME ?? '');
  return isOfDefaultBranch || FULL_COMMIT.test(version ?? '') || hasLeft(started);
}

function refOf(version: string | undefined): string | undefined {
  const source = firstSet(SOURCE_BRANCH_VARIABLES);
  if (isElsewhere(version)) {
    // No branch is better than a wrong one, which would make this version the head of it.
    return source ?? (version === commitInGit() ? git('branch', '--show-current') : undefined);
  }
  // This event checks out the target of the pull request.
  const isOnTarget = process.env.GITHUB_EVENT_NAME === 'pull_request_target';
  return (
    (isOnTarget ? undefined : source) ??
    firstSet(BRANCH_VARIABLES) ??
    git('branch', '--show-current')
  );
}

/** The branch that this version is built on. */
export function detectBranch(version = findVersion()): string | undefined {
  if (process.env.AGENT_PACT_BRANCH) return process.env.AGENT_PACT_BRANCH;
  const ref = refOf(version);
  const branch = ref?.replace(/^(refs\/heads|(refs\/remotes\/)?origin)\//, '');
  // Any other ref, such as a tag, is no branch.
  return branch?.startsWith('refs/') ? undefined : branch;
}

function detectBuildUrl(): string | undefined {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repo, GITHUB_RUN_ID: run } = process.env;
  if (server && repo && run) return `${server}/${repo}/actions/runs/${run}`;
  return firstSet(BUILD_URL_VARIABLES);
}

/** Fills in what is not given from the usual CI variables, then from git. */
export function detectBuild({ version, branch, buildUrl, tags }: Partial<Build> = {}): Build {
  const built = detectVersion(version);
  return {
    version: built,
    branch: (branch ?? detectBranch(built)) || undefined,
    buildUrl: buildUrl ?? detectBuildUrl(),
    tags,
  };
}
