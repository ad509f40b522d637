import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

const plan = { type: 'object', properties: { goal: { type: 'string' } }, required: ['goal'] };
const files = {
  'pacts/.gitkeep': '',
  'schemas/planner/sends/plan.schema.json': plan,
  'handoffs/plan.schema.json': plan,
};

describePage('docs/contracts/generate.md', (block) => {
  test('the commands write the views, and the library finds them up to date', async () => {
    const project = readersProject(files);
    expect(await project.sh(block('agent-pact generate'))).toContain('contracts is up to date');
    expect(project.read('docs/contracts/contracts/plan.md')).toContain('| /goal | string | yes |');
    expect(project.read('shared/Plan.ts')).toContain('export const planContract');
    expect(await project.program(block('writeViews'), 'console.log(ok, findings);')).toBe(
      'true []\n',
    );
  });
});
