import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { toMarkdown } from '../../../src/cli/reports/markdown.ts';
import { savePact } from '../../../src/contracts/pact/write/save-pact.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { ANY_AMOUNT, closed, expects, liveTeam, object } from '../../support/team.ts';

const MARKUP = '<b>&amp;"|*x*[a](b)`]]>%0A@team';
const FIELD = `${MARKUP}\n::error::x\u0001`;
const NEEDS_FIELD = object({ [FIELD]: { type: 'integer' } });
const EXAMPLE = { [FIELD]: 1 };
const line = (type, body) => `${JSON.stringify({ from: 'shop', to: 'billing', type, body })}\n`;
const api = (schema) => ({
  openapi: '3.1.0',
  info: { title: 'Bills', version: '1' },
  servers: [{ url: 'https://bills.example.com' }],
  paths: {
    '/bill': {
      get: {
        operationId: 'getBill',
        description: 'Gives the bill.',
        responses: { 200: { description: 'ok', content: { 'application/json': { schema } } } },
      },
    },
  },
});

function project() {
  const cwd = folderWith({
    'needs.json': NEEDS_FIELD,
    'empty.json': closed({}),
    'odd.json': {
      type: 'object',
      properties: { [FIELD]: { type: 'integer', minimum: 2, maximum: 1 } },
    },
    'text.json': { type: 'string', pattern: '^(a+)b\\1$' },
    'other-text.json': { type: 'string', pattern: '^(a*)b\\1$' },
    'good.json': EXAMPLE,
    'bad.json': {},
    'good.jsonl': line('bill', EXAMPLE),
    'bad.jsonl': line('bill', {}),
    'none/other.jsonl': line('other', {}),
    'api.json': api(ANY_AMOUNT),
    'bad-api.json': api(object({ [FIELD]: { $ref: '#/nowhere' } })),
    'r.xml': '<testsuites/>',
  });
  const bill = expects(NEEDS_FIELD, { example: EXAMPLE });
  savePact(join(cwd, 'pacts'), { consumer: 'billing', provider: 'shop' }, 'test', [bill]);
  return cwd;
}

/** The names of the elements, and all text. Throws unless it is well-formed. */
function parseXml(xml) {
  const parsed = { elements: [], text: '' };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name }) => parsed.elements.push(name));
  parser.on('text', (text) => (parsed.text += text));
  parser.write(xml).close();
  return parsed;
}

/** The text that a reader sees, which must hold no markup but ours. */
function shownText(markdown) {
  const blocks = new MarkdownIt({ html: true, linkify: true }).parse(markdown, {});
  const spans = blocks.flatMap(({ children }) => children ?? []);
  const ours = /^(heading|paragraph|table|thead|tbody|tr|th|td)_|^(inline|text|code_inline)$/;
  expect([...blocks, ...spans].filter(({ type }) => !ours.test(type))).toEqual([]);
  expect(spans.filter(({ type, content }) => type === 'text' && /@\w/.test(content))).toEqual([]);
  return spans.map(({ content }) => content).join('');
}

const MARKS = ['✅', '❌', '❓', '❓'];

/** Runs a command with every report, and holds each of them against the exit status. */
async function expectReports(args, status, { cwd = project(), shows = '', exit = status } = {}) {
  const flags = ['--json', '--junit', 'r.xml', '--markdown', 'r.md'];
  const env = { GITHUB_ACTIONS: 'true' };
  const result = await agentPact([...args, ...flags], { cwd, env });
  expect([result.status, result.json?.ok], result.stdout + result.stderr).toEqual([
    exit,
    status === 0,
  ]);

  const { elements, text } = parseXml(readFileSync(join(cwd, 'r.xml'), 'utf8'));
  expect(
    elements.filter(
      (name) => !/^(test(suites?|case)|failure|error|skipped|system-out)$/.test(name),
    ),
  ).toEqual([]);
  expect(elements).toContain(['system-out', 'failure', 'error', 'error'][status]);
  if (status !== 1) expect(elements).not.toContain('failure');
  if (status === 0) expect(elements).not.toContain('error');
  expect(text).toContain(shows);

  const markdown = shownText(readFileSync(join(cwd, 'r.md'), 'utf8'));
  expect(markdown.startsWith(`${MARKS[status]} ${args[0]}`), markdown).toBe(true);
  expect(markdown).toContain(shows);

  const annotations = result.stderr.split('\n').filter((each) => each.startsWith('::'));
  const messages = annotations.map((each) => {
    const [, level, message] = /^::(error|warning) (?:file=[^:,]+,)?title=[^:,]+::(.+)$/.exec(each);
    return `${level} ${decodeURIComponent(message)}`;
  });
  expect(messages.some((each) => each.startsWith('error'))).toBe(status !== 0);
  expect(messages.join('\n')).toContain(shows);
  return markdown;
}

