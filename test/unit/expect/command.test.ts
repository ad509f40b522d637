import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const schema = {
  type: 'object',
  properties: { customerId: { type: 'string' } },
  required: ['customerId'],
};
const FILES = {
  's.json': schema,
  's.yaml':
    '\uFEFFtype: object\r\nrequired: [customerId]\r\nproperties: { customerId: { type: string } }',
  'good.json': { customerId: 'c-1' },
  'bad.json': { customer_id: 'c-1' },
  'malformed.json': { type: 'strnig' },
  'empty.json': false,
};

const expectIn = (cwd, flags, type = 'bill') =>
  agentPact(
    ['expect', '--receiver', 'billing', '--sender', 'shop', '--type', type, ...flags.split(' ')],
    { cwd },
  );
const interactionsIn = (cwd) => readPacts(join(cwd, 'pacts'))[0].interactions;

test('makes an example, and writes the same bytes from JSON and from YAML', async () => {
  const folders = [folderWith(FILES), folderWith(FILES)];
  const { json } = await expectIn(folders[0], '--schema s.json --json');
  await expectIn(folders[1], '--schema s.yaml');
  expect(json).toEqual({ ok: true, file: 'pacts/billing-shop.json', findings: [] });
  const [first, second] = folders.map((cwd) => readFileSync(join(cwd, json.file), 'utf8'));
  expect(first).toBe(second);
  expect(interactionsIn(folders[0])[0].message).toMatchObject({
    expected: { schema },
    examples: [{ customerId: expect.any(String) }],
  });
});

test('writes a placeholder for each credential of an example', async () => {
  const example = { customerId: 'c-1', password: 'hunter2', apiKey: 'public' };
  const cwd = folderWith({ ...FILES, 'real.json': example });
  const request = '--request-schema s.json --request-example real.json';
  await expectIn(cwd, `--schema s.json --example real.json ${request} --keep apiKey`);
  const written = { examples: [{ ...example, password: '[REDACTED]' }] };
  expect(interactionsIn(cwd)).toMatchObject([{ request: written, response: written }]);
});

test('takes states, metadata and the request of a call', async () => {
  const cwd = folderWith(FILES);
  const flags = '--request-schema s.json --request-example good.json --metadata a=b=c';
  await expectIn(
    cwd,
    `--schema s.json ${flags} --state open --state {"name":"paid","params":{"id":1}}`,
  );
  expect(interactionsIn(cwd)).toMatchObject([
    {
      kind: 'call',
      states: [{ name: 'open' }, { name: 'paid', params: { id: 1 } }],
      request: { examples: [FILES['good.json']] },
      response: { metadata: { a: 'b=c' } },
    },
  ]);
});

test.each([
  ['--schema s.json --example bad.json', 1, 'Rename it to customerId'],
  ['--schema malformed.json', 2, 'malformed.json'],
  ['--schema missing.json', 2, 'missing.json'],
  ['--schema empty.json', 2, 'No example could be made'],
])('%s writes nothing', async (flags, status, message) => {
  const cwd = folderWith(FILES);
  const ran = await expectIn(cwd, flags);
  expect(ran.stdout + ran.stderr).toContain(message);
  expect(ran.status).toBe(status);
  expect(existsSync(join(cwd, 'pacts'))).toBe(false);
});

test('commands that run at once lose nothing', async () => {
  const cwd = folderWith(FILES);
  const types = ['a', 'b', 'c', 'd', 'e', 'f'];
  await Promise.all(
    types.map((type) => expectIn(cwd, '--schema s.json --example good.json', type)),
  );
  expect(interactionsIn(cwd).map(({ type }) => type)).toEqual(types);
});
