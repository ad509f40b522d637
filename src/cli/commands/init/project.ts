import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readText } from '../../../support/files/read-document.ts';
import { type NodeRunner, readManifest, runnerOf } from './manifest.ts';
import { configFileIn } from '../../../config/load-config.ts';

export type TestRunner = NodeRunner | 'pytest' | 'commands';
type PackageManager = 'npm' | 'pnpm' | 'yarn';

/** What `init` notices about a folder. Its paths are absolute. */
export interface Project {
  folder: string;
  /** Where the CI files go: the root of its repository, or else of its workspace. */
  root: string;
  /** Where packages are installed, if there is a package.json or will be one. */
  installFolder: string | undefined;
  isWorkspaceRoot: boolean;
  /** The agent-pact.yaml that applies to it, which one of its own would hide. */
  configuration: string | undefined;
  runner: TestRunner;
  isModule: boolean;
  hasPydantic: boolean;
  /** What `pip install` needs to install its Python packages. */
  pythonPackages: string | undefined;
  packageManager: PackageManager;
  ci: 'github' | 'gitlab';
}

export const isPython = (runner: TestRunner): boolean =>
  runner === 'pytest' || runner === 'commands';

const PYTEST_FILES = ['pytest.ini', 'conftest.py', 'tests/conftest.py'];
const PYTHON_FILES = [
  'pyproject.toml',
  'requirements.txt',
  'requirements-dev.txt',
  'setup.py',
  'setup.cfg',
  'tox.ini',
  'Pipfile',
];

const has = (folder: string, name: string): boolean => existsSync(join(folder, name));
export const textIn = (folder: string, name: string): string =>
  has(folder, name) ? readText(join(folder, name)) : '';

const isWorkspace = (folder: string): boolean =>
  has(folder, 'pnpm-workspace.yaml') || /"workspaces"\s*:/.test(textIn(folder, 'package.json'));

const upFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];

function pythonRunnerIn(folder: string): TestRunner | undefined {
  if (PYTEST_FILES.some((name) => has(folder, name))) return 'pytest';
  if (PYTHON_FILES.some((name) => textIn(folder, name).includes('pytest'))) return 'pytest';
  return PYTHON_FILES.some((name) => has(folder, name)) ? 'commands' : undefined;
}

function pythonPackagesIn(folder: string): string | undefined {
  if (has(folder, 'requirements.txt')) return '-r requirements.txt';
  const isPackage =
    has(folder, 'setup.py') || /^\[project\]/m.test(textIn(folder, 'pyproject.toml'));
  return isPackage ? '.' : undefined;
}

function packageManagerIn(folder: string): PackageManager {
  if (has(folder, 'pnpm-lock.yaml') || has(folder, 'pnpm-workspace.yaml')) return 'pnpm';
  return has(folder, 'yarn.lock') ? 'yarn' : 'npm';
}

function isOnGitLab(root: string): boolean {
  if (has(root, '.gitlab-ci.yml')) return true;
  return (
    !has(root, '.github') &&
    /^\s*url\s*=\s*(?:\w+:\/\/)?[^/:\s]*gitlab/m.test(textIn(root, '.git/config'))
  );
}

export function projectIn(path: string): Project {
  const folder = resolve(path);
  const above = upFrom(folder);
  const root = above.find((each) => has(each, '.git')) ?? above.find(isWorkspace) ?? folder;
  const folders = above.slice(0, above.indexOf(root) + 1);
  const workspace = folders.find(isWorkspace);
  const manifest = readManifest(folder);
  // A Python project may have a package.json only to install this command.
  const runner =
    runnerOf(folder) ?? pythonRunnerIn(folder) ?? runnerOf(workspace ?? folder) ?? 'vitest';
  return {
    folder,
    root,
    installFolder:
      workspace ?? (isPython(runner) ? folders.find((each) => has(each, 'package.json')) : folder),
    isWorkspaceRoot: workspace === folder,
    configuration: configFileIn(folders),
    runner,
    hasPydantic: PYTHON_FILES.some((name) => /pydantic/i.test(textIn(folder, name))),
    pythonPackages: pythonPackagesIn(folder),
    isModule: manifest.type === 'module',
    packageManager: packageManagerIn(workspace ?? folder),
    ci: isOnGitLab(root) ? 'gitlab' : 'github',
  };
}
