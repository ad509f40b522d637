import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

export const VITEST = join(ROOT, 'node_modules/vitest/vitest.mjs');
const TSC = join(ROOT, 'node_modules/.bin/tsc');

/** The fenced blocks of a Markdown file, without the indentation of a list. */
export function blocksOf(file: string) {
  const markdown = readFileSync(join(ROOT, file), 'utf8');
  return [...markdown.matchAll(/^( *)```(\w*)\n(.*?)^\1```$/gms)].map(
    ([, indent, language, text]) => ({
      language: language!,
      text: text!.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }),
  );
}

/**
 * The tests of one page. `block(words)` gives the one block that holds those words. A last test
 * fails for each block that no test asked for.
 */
export function describePage(file: string, define: (block: (words: string) => string) => void) {
  const blocks = blocksOf(file).map(({ text }) => text);
  const unused = new Set(blocks);
  describe(`the examples of ${file}`, () => {
    define((words) => {
      const found = blocks.filter((text) => text.includes(words));
      expect(found, `the blocks of ${file} with "${words}"`).toHaveLength(1);
      unused.delete(found[0]!);
      return found[0]!;
    });
    test('has no untested block', () => expect([...unused]).toEqual([]));
  });
}

/** Every line that a page shows must be in the output, in order. Others may stand between them. */
export function expectShown(output: string, shown: string) {
  const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trimEnd() || []);
  const wanted = linesOf(shown);
  let found = 0;
  for (const line of linesOf(output)) if (line === wanted[found]) found++;
  expect(wanted.slice(found), output).toEqual([]);
}

/** A reader's project, in which `agent-pact` as built and all its peers are installed. */
export function readersProject(files: Record<string, unknown> = {}, variables = {}) {
  const folder = folderWith({
    'package.json': { type: 'module' },
    'node_modules/.bin/agent-pact': `#!/bin/sh\nexec node "${CLI}" "$@"`,
    'node_modules/.bin/npx': '#!/bin/sh\nexec "$@"',
    ...files,
  });
  const bin = join(folder, 'node_modules/.bin');
  for (const program of readdirSync(bin)) chmodSync(join(bin, program), 0o755);
  symlinkSync(ROOT, join(folder, 'node_modules/agent-pact'));
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((each) => each[0] !== '.')) {
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  }
  // Without the variables by which a CI system names its own commit and branch.
  const env = {
    ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
    PATH: bin + delimiter + process.env.PATH,
    HOME: folder,
    NO_COLOR: '1',
    PACT_DO_NOT_TRACK: 'true',
    ...variables,
  };

  /** Runs a script, which must end with `status`. Gives standard output and error as one text. */
  async function sh(script: string, status = 0) {
    const ended = await run('sh', ['-ec', `exec 2>&1\n${script}`], { cwd: folder, env });
    expect(ended.status, `${script}\n${ended.stdout}`).toBe(status);
    return ended.stdout;
  }

  async function compile(name: string, parts: string[]) {
    writeFileSync(join(folder, `${name}.ts`), parts.join('\n'));
    const options = '--strict --noImplicitAny false --skipLibCheck --module nodenext --types node';
    await sh(`"${TSC}" ${options} --target esnext --ignoreConfig ${name}.ts`);
  }

  return {
    folder,
    env,
    sh,
    read: (file: string) => readFileSync(join(folder, file), 'utf8'),
    /** Joins the parts into one module, checks its types, runs it and gives what it prints. */
    async program(...parts: string[]) {
      await compile('example', parts);
      return sh('node example.js');
    },
    /** The same for a vitest file, whose tests must pass. */
    async vitest(...parts: string[]) {
      await compile('example.test', parts);
      return sh(`rm example.test.js\nnode "${VITEST}" run --pool=threads example.test.ts`);
    },
  };
}
