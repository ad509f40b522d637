import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { generateDocs, generateZod } from '../../../src/entries/tools.ts';
import { agentPact, run } from '../../support/cli.ts';
import { projectWith, tsc } from '../../support/project.ts';

const closed = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const order = closed({ team: { type: 'integer', minimum: 1, maximum: 12, description: 'Agents' } });
const fleet = {
  'schemas/planner/sends/worker/order.schema.json': order,
  'schemas/tools/accepts/search.schema.json': closed({ id: { type: 'string', format: 'uuid' } }),
  'schemas/tools/sends/search.result.schema.json': { type: 'array', uniqueItems: true },
};
const HOSTILE = '*/ `${process.exit(9)}` "\'\n</table><script>|[x](http://x) ```';
const hostile = {
  'schemas/%2E.%2F..%2Fout%22%5D/sends/%2E%2E/%2E.%2F__proto__.schema.json': JSON.parse(
    JSON.stringify({
      ...closed({ [HOSTILE]: { enum: [HOSTILE, 'a'] }, PROTO: { $ref: '#/$defs/*~1 class' } }, []),
      description: HOSTILE,
      $defs: { '*/ class': { type: 'string', pattern: '^/\n`$', default: { PROTO: 1 } } },
    }).replaceAll('PROTO', '__proto__'),
  ),
};

describe('generate docs', () => {
  const generate = (cwd, ...flags) =>
    agentPact(['generate', 'docs', '--out', 'out', ...flags], { cwd });
  const read = (cwd, file) => readFileSync(join(cwd, 'out', file), 'utf8');

  test('writes the graph, and a page for each agent and contract', async () => {
    const cwd = projectWith(fleet);
    expect((await generate(cwd)).status).toBe(0);
    expect(read(cwd, 'index.md')).toContain('agent0 -->|"order"| agent2');
    expect(read(cwd, 'agents/planner.md')).toContain('[order](../contracts/order.md) | sends');
    const page = read(cwd, 'contracts/order.md');
    expect(page).toContain('| /team | integer | yes | at least 1; at most 12 | Agents |');
    expect(page).toMatch(/```json\n\{\n {2}"team": \d+\n\}\n```/);
    expect(page).toMatch(/`[\da-f]{64}`/);
  });

  test('the items of a list are neither required nor optional', () => {
    const schema = closed({ tags: { type: 'array', items: { type: 'string' } } }, []);
    const page = generateDocs({ schemas: [{ type: 'note', schema }] }).files.get(
      'contracts/note.md',
    );
    expect(page).toContain('| /tags | array | no |');
    expect(page).toContain('| /tags/\\* | string |  |');
  });

  test('--check fails on an edited or obsolete view, and the next run mends both', async () => {
    const cwd = projectWith({ ...fleet, 'out/notes.md': 'mine' });
    await generate(cwd);
    expect((await generate(cwd, '--check')).status).toBe(0);
    writeFileSync(join(cwd, 'out/contracts/order.md'), 'edited');
    rmSync(join(cwd, 'schemas/tools'), { recursive: true });

    const stale = await generate(cwd, '--check', '--json', '--junit', 'out/report.xml');
    expect(stale.status).toBe(1);
    expect(read(cwd, 'report.xml')).toMatch(/<failure [^>]*type="stale-view"/);
    expect(stale.json.findings.map(({ path }) => path)).toEqual(
      expect.arrayContaining(['/contracts/order.md', '/agents/tools.md']),
    );
    expect(read(cwd, 'contracts/order.md')).toBe('edited');

    await generate(cwd);
    expect((await generate(cwd, '--check')).status).toBe(0);
    expect(existsSync(join(cwd, 'out/agents/tools.md'))).toBe(false);
    expect(read(cwd, 'notes.md')).toBe('mine');
  });

  test('never overwrites a file that it did not write', async () => {
    const cwd = projectWith({ ...fleet, 'out/index.md': 'mine' });
    expect(await generate(cwd)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('index.md'),
    });
    expect(readdirSync(join(cwd, 'out'))).toEqual(['index.md']);
  });

  test('hostile names and descriptions stay text', async () => {
    const cwd = projectWith(hostile);
    const { json } = await generate(cwd, '--json');
    expect(json.files).toEqual([
      'agents/out.md',
      'agents/page.md',
      'contracts/proto.md',
      'index.md',
    ]);
    const [prose] = read(cwd, 'contracts/proto.md').split(/^`+json/m);
    expect(prose).not.toMatch(/[^\\]<script|[^\\]\[x|[^\\]`/);
    expect(read(cwd, 'index.md')).toContain('["..#47;..#47;out#34;#93;"]');
  });
});

describe('generate zod', () => {
  async function generated(files, script) {
    const cwd = projectWith(files);
    const { json } = await agentPact(['generate', 'zod', '--json'], { cwd });
    expect(await tsc(join(cwd, 'contracts'))).toMatchObject({ status: 0, stdout: '' });
    const program = `import * as c from './contracts/dist/index.js'; console.log(JSON.stringify(${script}))`;
    const output = await run(process.execPath, ['--input-type=module', '-e', program], { cwd });
    expect(output.stderr).toBe('');
    return { findings: json.findings, result: output.json };
  }

  test('gives schemas and contracts, and says what Zod cannot express', async () => {
    const { findings, result } = await generated(
      fleet,
      `[c.Order.safeParse({ team: 13 }).success, c.Search.safeParse({ id: 'x' }).success,
        c.orderContract.message.receive({ team: 3 }).ok, c.searchContract.response.receive([1, 1]).ok,
        c.SearchResult.safeParse([1, 1]).success, c.SearchResult.safeParse([1, 2]).success]`,
    );
    expect(result).toEqual([false, false, true, false, false, true]);
    expect(findings).toMatchObject([{ code: 'not-expressed', path: '/uniqueItems' }]);
  });

  test('a long chain of references is declared from its end', () => {
    const link = (n) => closed({ next: { $ref: `#/$defs/d${n}` } });
    const $defs = Object.fromEntries(
      Array.from({ length: 2000 }, (_, n) => [`d${n}`, link(n + 1)]),
    );
    const schema = { ...link(0), $defs: { ...$defs, d2000: { type: 'null' } } };
    const module = generateZod({ schemas: [{ type: 'chain', schema }] }).files.get('Chain.ts');
    expect(module?.match(/(?<=export const )\w+/g)?.slice(0, 2)).toEqual([
      'D2000Part',
      'D1999Part',
    ]);
    expect(module).not.toContain('z.lazy');
  });

  test('hostile names and descriptions stay text', async () => {
    const { result } = await generated(hostile, '[c.Proto.description, c.protoContract.type]');
    expect(result).toEqual([HOSTILE, '../__proto__']);
  });
});
