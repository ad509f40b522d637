import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

const line = { from: 'planner', to: 'worker', type: 'task', body: { title: 'a' } };
const traffic = { 'traffic/a.jsonl': `${JSON.stringify(line)}\n`.repeat(3) };
const plan = { type: 'object', properties: { goal: { type: 'string' } }, required: ['goal'] };
const schemas = {
  'pacts/.gitkeep': '',
  'schemas/planner/sends/plan.schema.json': plan,
  'handoffs/plan.schema.json': plan,
};

describePage('docs/contracts/infer.md', (block) => {
  test('the commands print and write each format', async () => {
    const project = readersProject(traffic);
    expect(await project.sh(block('agent-pact infer'))).toContain('"x-seen": 3');
    expect(project.read('schemas/planner/sends/task.schema.json')).toContain('"title"');
    expect(project.read('pacts/worker-planner.json')).toContain('"title"');
    expect(project.read('contracts/Task.ts')).toContain('title: z.string()');
  });

  test('the commands write the views, and the library finds them up to date', async () => {
    const project = readersProject({ ...traffic, ...schemas });
    expect(await project.sh(block('agent-pact generate'))).toContain('contracts is up to date');
    expect(project.read('docs/contracts/contracts/plan.md')).toContain('| /goal | string | yes |');
    expect(project.read('shared/Plan.ts')).toContain('export const planContract');
    const output = await project.program(
      block('writeViews'),
      'console.log(JSON.stringify({ routes, ok, findings }));',
    );
    expect(JSON.parse(output)).toMatchObject({
      routes: [{ messages: 3, schema: { required: ['title'] } }],
      ok: true,
      findings: [],
    });
  });
});
