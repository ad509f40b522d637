import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { objectWith } from '../support/pacts.ts';
import { recorded, recordedRoutes, serve } from '../support/recording.ts';
import { describePage, expectShown, readersProject } from './page.ts';
import { startCommand } from './running-command.ts';

const FILESYSTEM_SERVER = join(ROOT, 'test/peers/node_modules/.bin/mcp-server-filesystem');

const CLIENT = {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'ide', version: '1' },
};
const MCP_REQUESTS = [
  { id: 1, method: 'initialize', params: CLIENT },
  { id: 2, method: 'tools/call', params: { name: 'list_allowed_directories', arguments: {} } },
].map((request) => `${JSON.stringify({ jsonrpc: '2.0', ...request })}\n`);

type Project = ReturnType<typeof readersProject>;

const withServer = (files = {}) =>
  readersProject({
    'node_modules/.bin/mcp-server-filesystem': `#!/bin/sh\nexec "${FILESYSTEM_SERVER}" "$@"`,
    ...files,
  });

async function callTool(project: Project, command: string) {
  const proxy = startCommand(project, command.replace('/data', project.folder));
  for (const [index, request] of MCP_REQUESTS.entries()) {
    proxy.child.stdin.write(request);
    await proxy.says(new RegExp(`"id":${index + 1}`));
  }
  proxy.child.stdin.end();
  expect((await proxy.ended).stderr).toContain('Recorded 2 messages');
}

const IMPORT = "import { createRecorder } from 'agent-pact';";

async function recordedBy(...parts: string[]) {
  const project = readersProject();
  await project.program(...parts);
  return recorded(join(project.folder, 'traffic'));
}

describePage('docs/production/recording.md', (block) => {
  test('what each mode records is replayed, under the routes of the file', async () => {
    const project = withServer({
      'agent-pact.yaml': block('routes:'),
      'schemas/billing/accepts/billing.request.schema.json': objectWith({ sku: true }),
    });
    const [http, mcp, replay] = block('record http').split('\n');
    const target = await serve((_, response) => response.end('{"id":7}'));
    const proxy = startCommand(project, http.replace(/http:\S+/, target.url).replace('8081', '0'));
    const url = await proxy.says(/listening on (\S+)\n/);
    await (await fetch(`${url}/invoices`, { method: 'POST', body: '{"sku":"a"}' })).text();
    await (await fetch(`${url}/invoices/7`)).text();
    await proxy.stop();
    await callTool(project, mcp);

    const routes = recordedRoutes(join(project.folder, 'traffic'));
    expect(routes.map(([from, to, type]) => `${from} ${to} ${type}`)).toEqual([
      'shop billing billing.request',
      'billing shop billing.request.result',
      'billing shop billing.invoice.result',
      'research-agent filesystem list_allowed_directories',
      'filesystem research-agent list_allowed_directories.result',
    ]);
    expect(await project.sh(replay)).toContain('Holds: no violation in 1 message;');
  });

  test("an MCP client's configuration starts the proxy", async () => {
    const project = withServer();
    const dir = join(project.folder, 'recorded');
    const { command, args } = JSON.parse(block('"command"').replace('/var/traffic', dir));
    await callTool(project, [command, ...args].join(' '));
    expect(recordedRoutes(dir)[0]).toEqual([
      'ide',
      expect.any(String),
      'list_allowed_directories',
      {},
    ]);
  });

  test('a recorded message is on disk when the program has ended', async () => {
    expect(await recordedBy('const body = { amount: 5 };', block('createAgent'))).toMatchObject([
      { from: 'orchestrator', to: 'billing-agent', type: 'billing.request', body: { amount: 5 } },
    ]);
  });

  test('the recorder writes the line that is shown', async () => {
    const shown = block('"callId"').trim();
    const { redacted: _, masked: __, ...message } = JSON.parse(shown);
    const [line] = await recordedBy(
      IMPORT,
      `createRecorder({ dir: 'traffic' }).record(${JSON.stringify(message)});`,
    );
    expect(line.body.apiKey).toMatch(/^(?!xqzvhk)[a-z]{6}$/);
    expect(JSON.stringify(line).replace(line.body.apiKey, 'xqzvhk')).toBe(shown);
  });

  test('replay reports the gap', async () => {
    const project = readersProject({
      'traffic/a.jsonl': block('"gap"'),
      'schemas/billing/accepts/quote.schema.json': {},
    });
    expect(await project.sh('agent-pact replay traffic', 3)).toContain(
      '12 messages that a recorder lost',
    );
  });
});

describePage('docs/production/sensitive-data.md', (block) => {
  test('places are redacted and kept', async () => {
    const body = {
      customers: [{ name: 'Ann', address: 'b' }],
      support: { email: 'a@example.com' },
    };
    const message = JSON.stringify({ from: 'a', to: 'b', type: 't', body });
    expect(await recordedBy(IMPORT, block('keep:'), `recorder.record(${message});`)).toMatchObject([
      { body: { support: body.support }, redacted: ['/customers/0/name', '/customers/0/address'] },
    ]);
  });
});

describePage('docs/production/traces.md', (block) => {
  test("a call is held against its tool's definition", async () => {
    const spanOf = (spanId: string, attributes: Record<string, string>) => ({
      traceId: 'a'.repeat(32),
      spanId: spanId.repeat(16),
      attributes: Object.entries(attributes).map(([key, stringValue]) => ({
        key,
        value: { stringValue },
      })),
    });
    const tool = {
      type: 'function',
      name: 'get_order',
      parameters: objectWith({ orderId: { type: 'string' } }),
    };
    const spans = [
      spanOf('1', {
        'gen_ai.operation.name': 'chat',
        'gen_ai.tool.definitions': JSON.stringify([tool]),
      }),
      spanOf('2', {
        'gen_ai.tool.name': 'get_order',
        'gen_ai.tool.call.arguments': '{"order_id":"A-1"}',
      }),
    ];
    const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'support' } }] };
    const project = readersProject({
      'traces/today.json': { resourceSpans: [{ resource, scopeSpans: [{ spans }] }] },
    });
    const [command, ...shown] = block('$ agent-pact').split('\n');
    expectShown(await project.sh(command.slice('$ '.length), 1), shown.join('\n'));
  });
});
