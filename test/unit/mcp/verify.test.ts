import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { describe, expect, test } from 'vitest';
import { neededResult, sentArguments } from '../../../src/adapters/mcp/narrow-schema.ts';
import { expectTools } from '../../../src/entries/mcp.ts';
import { receiver, verifySender } from '../../../src/entries/testing.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { folderWith } from '../../support/folder.ts';
import { objectWith } from '../../support/pacts.ts';
import { filesServer, serveHttp1, serveHttp2 } from './connections.ts';

const text = { type: 'string' };
const edit = {
  name: 'edit',
  inputSchema: objectWith({ path: text, dryRun: { type: 'boolean' } }, { required: ['path'] }),
  outputSchema: objectWith(
    { changed: { type: 'boolean' }, diff: text },
    { additionalProperties: false },
  ),
};
const greet = { name: 'greet', inputSchema: objectWith({}) };
const usual = {
  edit: { reads: ['changed'], examples: [{ path: 'é/a', dryRun: true }] },
  greet: {},
};

async function verify(server, tools = usual, listed = [edit, greet]) {
  const folder = folderWith({ 'tools.json': { tools: listed } });
  const folders = { pacts: join(folder, 'pacts'), schemas: join(folder, 'schemas') };
  await expectTools(receiver('agent', { pacts: folders.pacts }), {
    server: 'files',
    toolList: join(folder, 'tools.json'),
    tools,
  });
  return { ...(await verifySender('files', { ...folders, ...server })), folders };
}

async function inMemory(edits = []) {
  const [transport, far] = InMemoryTransport.createLinkedPair();
  await filesServer(McpServer, edits).connect(far);
  return { transport };
}

describe.each([
  ['in memory', inMemory],
  ['SDK 1 over HTTP', async (edits) => ({ url: await serveHttp1(edits) })],
  ['SDK 2 over HTTP', async (edits) => ({ url: await serveHttp2(edits) })],
  [
    '2026-07-28 on request',
    async (edits) => ({ url: await serveHttp2(edits), mcpVersion: '2026-07-28' }),
  ],
  [
    '2026-07-28 only',
    async (edits) => ({ url: await serveHttp2(edits, undefined, { legacy: 'reject' }) }),
  ],
])('a server %s', (_name, start) => {
  test('is proved from its tool list, and no tool is called', async () => {
    const edits = [];
    const { ok, interactions, folders } = await verify(await start(edits));
    expect([ok, edits]).toEqual([true, []]);
    expect(interactions).toMatchObject([{ samples: 0, proof: { ok: true } }, { samples: 0 }]);
    expect(readFileSync(join(folders.schemas, 'files/accepts/edit.schema.json'), 'utf8')).toContain(
      'dryRun',
    );
  });

  test('has only the named tools called', async () => {
    const edits = [];
    const { ok, interactions } = await verify({ ...(await start(edits)), call: ['edit'] });
    expect([ok, edits]).toEqual([true, [{ path: 'é/a', dryRun: true }]]);
    expect(interactions.map(({ samples }) => samples)).toEqual([1, 0]);
  });
});

test('a mistyped tool to call is refused, and not left uncalled', async () => {
  await expect(verify({ ...(await inMemory()), call: ['edti'] })).rejects.toThrow('no tool edti');
});

test('a field that is read and no longer sent breaks; one that is not read does not', async () => {
  const { interactions } = await verify(await inMemory(), { edit: { reads: ['diff'] } });
  expect(interactions[0].findings).toMatchObject([{ code: 'missing-field', path: '/diff' }]);
});

test('an argument that the server now spells differently breaks, if it is sent', async () => {
  const old = {
    ...edit,
    inputSchema: objectWith({ path: text, dry_run: text }, { required: ['path'] }),
  };
  const sent = await verify(await inMemory(), { edit: { reads: [] } }, [old]);
  expect(sent.interactions[0].findings).toMatchObject([
    { code: 'lookalike-field', path: '/dry_run' },
  ]);
  expect((await verify(await inMemory(), { edit: { sends: [], reads: [] } }, [old])).ok).toBe(true);
});

test('a tool that has gone breaks', async () => {
  const { outcome, interactions } = await verify(
    await inMemory(),
    ['Edit'],
    [{ ...edit, name: 'Edit' }],
  );
  expect(outcome).toBe('broken');
  expect(interactions[0].findings).toMatchObject([
    { code: 'missing-tool', fix: expect.stringContaining('edit?') },
  ]);
});

