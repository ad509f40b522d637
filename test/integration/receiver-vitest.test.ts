import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPacts } from '../../src/contracts/pact/read-pacts.ts';
import { agentPact, ROOT, run } from '../support/cli.ts';
import { projectWith } from '../support/project.ts';

const HEAD = `
import { contract } from 'agent-pact';
import { receiver } from 'agent-pact/vitest';
import { afterEach, describe, onTestFinished, test } from 'vitest';
const record = (type, { id = 1, required = ['id'] } = {}) =>
  receiver('billing').expects(
    contract(type, { type: 'object', properties: { id: { type: 'integer' } }, required }),
    { from: 'shop', examples: [{ id }] },
    () => {},
  );
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
`;

const recording = (...types) =>
  HEAD + types.map((type) => `test('${type}', () => record('${type}'));`).join('\n');
const plain = (code) => `import { test } from 'vitest'; test('plain', () => { ${code} });`;
const configWith = (test = {}) => `
import { agentPact } from 'agent-pact/vitest-plugin';
export default { plugins: [agentPact()], test: ${JSON.stringify(test)} };`;

function project(files) {
  const cwd = projectWith(files);
  const interactions = () =>
    readPacts(join(cwd, 'pacts'), { optional: true }).flatMap((pact) => pact.interactions);
  return {
    cwd,
    interactions,
    types: () => interactions().map(({ type }) => type),
    write: (name, text) => writeFileSync(join(cwd, name), text),
    text: () => readFileSync(join(cwd, 'pacts/billing-shop.json'), 'utf8'),
    vitest: (...args) =>
      run(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...args], {
        cwd,
        env: { TMPDIR: cwd, NO_COLOR: '1' },
      }),
  };
}

test('4 workers lose none of 100 interactions, and write the bytes that one worker writes', async () => {
  const files = [0, 1, 2, 3].map((file) => {
    const types = Array.from({ length: 25 }, (_, index) => `t${index}.${file}`);
    const common = `test('shared', () => record('shared', { id: ${file} }));`;
    return [`${file}.test.js`, recording(...types) + common];
  });
  const fleet = project(Object.fromEntries(files));
  expect((await fleet.vitest('--maxWorkers=4')).status).toBe(0);
  expect(fleet.types()).toHaveLength(101);
  expect(fleet.interactions()[0].message.examples).toEqual([0, 1, 2, 3].map((id) => ({ id })));
  expect(readdirSync(join(fleet.cwd, 'pacts'))).toEqual(['billing-shop.json']);

  const parallel = fleet.text();
  rmSync(join(fleet.cwd, 'pacts'), { recursive: true });
  await fleet.vitest('--maxWorkers=1', '--pool=threads', '--no-isolate', '--sequence.shuffle');
  expect(fleet.text()).toBe(parallel);
});

test('a test that does not pass adds nothing, however late it fails', async () => {
  const fleet = project({
    'a.test.js': `${HEAD}
      test('later', async () => { await record('later'); throw new Error('later'); });
      test('finished', async () => { onTestFinished(() => { throw new Error('no'); }); await record('finished'); });
      test('skips', async ({ skip }) => { await record('skips'); skip(); });
      test.fails('fails', async () => { await record('fails'); throw new Error('no'); });
      test('retries', { retry: 1 }, async ({ task }) => {
        await record('try' + task.result.retryCount);
        if (task.result.retryCount === 0) throw new Error('no');
      });
      test('unawaited', () => {
        receiver('billing').expects(contract('unawaited', true), { from: 'shop' }, () => pause(3000));
      });
      describe('hook', () => {
        afterEach(() => { throw new Error('no'); });
        test('hook', () => record('hook'));
      });
      test.concurrent('slow', async () => { await pause(5); await record('slow'); throw new Error('no'); });
      test.concurrent('other', () => pause(50));
      test('passes', () => record('passes'));`,
    'b.test.js': `${HEAD}
      for (const ms of [1, 20]) test.concurrent('c', async () => { await pause(ms); await record('c' + ms); });`,
  });
  const { stderr } = await fleet.vitest();
  expect(fleet.types()).toEqual(['c1', 'c20', 'passes', 'try1']);
  expect(stderr).toContain('Await or return its promise');
});

describe.each([
  ['without configuration', {}],
  ['with the plugin', { 'vitest.config.js': configWith() }],
])('%s', (_, config) => {
  test('a renamed interaction goes after a green, full run, and not before', async () => {
    const fleet = project({
      ...config,
      's.json': true,
      'a.test.js': recording('old', 'kept'),
      'b.test.js': recording('b'),
    });
    await fleet.vitest();
    const flags = '--receiver billing --sender shop --type theirs --schema s.json';
    await agentPact(['expect', ...flags.split(' ')], fleet);
    fleet.write('a.test.js', recording('new', 'kept'));

    for (const narrowed of ['a.test.js', '--testNamePattern=new', '--shard=1/2'])
      await fleet.vitest(narrowed);
    fleet.write('c.test.js', plain('throw new Error()'));
    expect((await fleet.vitest()).status).toBe(1);
    expect(fleet.types()).toEqual(['b', 'kept', 'new', 'old', 'theirs']);

    for (const name of ['b.test.js', 'c.test.js']) rmSync(join(fleet.cwd, name));
    expect((await fleet.vitest()).status).toBe(0);
    expect(fleet.types()).toEqual(['kept', 'new', 'theirs']);
  });

  test('two files that expect different things of one interaction fail the run', async () => {
    const loose = `${HEAD} test('b', () => record('one', { required: [] }));`;
    const { status, stderr } = await project({
      ...config,
      'a.test.js': recording('one'),
      'b.test.js': loose,
    }).vitest();
    expect(stderr).toContain('expect different things of one');
    expect(status).toBe(1);
  });
});

test('the plugin works across projects, and spares the file of a skipped test', async () => {
  const projects = ['a', 'b'].map((name) => ({
    extends: true,
    test: { name, include: [`${name}*.test.js`] },
  }));
  const fleet = project({
    'vitest.config.js': configWith({ projects }),
    'a.test.js': recording('gone'),
    'b.test.js': recording('skipped', 'b'),
  });
  await fleet.vitest();
  fleet.write('a.test.js', plain(''));
  fleet.write(
    'b.test.js',
    recording('skipped', 'b').replace("test('skipped", "test.skip('skipped"),
  );
  const { stderr } = await fleet.vitest('--reporter=json');
  expect(stderr).toContain('dropped gone');
  expect(fleet.types()).toEqual(['b', 'skipped']);
});
