import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

const line = { from: 'planner', to: 'worker', type: 'task', body: { title: 'a' } };
const traffic = { 'traffic/a.jsonl': `${JSON.stringify(line)}\n`.repeat(3) };

describePage('docs/contracts/infer.md', (block) => {
  test('the commands print and write each format', async () => {
    const project = readersProject(traffic);
    expect(await project.sh(block('agent-pact infer'))).toContain('"x-seen": 3');
    expect(project.read('schemas/planner/sends/task.schema.json')).toContain('"title"');
    expect(project.read('pacts/worker-planner.json')).toContain('"title"');
    expect(project.read('contracts/Task.ts')).toContain('title: z.string()');
  });

  test('the library gives the routes', async () => {
    const output = await readersProject(traffic).program(
      block('await infer'),
      'console.log(JSON.stringify(routes));',
    );
    expect(JSON.parse(output)).toMatchObject([{ messages: 3, schema: { required: ['title'] } }]);
  });
});
