import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/testing/prove.md', (block) => {
  const schemas = () => ({
    'sender.schema.yaml': block('# sender.schema.yaml'),
    'receiver.schema.yaml': block('# receiver.schema.yaml'),
  });

  test('the command shows the break', async () => {
    const output = await readersProject(schemas()).sh(block('agent-pact prove'), 1);
    expect(output).toBe(block('Breaking:'));
  });

  test('the library prints what the comment says', async () => {
    const program = block('import { prove }');
    expect(program).toContain(`); // ${await readersProject().program(program)}`);
  });

  test("the sender's setting lets verify pass an open sender", async () => {
    const files = {
      ...schemas(),
      'schemas/orchestrator/sends/bill.schema.json': { type: 'object', properties: { id: {} } },
    };
    const script = `agent-pact expect --receiver billing --sender orchestrator --type bill --schema receiver.schema.yaml
      agent-pact verify --sender orchestrator --command 'echo {}' --json`;
    expect(await readersProject(files).sh(script, 1)).toContain('undeclared-field');
    await readersProject({ ...files, 'agent-pact.yaml': block('declaredOnly') }).sh(script);
  });
});
