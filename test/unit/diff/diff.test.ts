import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Diff, diff, diffPaths } from '../../../src/entries/tools.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const object = (properties: object, keywords = {}) => ({ type: 'object', properties, ...keywords });
const status = (...values: string[]) => object({ status: { enum: values } });
const [narrow, wide] = [status('open'), status('open', 'paid')];
const errors = ({ findings }: Diff) =>
  findings
    .filter(({ severity }) => severity === 'error')
    .map(({ subject, code, path, breaks }) => [subject, code, path, breaks]);

describe('a lone schema', () => {
  test('that narrows breaks old senders', () => {
    const result = diff(wide, narrow);
    expect(errors(result)).toEqual([['', 'not-in-enum', '/status', 'old-senders']]);
    expect(result.changes).toEqual([
      {
        subject: '',
        change: 'changed',
        deployFirst: 'senders',
        witnesses: { 'old-senders': { status: 'paid' } },
      },
    ]);
  });

  test('that widens breaks old receivers, which is an error for a sender', () => {
    expect(diff(narrow, wide)).toMatchObject({
      ok: true,
      changes: [{ deployFirst: 'receivers' }],
      findings: [{ severity: 'warning', breaks: 'old-receivers' }],
    });
    expect(diff(narrow, wide, { role: 'sender' }).ok).toBe(false);
    expect(diff(narrow, status('paid')).changes[0]?.deployFirst).toBe('neither');
  });

  test('may gain an optional field, but breaks when it closes or respells one', () => {
    const id = { id: { type: 'string' } };
    expect(diff(object(id), object({ ...id, note: { type: 'string' } })).ok).toBe(true);
    expect(diff(object(id), object(id, { additionalProperties: false })).ok).toBe(false);
    expect(errors(diff(object({ dry_run: true }), object({ dryRun: true })))).toEqual([
      ['', 'lookalike-field', '/dry_run', 'old-senders'],
    ]);
  });

  test('is not ok while some breaks are not listed, even if the listed ones are harmless', () => {
    const added = Array.from({ length: 50 }, (_, index) => [`f${index}`, { type: 'string' }]);
    const closing = { additionalProperties: false };
    const old = object({ inner: narrow });
    const current = object({ ...Object.fromEntries(added), inner: { ...narrow, ...closing } });
    for (let maxSteps = 1000; maxSteps < 50_000; maxSteps += 1000) {
      expect(diff(old, current, { maxSteps }).ok, `${maxSteps} steps`).toBe(false);
    }
  });

  test('refuses a role that there is not', () => {
    expect(() => diff(wide, narrow, { role: 'consumer' as never })).toThrow('role must be one of');
  });

  test('is not ok while the proof is undecided', () => {
    const result = diff({ type: 'string', pattern: '^b+$' }, { pattern: '^(.)\\1*$' });
    expect([result.ok, errors(result)]).toEqual([false, []]);
  });
});

describe('a tool list', () => {
  const tools = (inputSchema: object, outputSchema?: object) => ({
    tools: [{ name: 'bill', inputSchema, outputSchema }],
  });

  test('may gain a tool, an optional input and a first output schema', () => {
    const grown = [...tools(narrow, narrow).tools, { name: 'refund', inputSchema: {} }];
    expect(diff(tools({ type: 'object' }), { result: { tools: grown } }).ok).toBe(true);
  });

  test('breaks callers when a tool or an output schema goes, or an output widens', () => {
    expect(errors(diff(tools(narrow, narrow), { tools: [] }))).toEqual([
      ['bill', 'removed', '', 'old-senders'],
    ]);
    expect(errors(diff(tools(narrow, narrow), tools(narrow)))).toEqual([
      ['bill.result', 'removed', '', 'old-receivers'],
    ]);
    expect(errors(diff(tools(narrow, narrow), tools(wide, wide)))).toEqual([
      ['bill.result', 'not-in-enum', '/status', 'old-receivers'],
    ]);
  });

  test('is not compared with a schema', () => {
    expect(() => diff(tools(narrow), narrow)).toThrow(
      'the old version is an MCP tool list, but the new version is a schema',
    );
  });
});

