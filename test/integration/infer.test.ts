import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { projectWith, tsc } from '../support/project.ts';
import { shared } from '../support/shared.ts';

async function traffic(workload, megabytes, seed, rate) {
  const args = [workload, '--mb', megabytes, '--seed', seed, '--rate', rate, '--out', folderWith()];
  return (await run(process.execPath, [shared('tools/make-traffic.mjs'), ...args.map(String)]))
    .json;
}

const PLAIN_FAULTS = ['wrong type', 'missing field', 'unknown version'];
const PLAIN_CODES = ['wrong-type', 'number-as-string', 'missing-field', 'unknown-version'];

test.each([
  ['small', 0.4],
  ['medium', 2],
  ['large', 13],
])(
  'inferred from 1,000 %s messages, a schema accepts fresh ones and catches faults',
  async (workload, mb) => {
    const cwd = folderWith();
    const lines = readFileSync((await traffic(workload, mb, 1, 0)).file, 'utf8').split('\n');
    expect(lines.length).toBeGreaterThan(1000);
    const input = lines.slice(0, 1000).join('\n');
    expect((await agentPact(['infer', '-', '--out', 'schemas'], { cwd, input })).status).toBe(0);
    const replay = async ({ file }) => (await agentPact(['replay', file, '--json'], { cwd })).json;

    const fresh = await replay(await traffic(workload, mb, 2, 0));
    console.log(`${workload}: ${fresh.violations} of ${fresh.messages} fresh messages refused`);
    expect(fresh.unmatched).toBe(0);
    expect(fresh.violations / fresh.messages).toBeLessThanOrEqual(0.01);

    const faulty = await traffic(workload, mb, 3, 0.3);
    const { groups } = await replay(faulty);
    const caught = groups.filter(({ code }) => PLAIN_CODES.includes(code));
    expect(caught.reduce((sum, group) => sum + group.count, 0)).toBe(
      PLAIN_FAULTS.reduce((sum, kind) => sum + (faulty.kinds[kind] ?? 0), 0),
    );
  },
);

test('real MCP traffic gives pacts that it replays against, and Zod that compiles', async () => {
  const cwd = projectWith();
  const file = shared('data/mcp-filesystem/traffic.jsonl');
  await agentPact(['infer', file, '--format', 'pact', '--out', 'pacts'], { cwd });
  const pact = readFileSync(join(cwd, 'pacts/research-agent-filesystem.json'), 'utf8');
  expect(pact).not.toContain('/data/notes');
  const { json } = await agentPact(['replay', file, '--json'], { cwd });
  expect(json).toMatchObject({ messages: 29, violations: 0, unmatched: 0 });

  await agentPact(['infer', file, '--format', 'zod', '--out', 'contracts'], { cwd });
  expect(await tsc(join(cwd, 'contracts'))).toMatchObject({ status: 0, stdout: '' });
  expect((await agentPact(['infer', file, '--out', 'contracts'], { cwd })).status).toBe(2);

  const index = readFileSync(join(cwd, 'contracts/index.ts'), 'utf8');
  const overwrite = ['infer', '-', '--format', 'zod', '--out', 'contracts', '--force'];
  expect((await agentPact(overwrite, { cwd, input: '' })).status).toBe(3);
  expect(readFileSync(join(cwd, 'contracts/index.ts'), 'utf8')).toBe(index);
});
