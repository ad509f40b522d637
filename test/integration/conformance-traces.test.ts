import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { recorded } from '../support/recording.ts';
import { readJsonLines, shared } from '../support/shared.ts';

// Traces that real libraries wrote, each with the calls and handoffs that a person found in it.
const expectations = readJsonLines(shared('data/traces/expected.jsonl'));

test.for(expectations)('$file gives its calls and handoffs', async ({ file, calls, handoffs }) => {
  const cwd = folderWith({});
  const result = await agentPact(['record', 'import', shared('data/traces/files', file)], { cwd });
  expect(result.status).toBe(0);
  const lines = recorded(join(cwd, 'traffic'));
  const sent = lines.filter(({ side, type }) => side === 'sender' && type !== 'user.message');
  const transfers = sent.filter(({ type }) => type.startsWith('transfer_to_'));
  expect(transfers.map(({ from, to }) => ({ from, to }))).toEqual(handoffs);

  const left = new Set(sent.filter((line) => !transfers.includes(line)));
  for (const { tool, arguments: body, agent, hasResult, error } of calls) {
    const call = [...left].find((line) => line.type === tool && isDeepStrictEqual(line.body, body));
    expect(call, `${tool} ${JSON.stringify(body)}`).toMatchObject({
      from: agent ?? expect.any(String),
      callId: expect.any(String),
      conversationId: expect.any(String),
    });
    left.delete(call);
    const answers = lines.filter(
      ({ side, callId }) => side === 'receiver' && callId === call.callId,
    );
    expect(answers.map(({ type }) => type)).toEqual(
      hasResult ? [`${tool}.${error ? 'error' : 'result'}`] : [],
    );
  }
  expect([...left]).toEqual([]);
});