describe('a pact', () => {
  const pact = (interaction: object) => ({
    consumer: { name: 'billing' },
    provider: { name: 'shop' },
    interactions: [{ description: 'order', ...interaction }],
    metadata: { pactSpecification: { version: '4.0' } },
  });
  const contents = { content: { status: 'open' }, contentType: 'application/json' };
  const message = (schema: object) =>
    pact({
      type: 'Asynchronous/Messages',
      contents,
      comments: { agentPact: { format: 1, type: 'order', schema } },
    });
  const call = (request: object, response: object) =>
    pact({
      type: 'Synchronous/Messages',
      request: contents,
      response: [contents],
      comments: { agentPact: { format: 1, type: 'order', request, response } },
    });

  test('breaks its provider when it expects less or asks more', () => {
    expect(diff(message(narrow), message(wide)).ok).toBe(true);
    expect(errors(diff(message(wide), message(narrow)))).toEqual([
      ['shop → billing  order', 'not-in-enum', '/status', 'old-senders'],
    ]);
    expect(errors(diff(call(narrow, narrow), call(wide, wide)))).toEqual([
      ['billing → shop  order', 'not-in-enum', '/status', 'old-receivers'],
    ]);
  });

  test('with a malformed schema is refused by its file and route, even if it is unchanged', async () => {
    const broken = message({ type: 'strnig' });
    const folder = folderWith({ 'old/a.json': broken, 'new/a.json': broken });
    await expect(diffPaths(join(folder, 'old'), join(folder, 'new'))).rejects.toThrow(
      `${join(folder, 'old/a.json')}: the schema of shop → billing  order: is not a valid JSON Schema`,
    );
  });

  test('is undecided where only a stock verifier can tell', () => {
    const http = (path: string) =>
      pact({
        type: 'Synchronous/HTTP',
        request: { method: 'GET', path },
        response: { status: 200 },
      });
    expect(diff(http('/a'), http('/a'))).toEqual({ ok: true, findings: [], changes: [] });
    expect(diff(http('/a'), http('/b'))).toMatchObject({
      ok: false,
      findings: [{ code: 'not-compared' }],
    });
  });
});

describe('folders', () => {
  test('of published schemas take each role from its folder', async () => {
    const folder = folderWith({
      'old/shop/sends/order.schema.json': narrow,
      'new/shop/sends/order.schema.yaml': JSON.stringify(wide),
      'old/shop/accepts/refund.schema.json': narrow,
      'new/shop/accepts/refund.schema.json': wide,
    });
    const result = await diffPaths(join(folder, 'old'), join(folder, 'new'));
    expect(errors(result)).toEqual([
      ['shop/sends/order', 'not-in-enum', '/status', 'old-receivers'],
    ]);
  });

  test('with nothing to compare are undecided', async () => {
    const cwd = folderWith({ 'old/notes.txt': '', 'new/notes.txt': '' });
    const { status: exit, json } = await agentPact(['diff', 'old', 'new', '--json'], { cwd });
    expect([exit, json.findings[0].code]).toEqual([3, 'nothing-compared']);
  });
});

test('a change inside a widened place is not passed over', () => {
  const coerced = (maximum) =>
    object(
      { amount: { anyOf: [{ type: 'number', maximum }, {}] }, id: { type: 'string' } },
      {
        'x-agent-pact': {
          losses: [{ path: '/properties/amount', kind: 'coercion', direction: 'accepts-more' }],
        },
      },
    );
  expect(diff(coerced(100), coerced(10))).toMatchObject({
    ok: false,
    changes: [{ deployFirst: 'unknown' }],
  });
  expect(diff(coerced(100), { ...coerced(100), title: 'Order' }).ok).toBe(true);
});

test('a new rule for all other fields breaks, and a new optional record does not', () => {
  const texts = { additionalProperties: { type: 'string' } };
  const id = { type: 'string' };
  expect(diff(object({ id }), object({ id }, texts)).ok).toBe(false);
  expect(diff(object({ id }), object({ id, labels: { type: 'object', ...texts } })).ok).toBe(true);
});
