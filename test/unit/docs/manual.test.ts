import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { ROOT } from '../../support/cli.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));
const pages = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];
const manual = pages.map(read).join('\n');
const withoutCode = (text) => text.replace(/^ *```[^]*?^ *```/gm, '');

function anchorsOf(page) {
  return [...withoutCode(read(page)).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads somewhere, and the README leads to every page', () => {
  const broken = pages.flatMap((page) =>
    [...withoutCode(read(page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        const isSound =
          existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
        return isSound ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
  expect(filesIn('docs', '.md').filter((page) => !read('README.md').includes(`(${page})`))).toEqual(
    [],
  );
});

test('every finding code can be looked up', () => {
  const source = filesIn('src', '.ts').map(read).join('\n');
  const codes = [
    ...source.matchAll(/\b(?:code: |code = |fault\(\s*|[fF]inding\(\s*)'([a-z]+(?:-[a-z\d]+)+)'/g),
  ];
  expect(codes.length).toBeGreaterThan(40);
  expect(
    [...new Set(codes.map(([, code]) => code))].filter((code) => !manual.includes(`\`${code}\``)),
  ).toEqual([]);
});

test('every export of the package is in the manual', async () => {
  const missing = [];
  for (const entry of filesIn('src/entries', '.ts')) {
    const names = Object.keys(await import(join(ROOT, entry)));
    missing.push(...names.filter((name) => !new RegExp(`\\b${name}\\b`).test(manual)));
  }
  expect(missing).toEqual([]);
});

test('every name that an example imports is exported', async () => {
  const imports = [...manual.matchAll(/import \{([^}]+)\} from 'agent-pact(?:\/([\w-]+))?'/g)];
  const missing = [];
  for (const [, names, entry = 'index'] of imports) {
    const exported = await import(join(ROOT, `src/entries/${entry}.ts`));
    const values = names.split(',').map((name) => name.trim());
    missing.push(...values.filter((name) => /^\w+$/.test(name) && !(name in exported)));
  }
  expect(imports.length).toBeGreaterThan(15);
  expect(missing).toEqual([]);
});

test('every command line in an example names a real command and its real options', () => {
  const program = createProgram();
  const blocks = [...manual.matchAll(/```(?:sh|console|yaml)\n([^]*?)```/g)].map(
    ([, code]) => code,
  );
  const lines = [
    ...blocks
      .join('')
      .replaceAll('\\\n', ' ')
      .matchAll(/(?:^ *|\$ |npx |\| )agent-pact ([a-z][^\n#|&]*)/gm),
  ];
  const faults = lines.flatMap(([line, rest]) => {
    const words = rest.replace(/'[^']*'|"[^"]*"| -- .*/g, '').split(/\s+/);
    const below = (parent, word) => parent?.commands.find((each) => each.name() === word);
    const command = below(below(program, words[0]), words[1]) ?? below(program, words[0]);
    const known = command?.options.flatMap(({ long, short }) => [long, short]) ?? [];
    const flags = words.filter((word) => /^--?[a-z]/i.test(word)).map((word) => word.split('=')[0]);
    return command && flags.every((flag) => known.includes(flag) || flag === '--help') ? [] : line;
  });
  expect(lines.length).toBeGreaterThan(30);
  expect(faults).toEqual([]);
});

const leavesOf = (command) => command.commands.flatMap((sub) => [sub, ...leavesOf(sub)]);
const nameOf = (command) =>
  (command.parent.parent ? `${command.parent.name()} ` : '') + command.name();

test('the command reference is what the commands say of themselves (update it with vitest -u)', async () => {
  const program = createProgram();
  const help = program.createHelp();
  const cell = (text) => text.replaceAll('|', '\\|').replaceAll('<', '\\<').replaceAll('*', '\\*');
  const row = (term, description) =>
    `| \`${term.replaceAll('|', '\\|')}\` | ${cell(description)} |`;
  const optionRows = (command) =>
    command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => row(option.flags, help.optionDescription(option)));
  const table = (rows) => (rows.length > 0 ? ['| | |', '| --- | --- |', ...rows].join('\n') : []);

  const commands = leavesOf(program).filter(
    (command) => command.commands.length === 0 || command.options.length > 0,
  );
  const allRows = commands.flatMap(optionRows);
  const common = [...new Set(allRows)].filter(
    (each) => allRows.filter((other) => other === each).length > 7,
  );
  const sections = commands.flatMap((command) => {
    const rows = optionRows(command);
    const shared = rows
      .filter((each) => common.includes(each))
      .map((each) => `\`${/--[\w-]+/.exec(each)[0]}\``);
    const usage = command.registeredArguments.map((each) =>
      row(each.name(), help.argumentDescription(each)),
    );
    return [
      `## ${nameOf(command)}`,
      `\`agent-pact ${nameOf(command)} ${command.usage()}\`: ${cell(command.description())}.`,
      table([...usage, ...rows.filter((each) => !common.includes(each))]),
      shared.length > 0 ? `Also ${shared.join(', ')}.` : [],
    ].flat();
  });
  const introduction =
    'This page holds what `--help` prints. [Configuration](configuration.md) has the exit statuses, and the order of flags, variables and the file.';
  const page = [
    '# Commands',
    introduction,
    '## Options of many commands',
    table(common),
    ...sections,
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(join(ROOT, 'docs/commands.md'));
});
