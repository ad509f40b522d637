import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createRecorder } from '../../src/traffic/sinks/file-recorder.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { recorded } from '../support/recording.ts';
import { shared } from '../support/shared.ts';

const MODELS = ['gpt-4o', 'gpt-4.1', 'qwen2.5-7b', 'toolorchestra'];
/** The only personal data of the known kinds in these conversations. */
const EMAIL = /[\w.+-]+@[\w-]+(?:\.[a-z]+)+/gi;

const linesOf = (model: string) =>
  gunzipSync(readFileSync(shared(`data/tau/airline-${model}.jsonl.gz`)))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

async function record(lines, cwd = folderWith()) {
  const recorder = createRecorder({ dir: join(cwd, 'traffic') });
  for (const line of lines) recorder.record(line);
  await recorder.close();
  return recorded(join(cwd, 'traffic'));
}

test.each(MODELS)(
  'masking changes only the e-mail addresses of %s, each in one way',
  async (model) => {
    const lines = linesOf(model);
    const [before, after] = [lines, await record(lines)].map((all) =>
      all.map(({ body }) => JSON.stringify(body)).join('\n'),
    );
    const blanked = (text: string) => text.replace(EMAIL, ({ length }) => '@'.repeat(length));
    expect(blanked(after).split('\n')).toEqual(blanked(before).split('\n'));
    const [addresses, masks] = [before.match(EMAIL)!, after.match(EMAIL)!];
    const known = new Set(addresses);
    expect(masks.filter((mask) => known.has(mask))).toEqual([]);
    const pairs = new Set(addresses.map((address, index) => `${address} ${masks[index]}`));
    expect([pairs.size, new Set(masks).size]).toEqual([known.size, known.size]);
  },
);

const USER = {
  type: 'object',
  properties: {
    email: { type: 'string', format: 'email', maxLength: 60 },
    dob: { format: 'date' },
  },
  required: ['email'],
};

/** Ways to break a body, in a masked value and beside one. */
const FAULTS = [
  (body, key) => ({ ...body, [key]: [body[key]] }),
  (body, key) => ({ ...body, [key]: undefined }),
  (body, key) => ({ ...body, [key]: undefined, [key.toUpperCase()]: body[key] }),
  (body, key) => ({ ...body, [key]: `${body[key]} or ann@example.com` }),
  (body, key) => ({ ...body, [key]: `${'a'.repeat(50)}@example.com` }),
  (body) => ({ ...body, dob: 'ann@example.com', cabin: 'ann@example.com' }),
  (body) => body,
];

test('replay finds the same planted violations before and after masking', async () => {
  const { tools } = JSON.parse(readFileSync(shared('data/tau/tools-airline-tau1.json'), 'utf8'));
  const all = linesOf('gpt-4o');
  const { from, to } = all.find(({ type }) => type === 'get_user_details');
  const lines = all.map((line, index) => {
    const key = line.body?.email ? 'email' : Object.keys(line.body ?? {})[0];
    const isBreakable = key && typeof line.body === 'object' && !Array.isArray(line.body);
    return isBreakable ? { ...line, body: FAULTS[index % FAULTS.length](line.body, key) } : line;
  });
  const cwd = folderWith({
    ...Object.fromEntries(
      tools.map(({ name, inputSchema }) => [
        `schemas/${to}/accepts/${name}.schema.json`,
        inputSchema,
      ]),
    ),
    [`schemas/${from}/accepts/get_user_details.result.schema.json`]: USER,
    'plain.jsonl': lines.map((line) => JSON.stringify(line)).join('\n'),
  });
  await record(lines, cwd);
  const found = async (path: string) => {
    const { json } = await agentPact(['replay', path, '--json'], { cwd });
    return json.groups.map((group) => `${group.type} ${group.path} ${group.code} ${group.count}`);
  };
  const [before, after] = [await found('plain.jsonl'), await found('traffic')];
  expect(after).toEqual(before);
  expect(before.filter((group) => group.includes(' /email ')).length).toBeGreaterThan(3);
  expect(before.length).toBeGreaterThan(30);
});
