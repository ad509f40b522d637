import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/testing/prove.md', (block) => {
  const schemas = () => ({
    'sender.schema.yaml': block('# sender.schema.yaml'),
    'receiver.schema.yaml': block('# receiver.schema.yaml'),
    'old.yaml': block('# old.yaml'),
    'new.yaml': block('# new.yaml'),
  });

  test('the command shows the break', async () => {
    const output = await readersProject(schemas()).sh(block('agent-pact prove'), 1);
    expect(output).toBe(block('Breaking:'));
  });

  test('diff shows who breaks', async () => {
    const output = await readersProject(schemas()).sh(block('agent-pact diff'), 1);
    expect(output).toBe(block('The schema: changed.'));
  });

  test('the library prints what the comments say', async () => {
    const program = block('import { prove }');
    const comments = [...program.matchAll(/^console\.log.* \/\/ (.*\n)/gm)].map(([, text]) => text);
    expect(await readersProject(schemas()).program(program)).toBe(comments.join(''));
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
