import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/conversations.md', (block) => {
  test('a test asserts on a trajectory', async () => {
    const [imports, ...statements] = block('agent-pact/testing').split('\n');
    const output = await readersProject().program(
      imports!,
      'const expect = (ok: boolean, text: string) => ({ toBe: (_: true) => console.log(ok, text) });',
      ...statements,
    );
    expect(output).toContain(
      'true { each: cancel_order, grounded: [/orderId] }  holds for 1 message',
    );
  });
});