const EXPECT = 'expect --receiver a --sender b --type t --schema needs.json --example';
const ON_FILES = [
  ['check good.json --schema needs.json', 0],
  ['check bad.json --schema needs.json', 1],
  ['check missing.json --schema needs.json', 2],
  ['check good.json', 2],
  [`${EXPECT} good.json`, 0],
  [`${EXPECT} bad.json`, 1],
  ['verify --sender shop --command cat<good.json', 0],
  ['verify --sender shop --command cat<bad.json', 1],
  ['verify --sender shop --command false', 2],
  ['prove needs.json needs.json', 0],
  ['prove empty.json needs.json', 1],
  ['prove text.json other-text.json', 3],
  ['diff needs.json needs.json', 0],
  ['diff empty.json needs.json', 1],
  ['diff text.json other-text.json', 3],
  ['replay good.jsonl', 0],
  ['replay bad.jsonl', 1],
  ['replay none', 3],
  ['lint needs.json', 0],
  ['lint odd.json', 1],
  ['lint none', 3],
  ['evidence bad-api.json', 1],
  ['evidence api.json', 3],
];
const WITH_BROKER = ['verify-receiver', 'can-i-deploy', 'can-i-merge'];

test('the commands with reports are those that are tried here', () => {
  const reporting = createProgram().commands.filter(({ options }) =>
    options.some(({ long }) => long === '--junit'),
  );
  const tried = [...ON_FILES.map(([command]) => command.split(' ')[0]), ...WITH_BROKER];
  expect(new Set(reporting.map((command) => command.name()))).toEqual(new Set(tried));
});

test.each(ON_FILES)('%s reports status %i in every format', async (command, status) => {
  const shows = status === 1 && !command.startsWith('evidence') ? MARKUP : '';
  await expectReports(command.split(' '), status, { shows });
});

describe('with a broker', () => {
  test('can-i-deploy and can-i-merge report yes, no and unknown', async () => {
    const live = await liveTeam();
    const ask = (command, version, ...more) => [
      command,
      '-a',
      'billing',
      '-e',
      version,
      '-b',
      live.url,
      ...more,
    ];
    const deploy = (version, ...more) =>
      ask('can-i-deploy', version, '--to-environment', 'prod', ...more);
    expect(await expectReports(deploy('r1'), 0)).toContain(
      'Yes: billing r1 can be deployed to prod.',
    );
    await expectReports(ask('can-i-merge', 'r1'), 0);

    await live.receiver('r2', expects(NEEDS_FIELD, { example: EXAMPLE }));
    expect(await expectReports(deploy('r2'), 1, { shows: MARKUP })).toContain(
      'billing r2 with shop s1',
    );
    await expectReports(ask('can-i-merge', 'r2'), 1, { shows: MARKUP });
    await expectReports(deploy('r2', '--dry-run'), 1, { exit: 0 });
    await expectReports(deploy('r2', '--ignore', 'shop'), 0);
    await expectReports(deploy('never-published'), 1, { shows: 'never-published' });

    await live.receiver('r4', expects(ANY_AMOUNT, { states: [{ name: 'new' }] }));
    expect(await expectReports(deploy('r4'), 3)).toContain('To settle it');
  });

  test('verify-receiver does not pass when it has no samples to judge', async () => {
    const live = await liveTeam();
    const library = new URL('../../../dist/index.js', import.meta.url).href;
    const cwd = folderWith({
      'contracts.mjs': `import { contract } from '${library}';\nexport const other = contract('other', { type: 'object' });`,
    });
    const args =
      'verify-receiver --receiver billing --receiver-version r1 --contracts contracts.mjs';
    await expectReports([...args.split(' '), '-b', live.url], 3, { cwd });
  });
});

test('a report that cannot be written is status 2, and the result is still printed', async () => {
  const args = 'check bad.json --schema needs.json --junit bad.json/r.xml'.split(' ');
  const { status, stdout, stderr } = await agentPact(args, { cwd: project() });
  expect([status, stdout, stderr]).toEqual([
    2,
    expect.stringContaining('has 1 fault'),
    expect.stringContaining('r.xml'),
  ]);
});

test('a misspelt option is not repeated in a report, since it may hold a secret', async () => {
  expect(await expectReports(['can-i-merge', '--broker-tokn=hunter2'], 2)).not.toContain('hunter2');
});

test("long Markdown fits a pull request's comment, and keeps what is broken", () => {
  const passing = Array.from({ length: 5000 }, (_, index) => ({
    name: `route ${index}`,
    outcome: 'holds',
    findings: [],
  }));
  const results = [...passing, { name: 'the last', outcome: 'broken', findings: [] }];
  const markdown = toMarkdown({
    title: 'replay',
    outcome: 'broken',
    summary: '1. no list',
    notes: ['- nor this'],
    results,
  });
  expect(markdown.length).toBeLessThan(65_536);
  expect(shownText(markdown)).toMatch(/1\. no list- nor this.*the lastbroken.*left out/);
});
