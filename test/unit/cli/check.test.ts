import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const schema = 'type: object\nproperties: {amount: {type: number}}\nrequired: [amount]';
const check = (input, ...flags) =>
  agentPact(['check', '--schema', 's.yaml', '-', ...flags], {
    cwd: folderWith({ 's.yaml': schema }),
    input,
  });

test('a sound message holds', async () => {
  expect(await check('{"amount": 1}', '--json')).toMatchObject({
    status: 0,
    json: { ok: true, findings: [] },
  });
});

test('a fault is shown with its fix and its value', async () => {
  const { status, stdout } = await check('{"amount": "1250.00"}');
  expect(status).toBe(1);
  expect(stdout).toContain(
    '/amount  is a string that holds a number. Send it without quotes. Got "1250.00".',
  );
});

test("a model's fenced answer is a finding, and so is other text", async () => {
  const fenced = await check('```json\n{"amount": 1}\n```', '--json');
  expect(fenced.json.findings).toMatchObject([{ code: 'fenced-json', path: '' }]);
  expect(await check('amount = 1')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('is prose or other text, not JSON'),
  });
});

test.each([
  [['check', '--schema', 'gone.json', '-'], 'gone.json: no such file or directory'],
  [['check', '--schema', 'a', '--jsno', '-'], 'Did you mean --json?'],
  [['chek'], 'Did you mean check?'],
])('%j cannot run, and says why without a stack', async (args, reason) => {
  const { status, stderr } = await agentPact(args);
  expect(status).toBe(2);
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each([
  { id: 'a1', amount: 5 },
  { title: 'Order', items: [{ sku: 'a' }], total: 1 },
  { amount: { type: 'number' } },
])('%j, given as the schema, is refused and does not accept everything', async (message) => {
  const cwd = folderWith({ 'message.json': message, 'schema.json': { type: 'object' } });
  expect(
    await agentPact(['check', '--schema', 'message.json', 'schema.json'], { cwd }),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(
      /^error: message.json: is not a JSON Schema: "\w+" is no keyword/,
    ),
  });
});

test.each([
  'check --schema s.yaml m.json',
  'prove s.yaml s.yaml',
  'expect --receiver a --sender b --type t --schema s.yaml',
])('%s names the keywords that check nothing', async (command) => {
  const files = { 's.yaml': 'requried: [qty]\nproperties:\n  qty: {type:integer}', 'm.json': {} };
  const { stderr } = await agentPact(command.split(' '), { cwd: folderWith(files) });
  expect(stderr).toContain('s.yaml: /requried is not known, so it checks nothing. Write required.');
  expect(stderr).toContain('Write type: integer.');
});
