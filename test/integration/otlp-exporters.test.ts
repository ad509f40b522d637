// Real agents send through real exporters, and replay finds their faults with no contract written.
// TEST_PYTHON names a Python with the packages that .ci/run installs.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, run } from '../support/cli.ts';
import { startListener } from '../support/otlp-listener.ts';
import { recorded, replayed } from '../support/recording.ts';

const PYTHON = process.env.TEST_PYTHON ?? 'python3';
const peer = (name: string) => join(ROOT, 'test/peers', name);

test.each([
  ['LangGraph over HTTP', PYTHON, [peer('langgraph-agent.py'), 'http']],
  ['LangGraph over gRPC', PYTHON, [peer('langgraph-agent.py'), 'grpc']],
  ['the AI SDK over HTTP', process.execPath, [peer('ai-sdk-agent.js')]],
])('%s', async (_, program, args) => {
  const { url, cwd, dir, stop } = await startListener();
  const agent = await run(program, args, { env: { OTEL_EXPORTER_OTLP_ENDPOINT: url } });
  expect(agent.status, agent.stderr).toBe(0);
  expect(await stop()).toMatchObject({ status: 0, stderr: expect.stringMatching(/^Recorded/) });

  const lines = recorded(dir);
  const calls = lines.filter(({ type }) => type === 'refund');
  expect(calls.map(({ callId }) => callId).toSorted()).toEqual(
    [0, 1, 2, 3].map((n) => `call-${n}`),
  );
  expect([...new Set(lines.map((line) => line.conversationId))]).toEqual([expect.any(String)]);
  const { status, groups } = await replayed(cwd);
  expect(groups.toSorted()).toEqual([
    'refund /cents wrong-type',
    'refund /order missing-field',
    'refund /reason not-in-enum',
  ]);
  expect(status).toBe(1);
});
