import { spawnSync } from 'node:child_process';
import { InputError } from '../finding/input-error.ts';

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

// A pull request's own branch comes before the variable that would name its target.
const BRANCH_VARIABLES = [
  'GITHUB_HEAD_REF',
  'GITHUB_REF',
  'GITHUB_REF_NAME',
  'CI_COMMIT_REF_NAME',
  'BUILDKITE_BRANCH',
  'CIRCLE_BRANCH',
  'TRAVIS_PULL_REQUEST_BRANCH',
  'TRAVIS_BRANCH',
  'BITBUCKET_BRANCH',
  'SYSTEM_PULLREQUEST_SOURCEBRANCH',
  'BUILD_SOURCEBRANCH',
  'APPVEYOR_PULL_REQUEST_HEAD_REPO_BRANCH',
  'APPVEYOR_REPO_BRANCH',
  'CIRRUS_BRANCH',
  'CI_BRANCH',
  'CHANGE_BRANCH',
  'BRANCH_NAME',
  'GIT_LOCAL_BRANCH',
  'GIT_BRANCH',
];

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

/** With uncommitted changes it ends in `-dirty`, as the code is then not the commit's. */
function commitInGit(): string | undefined {
  const commit = git('rev-parse', '--verify', '--quiet', 'HEAD');
  if (!commit) return undefined;
  const others = WRITTEN_BY_TESTS.map((pattern) => `:(top,exclude,glob)${pattern}`);
  const changes = git('status', '--porcelain', '--untracked-files=no', '--', ':/', ...others);
  return changes ? `${commit}-dirty` : commit;
}

export const findVersion = (): string | undefined =>
  process.env.AGENT_PACT_APP_VERSION || firstSet(COMMIT_VARIABLES) || commitInGit();

export function detectVersion(): string {
  const version = findVersion();
  if (version) return version;
  throw new InputError(
    'No version is given, and neither git nor a CI variable names a commit. Give the version, or set AGENT_PACT_APP_VERSION.',
  );
}

export function detectBranch(): string | undefined {
  if (process.env.AGENT_PACT_BRANCH) return process.env.AGENT_PACT_BRANCH;
  const ref = firstSet(BRANCH_VARIABLES) ?? git('branch', '--show-current');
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
  // An unset shell variable must not quietly become another version.
  if (version?.trim() === '') throw new InputError('The version is empty.');
  return {
    version: version ?? detectVersion(),
    branch: (branch ?? detectBranch()) || undefined,
    buildUrl: buildUrl ?? detectBuildUrl(),
    tags,
  };
}
