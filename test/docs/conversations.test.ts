import { expect, test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

describePage('docs/production/conversations.md', (block) => {
  test('the rules find a made-up id', async () => {
    const lines = [
      { from: 'user', to: 'support', type: 'user.message', body: 'Where is my order?' },
      { from: 'support', to: 'orders', type: 'get_order', body: { orderId: 'A-1' }, callId: '1' },
      { from: 'orders', to: 'support', type: 'get_order.error', body: 'No A-1', callId: '1' },
    ].map((line, n) =>
      JSON.stringify({ ...line, time: `2027-01-02T09:30:0${n}Z`, conversationId: 'c' }),
    );
    const project = readersProject({
      'agent-pact.yaml': block('atMost'),
      'traffic/a.jsonl': lines.join('\n'),
    });
    const [command, ...shown] = block('$ agent-pact').split('\n');
    expectShown(await project.sh(command!.slice('$ '.length), 1), shown.join('\n'));
  });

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
