import { stringify as dump } from 'yaml';
import { expect, test } from 'vitest';
import { serveShop, shopDocument, TOKEN } from '../unit/evidence/shop.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const SHOWN_SERVER = 'http://127.0.0.1:8080';
const VARIABLES = { SHOP_TOKEN: TOKEN, AGENT_PACT_AUTH_BEARERAUTH: TOKEN, TENANT: 'acme' };
const ORDER = { id: 1, total: 2, state: 'open' };

/** A project beside a running shop, to which the address on the page is changed. */
async function besideShop(files: Record<string, string> = {}, document = shopDocument()) {
  const { url } = await serveShop();
  const served = (text: string) => text.replaceAll(SHOWN_SERVER, url);
  const project = readersProject(
    {
      'openapi.yaml': dump({ ...document, servers: [{ url: `${url}/v1` }] }),
      'traffic/a.jsonl': { from: 'shop', to: 'app', type: 'GET /orders/:id.result', body: ORDER },
      ...Object.fromEntries(Object.entries(files).map(([name, text]) => [name, served(text)])),
    },
    VARIABLES,
  );
  return project;
}

describePage('docs/contracts/evidence.md', (block) => {
  test('the commands make tools, which the harness takes', async () => {
    const project = await besideShop();
    expect(await project.sh('agent-pact evidence openapi.yaml', 3)).toContain('The rules pass');
    expect(await project.sh(block('--check'))).toContain('The tools hold');
    const output = await project.program(
      `import { createHarness } from 'agent-pact';
      const tools = ${project.read('tools/tools.mcp.json')}.tools;
      const run = () => (${JSON.stringify(ORDER)});
      const harness = createHarness('shopper', { tools: tools.map((tool) => ({ tool, run })) });
      console.log(JSON.stringify(await harness.call('getOrder', { id: 1 })));`,
    );
    expect(JSON.parse(output)).toMatchObject({ ok: true, value: ORDER });
  });

  test('a wrong document gives the report that is shown', async () => {
    const document = shopDocument();
    document.components.schemas.Order.properties.total = { type: 'string' };
    const project = await besideShop({}, document);
    expectShown(await project.sh(block('--check').split('\n')[0]!, 1), block('1 contradicted'));
  });

  test('each probe of the file is made', async () => {
    const probes = block('# probes.yaml');
    const project = await besideShop({ 'probes.yaml': probes });
    const output = await project.sh(
      `agent-pact evidence openapi.yaml ${/--probes.*/.exec(probes)![0]}`,
    );
    expect(output).toContain('3 tools confirmed by 4 calls');
  });

  test('the seed gives a tool', async () => {
    const project = await besideShop({ 'seed.yaml': block('name: Shop') });
    expect(await project.sh('agent-pact evidence seed.yaml')).toContain('1 tool confirmed');
  });
});
