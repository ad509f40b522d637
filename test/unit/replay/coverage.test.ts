import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { replay } from '../../../src/checks/replay/replay.ts';
import { renderReport } from '../../../src/checks/replay/report/text.ts';
import { agentPact, ROOT } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { GOOD, line, PACTS } from './support.ts';

const lineOf = (message: object) => `${JSON.stringify(message)}\n`;

function replayOf(lines: string, files: Record<string, unknown> = {}, options = {}) {
  const folder = folderWith({
    'a.jsonl': lines,
    'agent-pact.yaml': '{}',
    'pacts/.keep': '',
    ...files,
  });
  const [pacts, config] = [join(folder, 'pacts'), join(folder, 'agent-pact.yaml')];
  return replay(join(folder, 'a.jsonl'), { pacts, config, ...options });
}

const taking = (type: string) => ({ type: 'object', properties: { orderId: { type } } });
const call = (body: unknown, definition: unknown, more = {}) =>
  lineOf({ from: 'shop', to: 'order', type: 'order', body, definition, ...more });

describe("a tool's definition", () => {
  test('judges each call by the one on its own line', async () => {
    const [text, number] = [taking('string'), taking('number')];
    const lines = [
      call({ orderId: 'a' }, text),
      call({ orderId: 1 }, number),
      call({ orderId: '1' }, number),
      call({ order_id: 'a' }, text),
      call({ orderId: true }, undefined),
    ];
    const report = await replayOf(lines.join('').repeat(3));
    expect(report).toMatchObject({ messages: 15, violations: 6, unmatched: 3, coverage: 0.8 });
    expect(report.groups).toMatchObject([
      { code: 'number-as-string', count: 3, against: 'definition', first: { line: 3 } },
      { code: 'lookalike-field', count: 3, fix: expect.stringContaining("tool's definition") },
    ]);
  });

  test.each([
    ['is met', call({ orderId: 'a' }, taking('string')), 'holds'],
    ['asks for nothing', call({}, {}), 'undecided'],
    ['has a cut call', call('{"ord', taking('string'), { redacted: [''] }), 'undecided'],
    ['cannot be read', call({}, taking('string')) + call({}, taking('text')), 'undecided'],
    ['is no schema', call({}, taking('string')) + call({}, 'text'), 'undecided'],
  ])('that %s', async (_, lines, outcome) => {
    expect(await replayOf(lines)).toMatchObject({ outcome, violations: 0 });
  });

  test('gives way to a contract', async () => {
    const report = await replayOf(lineOf({ ...JSON.parse(GOOD), definition: false }), PACTS);
    expect(report.outcome).toBe('holds');
  });

  test('may be new on every line', async () => {
    const lines = Array.from({ length: 700 }, (_, at) => call(at - (at % 2), { const: at }));
    expect(await replayOf(lines.join(''))).toMatchObject({ messages: 700, violations: 350 });
  });
});

describe('names', () => {
  const accepts = { type: 'object', required: ['amount'] };
  const RIVALS = {
    'schemas/billing/accepts/order.schema.json': accepts,
    'schemas/ledger/accepts/order.schema.json': accepts,
  };
  async function replayWithRivals(files = {}) {
    const cwd = folderWith({ ...RIVALS, ...files, 'a.jsonl': call({ amount: 1 }, accepts) });
    return JSON.parse((await agentPact(['replay', 'a.jsonl', '--json'], { cwd })).stdout);
  }

  test.each(['shop', 'client', 'unknown_service:node'])(
    'a call by %s meets the pact',
    async (from) => {
      const answer = lineOf({ from: 'order', to: from, type: 'order.result', body: {} });
      const report = await replayOf(line({}, { from, to: 'order' }) + answer, PACTS);
      expect(report.routes).toMatchObject([
        { from: 'shop', to: 'billing', type: 'order', outcome: 'broken' },
        { from: 'billing', to: 'shop', type: 'order.result' },
      ]);
    },
  );

  test('a trace and its import meet the contract of the agent that has the tool', async () => {
    const cwd = folderWith({
      'schemas/billing/accepts/create_invoice.schema.json': { required: ['customerId'] },
    });
    const trace = join(ROOT, 'examples/traces/traces.json');
    await agentPact(['record', 'import', trace, '--dir', 'imported'], { cwd });
    for (const path of [trace, 'imported']) {
      const { stdout } = await agentPact(['replay', path, '--json'], { cwd });
      expect(JSON.parse(stdout).groups).toMatchObject([
        { from: 'orchestrator', to: 'billing', against: 'receiver', count: 1 },
      ]);
    }
  });

  test('a caller that has a name keeps it', async () => {
    const report = await replayOf(line({}, { from: 'mailer', to: 'order' }), PACTS);
    expect(report).toMatchObject({ outcome: 'undecided', doubts: [{ code: 'misnamed-route' }] });
  });

  test('two agents with the type are undecided, until the configuration says which', async () => {
    expect(await replayWithRivals()).toMatchObject({
      outcome: 'undecided',
      doubts: [{ code: 'ambiguous-name', message: expect.stringContaining('billing or ledger') }],
    });
    const named = await replayWithRivals({
      'agent-pact.yaml': 'replay: { names: { order: ledger } }',
    });
    expect(named).toMatchObject({ outcome: 'holds', routes: [{ to: 'ledger' }] });
  });
});

describe('coverage', () => {
  const traffic = GOOD + line({}, { type: "it's" }) + line({}, { type: 'ping' }).repeat(998);

  test('names the call for a reply, and no command for a person', async () => {
    const reply = { from: 'orders', to: 'shop', type: 'get.result', body: {} };
    const asked = { from: 'user', to: 'shop', type: 'user.message', body: 'Hello' };
    const text = renderReport(await replayOf(lineOf(reply) + lineOf(asked)));
    expect(text.match(/agent-pact expect .*/g)).toEqual([
      'agent-pact expect --receiver shop --sender orders --type get --request-schema FILE --schema FILE',
    ]);
    expect(text).toContain('user → shop  user.message');
  });

  test('is in every report, with the busiest route first', async () => {
    const cwd = folderWith({ ...PACTS, 'a.jsonl': traffic });
    const args =
      'replay a.jsonl --junit j --markdown m --html h --github --json --min-coverage 50%';
    const { status, stdout, stderr } = await agentPact(args.split(' '), { cwd });
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      coverage: 0.001,
      uncovered: [{ messages: 998 }, { command: expect.stringContaining(`--type 'it'\\''s'`) }],
    });
    const files = ['j', 'm', 'h'].map((name) => readFileSync(join(cwd, name), 'utf8'));
    for (const text of [stderr, ...files]) {
      expect(text).toContain('coverage is 0.1%');
      expect(text).toContain('--type ping --schema FILE');
    }
  });

  test.each([
    [undefined, 'holds'],
    [0.001, 'holds'],
    [0.002, 'broken'],
  ])('of one in a thousand, where %s is asked for, is %s', async (minCoverage, outcome) => {
    expect((await replayOf(traffic, PACTS, { minCoverage })).outcome).toBe(outcome);
  });
});
