import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { blocksOf, readersProject, VITEST } from './page.ts';
import { runBroker } from './running-broker.ts';
import { stepsOf } from './transcript.ts';

const SHOWN_BROKER = 'http://127.0.0.1:9292';
const COMMIT = /\b[\da-f]{7}(?:[\da-f]{33})?\b/g;

// The project already links what the reader installs. Shared threads halve the time that vitest takes.
const FILES = {
  'node_modules/.bin/npm': `#!/bin/sh\n[ "$1" != test ] || exec node "${VITEST}" run --pool=threads --no-isolate`,
  '.gitconfig': '[user]\nname=t\nemail=t@example.com\n',
};

/** The shown lines that the output lacks. A commit on the page stands for the same real one throughout. */
function missingFrom(output: string, shown: string[], commits: Map<string, string>) {
  const masked = (line: string) => line.replace(COMMIT, 'COMMIT').trimEnd();
  let lines = output.split('\n');
  return shown.filter((line) => {
    const index = lines.findIndex((each) => masked(each) === masked(line));
    if (index < 0) return true;
    const real = lines[index]!.match(COMMIT)?.map((commit) => commit.slice(0, 7)) ?? [];
    lines = lines.slice(index + 1);
    return (line.match(COMMIT) ?? []).some((commit, at) => {
      if (!commits.has(commit)) commits.set(commit, real[at]!);
      return commits.get(commit) !== real[at];
    });
  });
}

test('the tutorial does what it shows', async () => {
  const project = readersProject(FILES);
  const { folder: root, env } = project;
  const python = process.env.TEST_PYTHON;
  if (python) env.PATH = env.PATH.replace(delimiter, `${delimiter}${dirname(python)}${delimiter}`);
  mkdirSync(join(root, 'shop'));
  symlinkSync(join(root, 'node_modules'), join(root, 'shop/node_modules'));
  const steps = stepsOf(blocksOf('docs/tutorial.md'));
  expect(steps.length).toBeGreaterThan(30);
  const commits = new Map<string, string>();
  const exported: string[] = [];
  let broker = SHOWN_BROKER;

  for (const step of steps) {
    if ('path' in step) {
      writeFileSync(join(root, step.path), step.text);
      continue;
    }
    // The page's waiver must not expire under this test.
    const command = step.command.replaceAll(SHOWN_BROKER, broker).replace('2030-', '2999-');
    const options = { cwd: join(root, step.folder), env };
    let [status, output]: [number | null, string] = [0, ''];
    if (command.startsWith('export ')) exported.push(`cd '${options.cwd}'; ${command}`);
    else if (command.endsWith(' &')) {
      const started = await runBroker({ ...project, folder: options.cwd }, command.slice(0, -2));
      [output, broker] = [started.announcement, started.url];
    } else {
      const script = ['exec 2>&1', ...exported, `cd '${options.cwd}'`, command].join('\n');
      ({ status, stdout: output } = await run('sh', ['-c', script], options));
    }
    const missing = missingFrom(output.replaceAll(broker, SHOWN_BROKER), step.shown, commits);
    expect({ status, missing }, `${step.folder}$ ${command}\n${output}`).toEqual({
      status: step.status,
      missing: [],
    });
  }
});