test('a result that no schema describes is undecided until the tool is called', async () => {
  const tools = { greet: { reads: ['greeting'] } };
  expect((await verify(await inMemory(), tools)).interactions).toMatchObject([
    { outcome: 'undecided', findings: [{ code: 'not-called' }] },
  ]);
  expect((await verify({ ...(await inMemory()), call: ['*'] }, tools)).interactions).toMatchObject([
    { outcome: 'broken', findings: [{ code: 'no-structured-content' }] },
  ]);
});

test('a server that does not start is an error in its own words', async () => {
  await expect(verify({ command: 'echo no such root >&2; exit 1' })).rejects.toThrow(
    /cannot list the tools.*no such root/,
  );
});

test.each([
  [{ edti: {} }, 'lists no tool edti'],
  [{ edit: { sends: ['dry_run'] } }, 'has no field dry_run. Did you mean dryRun?'],
  [{ edit: { examples: [{ path: 1 }] } }, 'Example 1 is not what the tool takes'],
  [{}, 'relies on no tool'],
])('the statement %j is refused', async (tools, reason) => {
  await expect(verify({}, tools)).rejects.toThrow(reason);
});

describe('narrowing', () => {
  const takes = (schema, value) => createChecker({ schema }).check(value).length === 0;
  const closed = { additionalProperties: false };

  test('follows pointers into lists, and references to fields that are left out', () => {
    const row = objectWith({ name: { $ref: '#/properties/title' }, size: text }, closed);
    const needed = neededResult(
      objectWith({ title: text, rows: { type: 'array', items: row } }, closed),
      ['/rows/*/name'],
    );
    expect(takes(needed, { rows: [{ name: 'a', size: 1, added: 1 }], added: 1 })).toBe(true);
    expect(takes(needed, { rows: [{ name: 1 }] })).toBe(false);
  });

  test('follows a reference with a bare % in it', () => {
    const $defs = { '100%': objectWith({ name: text, size: text }) };
    const needed = neededResult({ $defs, ...objectWith({ row: { $ref: '#/$defs/100%' } }) }, [
      '/row/name',
    ]);
    expect(takes(needed, { row: { name: 'a', size: 1 } })).toBe(true);
  });

  test('closes nested arguments, but not parts that only together describe an object', () => {
    const nested = sentArguments(objectWith({ a: objectWith({ b: text }) }));
    expect(takes(nested, { a: { b: '', c: '' } })).toBe(false);
    const joined = {
      $defs: { a: objectWith({ a: text }) },
      allOf: [{ $ref: '#/$defs/a' }, objectWith({ b: text })],
    };
    expect(takes(sentArguments(joined), { a: '', b: '' })).toBe(true);
    const extended = { $defs: joined.$defs, $ref: '#/$defs/a', ...objectWith({ b: text }) };
    expect(takes(sentArguments(extended), { a: '', b: '' })).toBe(true);
  });
});

describe('a field below a reference, as Pydantic writes nested models', () => {
  const step = { $ref: '#/$defs/Step' };
  const Step = objectWith({ id: text, cost: text, next: { anyOf: [step, { type: 'null' }] } });
  const output = { $defs: { Step }, ...objectWith({ steps: { type: 'array', items: step } }) };

  test('is needed without its neighbours, and only where it is named', () => {
    const schema = neededResult(output, ['/steps/*/id', '/steps/*/next/cost']);
    const missed = (first) =>
      createChecker({ schema })
        .check({ steps: [first] })
        .map(({ path }) => path);
    expect(missed({ id: 'a', next: null })).toEqual([]);
    expect(missed({ id: 'a', next: { cost: '1' } })).toEqual([]);
    expect(missed({ cost: '1', next: { id: 'b' } })).toEqual(['/steps/0/id', '/steps/0/next/cost']);
  });

  test('is refused when it is misspelt', () => {
    expect(() => neededResult(output, ['/steps/*/next/costs'])).toThrow('Did you mean cost?');
  });
});

test('one example in place of a list is refused, not replaced by a made-up one', async () => {
  const tools = { edit: { examples: { path: 'a' } } };
  await expect(verify({}, tools)).rejects.toThrow('examples of edit must be a list');
});
