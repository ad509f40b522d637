import { stringify as dump } from 'yaml';
import { expect, test } from 'vitest';
import { serveShop, shopDocument, TOKEN } from '../unit/evidence/shop.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const SHOWN_SERVER = 'http://127.0.0.1:8080';
const VARIABLES = { SHOP_TOKEN: TOKEN, AGENT_PACT_AUTH_BEARERAUTH: TOKEN, TENANT: 'acme' };
const ORDER = { id: 1, total: 2, state: 'open' };

/** A project beside a running shop, to which the address on the page is changed. */
async function besideShop(files: Record<string, string> = {}, document = shopDocument()) {
  const { url, requests } = await serveShop();
  const served = (text: string) => text.replaceAll(SHOWN_SERVER, url);
  const project = readersProject(
    {
      'openapi.yaml': dump({ ...document, servers: [{ url: `${url}/v1` }] }),
      'traffic/a.jsonl': { from: 'shop', to: 'app', type: 'GET /orders/:id.result', body: ORDER },
      ...Object.fromEntries(Object.entries(files).map(([name, text]) => [name, served(text)])),
    },
    VARIABLES,
  );
  return { ...project, served, requests };
}

describePage('docs/contracts/evidence.md', (block) => {
  test('the commands make tools, which the harness takes', async () => {
    const project = await besideShop();
    const [alone, ...others] = block('--check').split('\n');
    expect(await project.sh(alone!, 3)).toContain('The rules pass');
    expect(await project.sh(others.join('\n'))).toContain('The tools hold');
    const output = await project.program(
      `const callShop = (_: object) => () => (${JSON.stringify(ORDER)});`,
      block('createHarness'),
      "console.log(JSON.stringify(await harness.call('getOrder', { id: 1 })));",
    );
    expect(JSON.parse(output)).toMatchObject({ ok: true, value: ORDER });
  });

  test('a wrong document gives the report that is shown', async () => {
    const document = shopDocument();
    document.components.schemas.Order.properties.total = { type: 'string' };
    const project = await besideShop({}, document);
    expectShown(await project.sh(block('--check').split('\n')[1]!, 1), block('1 contradicted'));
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

  test('the library probes the API', async () => {
    const project = await besideShop();
    const output = await project.program(
      project.served(block('evidenceRules')),
      'console.log(ok, tools?.mcp.length);',
    );
    expect([output, project.requests]).toEqual(['true 1\n', ['GET /v1/orders/1']]);
  });
});
