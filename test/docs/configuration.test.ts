import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

const EXPECT =
  'agent-pact expect --receiver billing-agent --sender orchestrator --type billing.request --schema schema.json';
const line = { type: 'object', properties: { unitPrice: { type: 'number' } } };
const files = {
  'schema.json': { type: 'object', properties: { lines: { type: 'array', items: line } } },
  'make_invoice.py': `print('{"lines": [{"unit_price": 2}]}')`,
};

describePage('docs/configuration.md', (block) => {
  test('the settings verify a sender, and the waiver accepts its fault', async () => {
    const settings = block('baseUrl');
    // The waiver's date is only an example, and will pass.
    const waivers = block('waivers:').replace('2030', '2130');
    const project = readersProject({ ...files, 'a.yaml': settings, 'b.yaml': settings + waivers });
    await project.sh(EXPECT);
    const verify = 'agent-pact verify --sender orchestrator --pacts pacts --config';
    expect(await project.sh(`${verify} a.yaml`, 1)).toContain('20 of 20 samples failed');
    expect(await project.sh(`${verify} b.yaml`)).toContain('The orchestrator is being migrated.');
  });
});
