import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { PROFILES } from '../../../src/checks/lint/rule.ts';
import { mapValues } from '../../../src/support/lists.ts';
import { ROOT } from '../../support/cli.ts';
import { evidenceRules, lintRules } from '../../../src/entries/tools.ts';
import { FINDING_MEANINGS, RULE_CODES } from '../../../src/model/codes.ts';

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

test('every page with an example has a test that runs it', () => {
  const tests = filesIn('test/docs', '.test.ts').map(read).join('\n');
  const examples = filesIn('examples', 'README.md').filter((page) => !page.includes('generated'));
  const withCode = [...pages, ...examples].filter((page) => /^ *```/m.test(read(page)));
  expect(withCode.length).toBeGreaterThan(20);
  expect(withCode.filter((page) => !tests.includes(`'${page}'`))).toEqual([]);
});

test('the page of the library lists exactly what each entry exports', () => {
  const rows = read('docs/library.md').matchAll(/^\| `(agent-pact[\w/-]*)` \|([^|]*)\|/gm);
  const namesIn = (cell: string) =>
    [...cell.matchAll(/`(\w+)`/g)].map(([, name]) => name).toSorted();
  const listed = Object.fromEntries([...rows].map(([, entry, cell]) => [entry, namesIn(cell)]));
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

test('the finding reference is what the catalogues say (update it with vitest -u)', async () => {
  const ruleIds = new Set([...lintRules, ...evidenceRules].map(({ id }) => id));
  expect(ruleIds).toEqual(new Set(RULE_CODES));

  const ruleList = (rules) =>
    rules
      .map(({ id, severity, summary }) =>
        severity === 'error' ? `- \`${id}\`: ${summary}` : `- \`${id}\` (warning): ${summary}`,
      )
      .join('\n');
  const isLintRule = ({ id }) => lintRules.some((rule) => rule.id === id);
  const sharedRules = evidenceRules.filter(isLintRule).map(({ id }) => `\`${id}\``);
  const page = [
    /^[^]*-->/.exec(read('docs/findings.md'))[0],
    ...Object.entries(FINDING_MEANINGS).flatMap(([title, meanings]) => [
      `## ${title}`,
      Object.entries(meanings)
        .map(([code, meaning]) => `- \`${code}\`: ${meaning}`)
        .join('\n'),
    ]),
    '## Lint',
    'Each rule of [`lint`](contracts/lint.md) says what must hold. `lintRules` has its source, and a failing and a passing schema.',
    ruleList(lintRules.filter(({ profile }) => !profile)),
    ...PROFILES.flatMap((name) => [
      `### ${name}`,
      ruleList(lintRules.filter(({ profile }) => profile === name)),
    ]),
    '## Evidence',
    `Each rule of [\`evidence\`](contracts/evidence.md) says what must hold. It also applies ${sharedRules.join(', ')}.`,
    ruleList(evidenceRules.filter((rule) => !isLintRule(rule))),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(join(ROOT, 'docs/findings.md'));
});

/** Options that the command reference describes once: a title, a command that has them, and their names. */
const OPTION_GROUPS = [
  ['Report', 'check', 'json junit markdown github no-github'],
  ['Connection', 'publish', 'broker-base-url broker-token broker-username broker-password config'],
  ['Client', 'publish', 'custom-header output verbose json'],
  [
    'Selector',
    'can-i-merge',
    'agent version latest branch main-branch tag all ignore retry-while-unknown retry-interval dry-run',
  ],
  ['Recorder', 'record mcp', 'from to dir stream redact keep sample max-disk-bytes config'],
  ['NATS', 'replay', 'nats-url nats-creds nats-ca'],
  ['Stream', 'replay', 'stream first-sequence last-sequence'],
  [
    'Environment',
    'create-environment',
    'name display-name production no-production contact-name contact-email-address',
  ],
  ['Team', 'create-token', 'team agent contact description expires'],
  ['Webhook', 'create-webhook'],
];

const COMMON_OPTIONS = new Set('json config pacts schemas python db pacticipant agents'.split(' '));

test('the command reference is what the commands say of themselves (update it with vitest -u)', async () => {
  const program = createProgram();
  const help = program.createHelp();
  const escaped = (text) => text.replace(/[<*]/g, '\\$&');
  const item = (term, description) => `- \`${term}\`: ${escaped(description)}`;
  const flagOf = (line) => /--([\w-]+)/.exec(line)[1];
  const optionsOf = (command) =>
    command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => item(option.flags, help.optionDescription(option)));

  const commands = leavesOf(program).filter(
    (command) => command.commands.length === 0 || command.options.length > 0,
  );
  const groups = [];
  for (const [title, owner, names] of OPTION_GROUPS) {
    const options = optionsOf(commands.find((command) => nameOf(command) === owner));
    const isUngrouped = (line) => !groups.some(({ lines }) => lines.includes(line));
    const lines = options.filter((line) =>
      names ? names.split(' ').includes(flagOf(line)) : isUngrouped(line),
    );
    groups.push({ title, lines });
  }
  const outsideGroups = (command) => {
    const options = optionsOf(command);
    const taken = groups.filter(({ lines }) => lines.every((line) => options.includes(line)));
    const rest = options.filter((line) => !taken.some(({ lines }) => lines.includes(line)));
    return { taken, rest };
  };
  const ungrouped = commands.flatMap((command) => outsideGroups(command).rest);
  const common = [...new Set(ungrouped)].filter(
    (line) =>
      COMMON_OPTIONS.has(flagOf(line)) && ungrouped.filter((other) => other === line).length > 3,
  );

  const sections = commands.flatMap((command) => {
    const { taken, rest } = outsideGroups(command);
    const own = [
      ...command.registeredArguments
        .filter(({ description }) => description)
        .map((argument) => item(argument.name(), help.argumentDescription(argument))),
      ...rest.filter((line) => !common.includes(line)),
    ];
    const shared = [
      ...rest.filter((line) => common.includes(line)).map((line) => `\`--${flagOf(line)}\``),
      ...taken.map(({ title }) => `[${title} options](#${title.toLowerCase()}-options)`),
    ];
    const usage = command.usage().replace('[options]', '').trim();
    const purpose = escaped(command.description().replace(/^./, (first) => first.toUpperCase()));
    return [
      `## ${nameOf(command)}`,
      `${purpose}.${usage && ` Arguments: \`${usage}\`.`}`,
      own.join('\n'),
      shared.length > 0 ? `Also ${shared.join(', ')}.` : '',
    ].filter(Boolean);
  });
  const page = [
    '# Commands',
    'Look up a command or a flag here. This page holds what `agent-pact COMMAND --help` prints, with the [shared options](#shared-options) at the end. [Configuration](configuration.md) has the exit statuses.',
    ...sections,
    '## Shared options',
    common.join('\n'),
    ...groups.flatMap(({ title, lines }) => [`### ${title} options`, lines.join('\n')]),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(join(ROOT, 'docs/commands.md'));
});
