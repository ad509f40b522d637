import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { BAD, GOOD, line, PACTS, summary } from './support.ts';

test('prints each finding with its fix, count and first place, from standard input', async () => {
  const input = gzipSync(GOOD + BAD + BAD + line({}, { type: '\u001b[2Jping' }));
  const { status, stdout, stderr } = await agentPact(['replay', '-', '--progress'], {
    cwd: folderWith(PACTS),
    input,
  });
  expect(status).toBe(1);
  expect(stderr).toContain('Replayed 4 lines');
  expect(stdout).toBe(`shop → billing  order
  /amount  is a string that holds a number. Send it without quotes.
    2 messages, first at (standard input):2 [number-as-string], first seen 2027-01-31 09:30:00 UTC

Routes with no contract:
  shop → billing  \\u001b[2Jping  1 message, first at (standard input):4
    agent-pact expect --receiver billing --sender shop --type '\\u001b[2Jping' --schema FILE

Broken: 2 violations in 3 messages; 1 message has no contract, so coverage is 75%.
`);
});

test('exits with 0, 2 or 3', async () => {
  const cwd = folderWith({
    ...PACTS,
    'good.jsonl': GOOD,
    'empty.jsonl': '',
    'none.mjs': 'export const a = 1;',
  });
  const runs = [
    ['good.jsonl'],
    ['absent.jsonl'],
    ['good.jsonl', '--contracts', 'none.mjs'],
    ['good.jsonl', '--shard', '3/2'],
    ['empty.jsonl'],
  ];
  const results = await Promise.all(runs.map((args) => agentPact(['replay', ...args], { cwd })));
  expect(results.map(({ status }) => status)).toEqual([0, 2, 2, 2, 3]);
});

test('saves a small, redacted sample that shows its finding again, and a page', async () => {
  const body = {
    amount: '1',
    password: 'hunter2hunter2',
    email: 'ana@example.com',
    essay: 'word '.repeat(1000),
  };
  const traffic = line(body) + line({}, { type: '<script>alert(1)</script>' });
  const cwd = folderWith({
    ...PACTS,
    't.jsonl': traffic,
    'agent-pact.yaml': 'record: { redact: [email] }',
  });
  await agentPact(['replay', 't.jsonl', '--save', 'samples', '--html', 'page.html', '--drift'], {
    cwd,
  });
  const [sample] = readdirSync(join(cwd, 'samples')).map((name) =>
    readFileSync(join(cwd, 'samples', name), 'utf8'),
  );
  expect(sample).not.toMatch(/hunter2|ana@|word word/);
  expect(summary((await agentPact(['replay', 'samples', '--json'], { cwd })).json)).toEqual([
    '/amount number-as-string 1@1',
  ]);
  const page = readFileSync(join(cwd, 'page.html'), 'utf8');
  expect(page).toMatch(/Findings over time[^]*Send it without quotes[^]*&lt;script&gt;/);
  expect(page).toMatch(/>Place<\/th>\s*<th>Finding and fix</);
  expect(page).not.toMatch(/<script|https?:|hunter2|ana@/);
});

test('shards of different periods are not merged', async () => {
  const cwd = folderWith({ ...PACTS, 't.jsonl': GOOD + BAD });
  for (const [index, since] of ['2027-01-01', '2027-02-01'].entries()) {
    const args = ['t.jsonl', '--shard', `${index + 1}/2`, '--since', since, '--json'];
    const { stdout } = await agentPact(['replay', ...args], { cwd });
    writeFileSync(join(cwd, `${index + 1}.json`), stdout);
  }
  const { status, stderr } = await agentPact(['replay', '--merge', '1.json', '2.json'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('differ in their recordings')]);
});
