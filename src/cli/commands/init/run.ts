import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { ExpectedRoute } from '../../../authoring/infer/write-contracts.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { namesIn } from '../../../contracts/pact/read-pacts.ts';
import { InputError } from '../../../support/input-error.ts';
import { printable } from '../../../support/text.ts';
import { finish, type JsonFlag } from '../../output.ts';
import { quoted } from '../../../support/shell.ts';
import { changeManifest } from './manifest.ts';
import { isPython, type Project, projectIn } from './project.ts';
import type { Files } from './route-tests.ts';
import { CONFIGURATION, EXAMPLE_ROUTE, exampleTests, VITEST_CONFIGURATION } from './templates.ts';
import { pipelineOf } from './workflow.ts';

interface InitFlags extends JsonFlag {
  from?: string[];
  agent?: string[];
}

interface TestSetup {
  files: Files;
  /** The new text of package.json. */
  manifest?: string | undefined;
  needsInstall?: boolean;
  /** How a person runs the tests, and how CI does. */
  command: string;
  ciCommand: string;
  hints?: string[];
}

async function pythonSetup(project: Project, routes?: ExpectedRoute[]): Promise<TestSetup> {
  const { commandTests, modelTests } = await import('./route-tests.ts');
  const files =
    !routes && project.hasPydantic
      ? modelTests(project)
      : commandTests(routes ?? [EXAMPLE_ROUTE], project);
  const command =
    project.runner === 'pytest' ? 'python3 -m pytest contracts' : 'sh contracts/expect.sh';
  const hint =
    'CI gets agent-pact by `npm ci`. Install it here with npm, and commit package.json and its lock file.';
  return { files, command, ciCommand: command, hints: project.installFolder ? [] : [hint] };
}

function scriptFor({ runner, isModule, isWorkspaceRoot }: Project): string {
  if (runner === 'node:test') return 'node --test contracts/*.test.mjs';
  if (runner === 'jest') return isModule ? 'NODE_OPTIONS=--experimental-vm-modules jest' : 'jest';
  // The packages of a workspace run their own tests.
  return isWorkspaceRoot ? 'vitest run --dir contracts' : 'vitest run';
}

async function nodeSetup(project: Project, routes?: ExpectedRoute[]): Promise<TestSetup> {
  const { folder, runner, packageManager } = project;
  const files = routes
    ? (await import('./route-tests.ts')).nodeTests(routes, project)
    : exampleTests(project);
  const hints = [];
  if (runner === 'vitest') {
    const own = namesIn(folder, { optional: true })?.find((name) =>
      /^vite(st)?\.config\./.test(name),
    );
    files[own ?? 'vitest.config.mts'] = VITEST_CONFIGURATION;
    if (own)
      hints.push(
        `To have stale expectations dropped, ${own} needs the plugin agentPact() from agent-pact/vitest-plugin.`,
      );
  }
  const wanted = scriptFor(project);
  const needed = [...(runner === 'vitest' ? [runner] : []), ...(routes ? [] : ['zod' as const])];
  const { text, added, script } = changeManifest(folder, needed, wanted);
  const ciCommand = wanted.replace(/\b(?:vitest|jest)\b/, 'npx $&');
  const byScript = `${packageManager} test`;
  // Jest often needs the options of the project's own script.
  const isOwnJest = runner === 'jest' && /\bjest\b/.test(script);
  return {
    files,
    manifest: text,
    needsInstall: added.length > 0,
    command: isOwnJest || script.includes(wanted) ? byScript : ciCommand,
    ciCommand: isOwnJest ? byScript : ciCommand,
    hints,
  };
}

export async function run(path: string, flags: InitFlags): Promise<void> {
  if (flags.agent && !flags.from) throw new InputError('--agent needs --from.');
  const project = projectIn(path);
  const { folder, runner, ci } = project;
  const adopted =
    flags.from &&
    (await (await import('./from-traffic.ts')).adoptTraffic(flags.from, flags.agent, project));
  const tests = await (isPython(runner) ? pythonSetup : nodeSetup)(project, adopted?.routes);
  const pipeline = pipelineOf(project, tests.ciCommand);
  const files = {
    [project.configuration ?? 'agent-pact.yaml']: CONFIGURATION,
    ...tests.files,
    ...pipeline.files,
  };

  const written = adopted?.writeSchemas() ?? { created: [], kept: [] };
  for (const [name, text] of Object.entries(files)) {
    const file = resolve(folder, name);
    const isThere = existsSync(file);
    if (!isThere) writeAtomically(file, text);
    (isThere ? written.kept : written.created).push(file);
  }
  if (tests.manifest) writeAtomically(join(folder, 'package.json'), tests.manifest);

  const created = written.created.map((file) => relative(folder, file));
  const kept = written.kept.map((file) => relative(folder, file));
  const next = [
    ...(tests.needsInstall ? [`${project.packageManager} install`] : []),
    tests.command,
  ];
  const hints = [...(adopted?.hints ?? []), ...(tests.hints ?? []), ...pipeline.hints];
  const way = relative('.', folder);
  finish('holds', flags, { ok: true, runner, ci, created, kept, hints, next }, () =>
    [
      ...created.map((file) => `created  ${printable(file)}`),
      ...kept.map((file) => `kept     ${printable(file)}`),
      ...(tests.manifest ? ['updated  package.json'] : []),
      ...hints.flatMap((hint) => ['', hint]),
      '',
      `Next: ${[...(way ? [`cd ${printable(quoted(way))}`] : []), ...next].join(' && ')}`,
    ].join('\n'),
  );
}
