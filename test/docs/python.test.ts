import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { ROOT } from '../support/cli.ts';
import { describePage, readersProject, VITEST } from './page.ts';

/** A reader's project, whose `python3` has the packages. */
function pythonProject(files, variables = {}) {
  const project = readersProject(files, variables);
  const python = process.env.TEST_PYTHON;
  if (python)
    project.env.PATH = project.env.PATH.replace(
      delimiter,
      `${delimiter}${dirname(python)}${delimiter}`,
    );
  return project;
}

const recorded = (...bodies) =>
  bodies
    .map(
      (body) =>
        `${JSON.stringify({ from: 'shop', to: 'billing', type: 'billing.request', body })}\n`,
    )
    .join('');

test('init gives a project with Pydantic a model and a handler, and has CI install its packages', async () => {
  const project = pythonProject({ 'requirements.txt': 'pydantic\npytest\n' });
  await project.sh('agent-pact init && python3 -m pytest -q contracts');
  expect(project.read('pacts/billing-agent-orchestrator.json')).toContain('x-agent-pact-pydantic');
  expect(project.read('.github/workflows/contracts.yml')).toContain(
    'pip install -r requirements.txt pytest',
  );
});

describePage('docs/contracts/python.md', (block) => {
  test('a handler that crashes on None fails, and its model judges traffic', async () => {
    const project = pythonProject({
      'billing.py': block('class Invoice'),
      'receiver.mjs': block('createInterface'),
      'traffic/a.jsonl': recorded({ amount: '19.90' }, { amount: '0' }),
    });
    const expecting = block('agent-pact expect').trim();
    const failed = await project.sh(expecting, 1);
    expect(failed).toMatch(/\/note absent: AttributeError: 'NoneType'/);
    expect(failed).toMatch(/\n +\| +return invoice\.note\.strip\(\)\n/);
    expect(await project.sh('ls')).not.toContain('pacts');
    await project.sh(`${expecting} --skip /note`);

    expect(await project.sh(block('agent-pact schema'))).toContain('Compatible');
    const sent = JSON.parse(project.read('schemas/shop/sends/billing.request.schema.json'));
    expect(sent).toMatchObject({ required: ['amount', 'note'], additionalProperties: false });

    await project.sh('rm -r schemas');
    expect(await project.sh(block('agent-pact replay'), 1)).toMatch(/\/amount +is too small/);
    const byCommand = 'agent-pact replay traffic --receiver billing --command "node receiver.mjs"';
    expect(await project.sh(byCommand, 1)).toContain('its validator rejects it');
  });
});

describePage('examples/python-receiver/README.md', (block) => {
  test('a Python receiver, a Python MCP server and a TypeScript sender go through the gate', async () => {
    const names = ['billing.py', 'pricing.py', 'shop.test.ts', 'test_billing.py'];
    const read = (name) => readFileSync(join(ROOT, 'examples/python-receiver', name), 'utf8');
    const { url } = await startTestBroker();
    const project = pythonProject(
      {
        ...Object.fromEntries(names.map((name) => [name, read(name)])),
        'node_modules/.bin/vitest': `#!/bin/sh\nexec node "${VITEST}" "$@" --pool=threads`,
      },
      { PACT_BROKER_BASE_URL: url },
    );
    await project.sh(block('pytest'));
    await project.sh(block('vitest'));
    const [validate, ask] = block('verify-receiver').trim().split('\n');
    expect(await project.sh(ask, 3)).toContain('/customerId');
    expect(await project.sh(`${validate}\n${ask}`)).toContain('Yes');

    writeFileSync(
      join(project.folder, 'billing.py'),
      read('billing.py').replace('(invoice.note or "")', 'invoice.note'),
    );
    expect(await project.sh('python3 -m pytest -q', 1)).toContain(
      "'NoneType' object has no attribute 'strip'",
    );
    // Code that is not yet published goes by the pacts on disk.
    const unpublished = validate.replace(/ --receiver-version 1| --publish/g, '');
    expect(await project.sh(unpublished, 1)).toMatch(
      /makes the code of billing fail: AttributeError.*\n +\| Traceback/,
    );
  });
});
