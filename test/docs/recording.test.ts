import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recorded } from '../support/recording.ts';
import { describePage, readersProject } from './page.ts';

const IMPORT = "import { createRecorder } from 'agent-pact';";

async function recordedBy(...parts: string[]) {
  const project = readersProject();
  await project.program(...parts);
  return recorded(join(project.folder, 'traffic'));
}

describePage('docs/production/recording.md', (block) => {
  test('a recorded message is on disk when the program has ended', async () => {
    expect(await recordedBy('const body = { amount: 5 };', block('createAgent'))).toMatchObject([
      { from: 'orchestrator', to: 'billing-agent', type: 'billing.request', body: { amount: 5 } },
    ]);
  });

  test('the recorder writes the line that is shown', async () => {
    const shown = block('"callId"').trim();
    const { redacted: _, masked: __, ...message } = JSON.parse(shown);
    const [line] = await recordedBy(
      IMPORT,
      `createRecorder({ dir: 'traffic' }).record(${JSON.stringify(message)});`,
    );
    expect(line.body.apiKey).toMatch(/^(?!xqzvhk)[a-z]{6}$/);
    expect(JSON.stringify(line).replace(line.body.apiKey, 'xqzvhk')).toBe(shown);
  });

  test('places are redacted and kept', async () => {
    const body = {
      customers: [{ name: 'Ann', address: 'b' }],
      support: { email: 'a@example.com' },
    };
    const message = JSON.stringify({ from: 'a', to: 'b', type: 't', body });
    expect(await recordedBy(IMPORT, block('keep:'), `recorder.record(${message});`)).toMatchObject([
      { body: { support: body.support }, redacted: ['/customers/0/name', '/customers/0/address'] },
    ]);
  });

  test('replay reports the gap', async () => {
    const project = readersProject({
      'traffic/a.jsonl': block('"gap"'),
      'schemas/billing/accepts/quote.schema.json': {},
    });
    expect(await project.sh('agent-pact replay traffic', 3)).toContain(
      '12 messages that a recorder lost',
    );
  });
});
