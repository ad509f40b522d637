import { test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

const ROUTE = { from: 'orchestrator', to: 'billing', type: 'billing.request' };

const traffic = (unit: number) =>
  Array.from({ length: 50 }, (_, index) => ({ amount: (1000 + ((index * 37) % 900)) / unit }))
    .map((body) => `${JSON.stringify({ ...ROUTE, body })}\n`)
    .join('');

describePage('docs/production/shifts.md', (block) => {
  test('the command shows the change of unit', async () => {
    const [command, ...shown] = block('--baseline').split('\n');
    const project = readersProject({
      'traffic/last-week/all.jsonl': traffic(1),
      'traffic/today/all.jsonl': traffic(100),
    });
    expectShown(await project.sh(command!.slice(2)), shown.join('\n'));
  });

  test('the contract carries what its receiver asks for', async () => {
    const printing = 'console.log(request.message.accepted().failOnShift?.join());';
    expectShown(
      await readersProject().program(block('failOnShift'), printing),
      'placeholder,scale',
    );
  });
});
