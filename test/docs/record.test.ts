import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { objectWith } from '../support/pacts.ts';
import { recordedRoutes, serve } from '../support/recording.ts';
import { describePage, readersProject } from './page.ts';
import { startCommand } from './running-command.ts';

const FILESYSTEM_SERVER = join(ROOT, 'test/peers/node_modules/.bin/mcp-server-filesystem');

const attribute = (key: string, stringValue: string) => ({ key, value: { stringValue } });
const SPAN = {
  attributes: [
    attribute('gen_ai.tool.name', 'quote'),
    attribute('gen_ai.tool.call.arguments', '{}'),
  ],
};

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

describePage('docs/production/record.md', (block) => {
  test('what each mode records is replayed, under the routes of the file', async () => {
    const project = withServer({
      'agent-pact.yaml': block('routes:'),
      'spans.jsonl': { resourceSpans: [{ scopeSpans: [{ spans: [SPAN] }] }] },
      'schemas/billing/accepts/billing.request.schema.json': objectWith({ sku: true }),
    });
    const [http, mcp, otel, replay] = block('record otel').split('\n');
    const target = await serve((_, response) => response.end('{"id":7}'));
    const proxy = startCommand(project, http.replace(/http:\S+/, target.url).replace('8081', '0'));
    const url = await proxy.says(/listening on (\S+)\n/);
    await (await fetch(`${url}/invoices`, { method: 'POST', body: '{"sku":"a"}' })).text();
    await (await fetch(`${url}/invoices/7`)).text();
    await proxy.stop();
    await callTool(project, mcp);
    await project.sh(otel);

    const routes = recordedRoutes(join(project.folder, 'traffic'));
    expect(routes.map(([from, to, type]) => `${from} ${to} ${type}`)).toEqual([
      'shop billing billing.request',
      'billing shop billing.request.result',
      'billing shop billing.invoice.result',
      'research-agent filesystem list_allowed_directories',
      'filesystem research-agent list_allowed_directories.result',
      'client quote quote',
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
});
