import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { mapValues } from '../../../src/support/lists.ts';
import { ROOT } from '../../support/cli.ts';
import { FINDING_CODES } from '../../../src/model/codes.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));
const pages = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];
const withoutCode = (text) => text.replace(/^ *```[^]*?^ *```/gm, '');

const leavesOf = (command) => command.commands.flatMap((sub) => [sub, ...leavesOf(sub)]);
const nameOf = (command) =>
  (command.parent.parent ? `${command.parent.name()} ` : '') + command.name();

const exported = {};
for (const file of filesIn('src/entries', '.ts').filter((each) => !each.includes('workers'))) {
  const entry = `agent-pact/${basename(file, '.ts')}`.replace('/index', '');
  exported[entry] = await import(join(ROOT, file));
}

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

test('every finding code is listed in findings.md, and explained on its page', () => {
  const codesIn = (text) => [...text.matchAll(/`([a-z\d-]+)`/g)].map(([, code]) => code);
  const [, index] = read('docs/findings.md').split(/^## Every code$|^## Look-alike/m);
  const listed = [...index.matchAll(/^\| \[.*\]\((.*)\) \|(.*)/gm)].map(([, page, cell]) => [
    page.replace(/^#/, 'findings.md#'),
    codesIn(cell),
  ]);
  expect(Object.fromEntries(listed)).toEqual(FINDING_CODES);
  expect(Object.values(FINDING_CODES).flat().length).toBeGreaterThan(40);
  for (const [page, codes] of Object.entries(FINDING_CODES)) {
    const explained = codesIn(read(`docs/${page.replace(/#.*/, '')}`).replace(index, ''));
    expect(codes.filter((code) => !explained.includes(code))).toEqual([]);
  }
});

test('every page with an example has a test that runs it', () => {
  const tests = filesIn('test/docs', '.test.ts').map(read).join('\n');
  const examples = filesIn('examples', 'README.md').filter((page) => !page.includes('generated'));
  const withCode = [...pages, ...examples].filter((page) => /^ *```/m.test(read(page)));
  expect(withCode.length).toBeGreaterThan(20);
  expect(withCode.filter((page) => !tests.includes(`'${page}'`))).toEqual([]);
});

test('the page of the library lists exactly what each entry exports', () => {
  const rows = [
    ...read('docs/library.md').matchAll(/^\| (?:`(agent-pact[\w/-]*)` )?\|([^|]*)\|/gm),
  ];
  const listed = {};
  let entry;
  for (const [, name, cell] of rows) {
    entry = name ?? entry;
    (listed[entry] ??= []).push(...[...cell.matchAll(/`(\w+)`/g)].map(([, word]) => word));
  }
  for (const names of Object.values(listed)) names.sort();
  expect(listed).toEqual(mapValues(exported, (names) => Object.keys(names).toSorted()));
});

test('every command and every exported function is timed at two sizes', async () => {
  const files = filesIn('bench/scale', '.js').map((file) => import(join(ROOT, file)));
  const cases = (await Promise.all(files)).flatMap((file) => file.default);
  const timed = new Set(cases.flatMap(({ name, covers }) => covers ?? name));
  const commands = leavesOf(createProgram()).filter((command) => command.commands.length === 0);
  const jobs = [
    ...commands.map((command) => `agent-pact ${nameOf(command)}`),
    ...Object.values(exported).flatMap((names) =>
      Object.keys(names).filter((name) => /^[a-z]/.test(name) && typeof names[name] === 'function'),
    ),
  ];
  expect(jobs.filter((job) => !timed.has(job))).toEqual([]);
});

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
