// Rules, conversations, shifts and mining, on a support agent's traffic.
import assert from 'node:assert/strict';
import { writeSupportDesk } from '../replay/support-desk.js';

function onSupportDesk(line, status, check) {
  const args = [...line.split(' '), '--json'];
  return {
    name: `agent-pact ${line}`,
    covers: [`agent-pact ${args[0]}`],
    size: 2000,
    unit: 'messages',
    prepare(messages, folder) {
      writeSupportDesk(folder, messages);
      return {
        args,
        // The first planted fault is in the 501st conversation.
        status: messages > 2500 ? status : 0,
        check: (stdout) => check(JSON.parse(stdout), messages),
      };
    },
  };
}

export default [
  onSupportDesk('replay traffic.jsonl', 1, (report, messages) =>
    assert.equal(report.messages, messages),
  ),
  onSupportDesk('replay traffic.jsonl --baseline traffic.jsonl', 1, ({ shifts }) =>
    assert.deepEqual(shifts, []),
  ),
  onSupportDesk('infer traffic.jsonl --rules', 0, ({ routes }) =>
    assert.ok(routes.some(({ rules }) => rules?.includes('self.orderId == request.orderId'))),
  ),
];
