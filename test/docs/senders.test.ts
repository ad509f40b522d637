import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { serve } from '../support/http-server.ts';
import { messageOf, objectWith, pactOf } from '../support/pacts.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const request = messageOf('billing.request', objectWith({ amount: { type: 'number' } }));
const pact = pactOf('billing-agent', 'orchestrator', [request]);
const pacts = { 'pacts/billing-agent-orchestrator.json': pact };

const READERS_CODE = `
  import { contract } from 'agent-pact';
  import { z } from 'zod';
  const billing = contract('billing.request', z.object({ amount: z.number() }));
  const askModelForInvoice = async () => ({ amount: 1250 });`;

/** Quotes the amount in every tenth sample. */
const MAKE_INVOICE = `import json, sys
print(json.dumps({"amount": "1250.00" if json.load(sys.stdin)["sample"] % 10 == 9 else 1250}))`;

describePage('docs/testing/senders.md', (block) => {
  test('verifies in vitest', async () => {
    const output = await readersProject(pacts).vitest(READERS_CODE, block('samples: 50'));
    expect(output).toMatch(/Tests +1 passed/);
  });

  test('verifies under any runner, and writes the published schema', async () => {
    const project = readersProject(pacts);
    await project.program(READERS_CODE, block('await verifySender'));
    const written = project.read('schemas/orchestrator/sends/billing.request.schema.json');
    expect(JSON.parse(written).required).toEqual(['amount']);
  });

  test('inherits samples', async () => {
    const files = { 'prompts/invoice.md': 'Bill it.', 'src/orchestrator.ts': '' };
    const project = readersProject({ ...pacts, ...files }, { AGENT_PACT_APP_VERSION: '1.4.0' });
    const code = `import { verifySender, formatVerifyReport } from 'agent-pact/testing';
      const describeSender = async (...given: Parameters<typeof verifySender>) => {
        await verifySender(...given);
        console.log(formatVerifyReport(await verifySender(...given)));
      };`;
    const output = await project.program(READERS_CODE + code, block('inputs:'));
    const general = (text: string) => text.replace(/fingerprint \w+|of \d{4}-[\d-]+/g, '');
    expect(general(output)).toContain(general(block('inherited from')).trim());
  });

  test('samples a command', async () => {
    const project = readersProject({ ...pacts, 'make_invoice.py': MAKE_INVOICE });
    expectShown(await project.sh(block('--samples 20'), 1), block('breaks a pact'));
  });

  test('asks a URL, with credentials', async () => {
    const url = await serve(({ headers }, response) => {
      response.writeHead(headers.authorization === 'Bearer secret' ? 200 : 401).end('{"amount":1}');
    });
    const files = { 'pacts/p.json': pactOf('billing-agent', 'pricing', [request]) };
    const command = block('--url').replace('http://127.0.0.1:8080', url);
    const output = await readersProject(files, { TOKEN: 'secret' }).sh(command);
    expect(output).toContain('pricing meets its pacts');
  });

  test('publishes to a broker', async () => {
    const broker = await startTestBroker();
    await broker.publish('billing-agent', '1', [pact], { branch: 'main' });
    const variables = { PACT_BROKER_BASE_URL: broker.url, GIT_COMMIT: 'abc', GIT_BRANCH: 'main' };
    const project = readersProject({ 'make_invoice.py': MAKE_INVOICE }, variables);
    expect(await project.sh(block('--publish'))).toContain('Published 1 result of orchestrator');
  });

  test('reads the configuration', async () => {
    const files = { 'agent-pact.yaml': block('senders:'), 'make_invoice.py': MAKE_INVOICE };
    const command = 'agent-pact verify --sender orchestrator --max-calls 2';
    expect(await readersProject({ ...pacts, ...files }).sh(command, 3)).toContain(
      'About 69 more samples',
    );
  });
});
