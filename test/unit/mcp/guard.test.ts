import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { expectTools, guardClient, guardServer } from '../../../src/entries/mcp.ts';
import { CONNECTIONS } from './connections.ts';

const RENAMED = { path: 'a', dry_run: true };
const FIX = 'Rename it to dryRun.';

async function open(connect, end?: 'client' | 'server', options = {}) {
  const [edits, recorded] = [[], []];
  const settings = {
    client: 'agent',
    server: 'files',
    recorder: { record: (line) => recorded.push(line) },
    ...options,
  };
  const guard = end === 'client' ? guardClient : guardServer;
  const client = await connect(edits, end ? { [end]: (target) => guard(target, settings) } : {});
  onTestFinished(() => client.close());
  return {
    client,
    edits,
    recorded,
    edit: (input) => client.callTool({ name: 'edit', arguments: input }),
  };
}

describe.each(Object.entries(CONNECTIONS))('%s', (_name, connect) => {
  // In 2026-07-28 over HTTP, a client has to know the tool's headers before it calls.
  async function ready(end?, options?) {
    const opened = await open(connect, end, options);
    if (_name === 'SDK 2 over HTTP, 2026-07-28') await opened.client.listTools();
    return opened;
  }

  test('the SDK alone lets a renamed argument vanish', async () => {
    const { edit, edits } = await ready();
    await edit(RENAMED);
    expect(edits).toEqual([{ path: 'a' }]);
  });

  test("the client's guard stops it with its fix", async () => {
    const { edit, edits } = await ready('client');
    await expect(edit(RENAMED)).rejects.toMatchObject({
      name: 'ContractViolation',
      findings: [{ fix: FIX }],
    });
    expect(edits).toEqual([]);
  });

  test.each([
    ['client', { mode: 'drop' }],
    ['server', {}],
  ])("the %s's guard can answer with an error that a model reads", async (end, options) => {
    const { edit, edits } = await ready(end, options);
    expect(await edit(RENAMED)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(FIX) }],
    });
    expect(edits).toEqual([]);
  });

  test.each(['client', 'server'])("the %s's guard passes and records a sound call", async (end) => {
    const { edit, client, recorded } = await ready(end);
    const result = await edit({ path: 'a', dryRun: true, note: undefined });
    expect(result.structuredContent).toEqual({ changed: false });
    const { callId } = recorded[0];
    expect(recorded).toMatchObject([
      { from: 'agent', to: 'files', type: 'edit', body: { path: 'a', dryRun: true }, callId },
      { from: 'files', to: 'agent', type: 'edit.result', body: { changed: false }, callId },
    ]);
    expect((await client.callTool({ name: 'greet' })).content).toMatchObject([{ text: 'hello' }]);
  });

  test('a result that breaks the output schema is stopped at either end', async () => {
    await expect((await ready('client')).edit({ path: 'odd' })).rejects.toThrow('/debug');
    expect(await (await ready('server')).edit({ path: 'odd' })).toMatchObject({ isError: true });
  });
});

const connect = CONNECTIONS['SDK 1 in memory'];

test('report mode lets the call through, and names the parties as they name themselves', async () => {
  const onViolation = vi.fn();
  const { edit, edits } = await open(connect, 'client', {
    mode: 'report',
    onViolation,
    client: undefined,
    server: undefined,
  });
  await edit(RENAMED);
  expect(edits).toHaveLength(1);
  expect(onViolation.mock.calls).toMatchObject([[{ from: 'agent', to: 'files', type: 'edit' }]]);
});

test('a contract stands in for the listed schemas, with its own refinements', async () => {
  const request = z.object({ path: z.string().refine(async (path) => path !== 'secret') });
  const contracts = [
    contract('edit', { request, response: z.object({ changed: z.boolean() }) }),
    contract('greet', { request: z.object({}), response: z.object({ greeting: z.string() }) }),
  ];
  const { edit, edits, client } = await open(connect, 'client', { contracts });
  await expect(edit({ path: 'secret' })).rejects.toThrow('/path');
  await edit({ path: 'odd' });
  expect(edits).toEqual([{ path: 'odd' }]);
  await expect(client.callTool({ name: 'greet' })).rejects.toThrow('structuredContent');
});

test('a rule holds a result to its call', async () => {
  const parts = {
    request: z.object({ path: z.string() }),
    response: z.object({ changed: z.boolean() }),
  };
  const contracts = [
    contract('edit', parts, { rules: ["request.path != 'kept' || !self.changed"] }),
  ];
  const { edit } = await open(connect, 'client', { contracts });
  await edit({ path: 'a' });
  await expect(edit({ path: 'kept' })).rejects.toThrow('breaks the rule');
});

test('a contract can be given the name of its tool', async () => {
  const strict = contract('files.change', z.object({ path: z.string().endsWith('.md') }));
  const { edit } = await open(connect, 'client', { contracts: { edit: strict } });
  await expect(edit({ path: 'a.txt' })).rejects.toThrow('/path');
});

test('calls that wait for the list keep their order, and it is asked for once', async () => {
  const methods = [];
  const spy = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (message) => (methods.push(message.method), send(message));
    return guardClient(transport);
  };
  const edits = [];
  const client = await connect(edits, { client: spy });
  await Promise.all(
    ['a', 'b', 'c'].map((path) => client.callTool({ name: 'edit', arguments: { path } })),
  );
  expect(edits.map(({ path }) => path)).toEqual(['a', 'b', 'c']);
  expect(methods.filter((method) => method === 'tools/list')).toHaveLength(1);
});

test('a wrong setting is refused at once', () => {
  const transport = { start: vi.fn(), send: vi.fn(), close: vi.fn() };
  expect(() => guardClient(transport, { mode: 'warn' as never })).toThrow('mode is warn');
  expect(() => guardClient(transport, { toolList: {} })).toThrow('not an MCP tool list');
});

test('guards at both ends do not disturb each other', async () => {
  const edits = [];
  const client = await connect(edits, { client: guardClient, server: guardServer });
  await client.callTool({ name: 'edit', arguments: { path: 'a' } });
  expect(edits).toHaveLength(1);
});

test('a call that cannot be checked, because listing fails, does not go through', async () => {
  const refusing = (transport) => {
    const send = transport.send.bind(transport);
    const error = { code: -32000, message: 'not today' };
    transport.send = (message) =>
      send(message.result?.tools ? { jsonrpc: '2.0', id: message.id, error } : message);
    return transport;
  };
  const edits = [];
  const client = await connect(edits, { client: guardClient, server: refusing });
  await expect(client.callTool({ name: 'edit', arguments: RENAMED })).rejects.toThrow('not today');
  expect(edits).toEqual([]);
});

test('a client in place of its transport is refused, not left unguarded', () => {
  const client = { connect() {}, callTool() {} };
  expect(() => guardClient(client)).toThrow('needs the transport that the client connects with');
});

test("a name in place of expectTools' receiver is refused", () => {
  const reliance = { server: 'notes', toolList: { tools: [] } };
  expect(() => expectTools('assistant', reliance)).toThrow('made by receiver()');
});
