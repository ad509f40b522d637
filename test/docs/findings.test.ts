import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/findings.md', (block) => {
  test('check reports in the shape that is shown', async () => {
    const project = readersProject({
      'invoice.schema.json': { type: 'object', properties: { customerId: { type: 'string' } } },
      'message.json': { customer_id: 'acme' },
    });
    const output = await project.sh(block('agent-pact check'), 1);
    expect(JSON.parse(output).findings).toEqual([JSON.parse(block('"severity"'))]);
  });
});
