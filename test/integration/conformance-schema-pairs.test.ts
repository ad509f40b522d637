import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { prove } from '../../src/checks/prove/prove.ts';
import { agentPact } from '../support/cli.ts';
import { readJsonLines, shared } from '../support/shared.ts';

const pairsIn = (name: string) => readJsonLines(shared(`data/schema-pairs/${name}.jsonl`));

test.each(['agent-messages', 'containment', 'evolution'])(
  '%s: no wrong verdict, and at least 98 in 100 decided',
  (name) => {
    const results = pairsIn(name).map((pair) => ({
      ...pair,
      ...prove(pair.sender, pair.receiver),
    }));
    const decided = results.filter(({ verdict }) => verdict !== 'unknown');
    console.log(`${name}: ${decided.length} of ${results.length} decided`);
    expect(
      decided.filter((result) => result.verdict !== result.expect).map(({ id }) => id),
    ).toEqual([]);
    expect(decided.length / results.length).toBeGreaterThanOrEqual(0.98);
  },
);

test('declaredOnly agrees with the verdicts for a closed sender', () => {
  const pairs = pairsIn('evolution').filter(({ ifSenderClosed }) => ifSenderClosed);
  const verdicts = pairs.map(
    ({ sender, receiver }) => prove(sender, receiver, { declaredOnly: true }).verdict,
  );
  expect(verdicts).toEqual(pairs.map(({ ifSenderClosed }) => ifSenderClosed));
});

test('another validator agrees with the witnesses', () => {
  const ajv = addFormats(new Ajv2020({ strict: false, logger: false }));
  for (const { id, sender, receiver } of pairsIn('agent-messages').filter(
    (pair) => pair.expect === 'breaking',
  )) {
    const { witness } = prove(sender, receiver);
    expect([ajv.validate(sender, witness), ajv.validate(receiver, witness)], id).toEqual([
      true,
      false,
    ]);
  }
});

test('two releases of an MCP server differ in one break', async () => {
  const files = ['2025.3.28', '2026.8.31'].map((version) =>
    shared(`data/mcp-filesystem/tools-${version}.json`),
  );
  const { status, json } = await agentPact(['diff', ...files, '--json']);
  expect(status).toBe(1);
  expect(
    json.findings.filter(({ severity }: { severity: string }) => severity === 'error'),
  ).toMatchObject([{ subject: 'read_multiple_files', code: 'too-few-items', path: '/paths' }]);
});
