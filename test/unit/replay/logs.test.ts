import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { parseLine } from '../../../src/traffic/sources/parse-line.ts';

const where = { '/msg': 'tool' };
const CALL = { where, from: 'shop', to: 'tools', type: '/name', body: '/args' };
const REPLY = { where, from: 'tools', to: 'shop', type: '{name}.result', body: '/result' };
const row = (rest: object) =>
  `${JSON.stringify({ msg: 'tool', name: 'add', args: {}, ...rest })}\n`;

async function replay(mapping: unknown, log: string) {
  const cwd = folderWith({
    'agent-pact.yaml': { replay: { mapping } },
    'schemas/tools/accepts/add.schema.json': { type: 'object' },
    'schemas/tools/sends/add.result.schema.json': { type: 'number' },
    'logs/server.out': log,
  });
  return (await agentPact(['replay', 'logs', '--json'], { cwd })).json;
}

test('one row gives a call and its reply, if it has one', async () => {
  const report = await replay(
    [CALL, REPLY],
    `Ready\n${row({ result: 1 })}${row({})}${row({ result: 'x' })}`,
  );
  expect(report).toMatchObject({ messages: 5, violations: 1, unreadable: 0, skipped: 1 });
  expect(report.groups).toMatchObject([{ type: 'add.result', first: { line: 4 } }]);
});

test('a banner is skipped, and an entry that breaks off is not', async () => {
  const log = `[INFO] listening\n8080\n${row({ result: 1 })}`;
  expect(await replay(REPLY, log)).toMatchObject({ outcome: 'holds', skipped: 2 });
  expect(await replay(CALL, `${log}{"msg":"to\n`)).toMatchObject({ skipped: 2, unreadable: 1 });
});

test.each([
  [
    { type: '{/a/b}-{name}', conversationId: '/a/b' },
    { type: '7-add', conversationId: '7' },
  ],
  [{ type: { const: '{name}' } }, { type: '{name}' }],
  [{ type: '{absent}.result' }, { reason: 'has no "type"' }],
])('maps by %j', (mapping, expected) => {
  expect(parseLine(Buffer.from(row({ a: { b: 7 } })), { ...CALL, ...mapping })).toMatchObject(
    expected,
  );
});

test('without where, every line must be a message', () => {
  expect(parseLine(Buffer.from('Ready'), { type: 'a' })).toEqual({ reason: 'is not valid JSON' });
});
