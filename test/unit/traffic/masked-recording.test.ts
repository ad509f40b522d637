import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRecorder } from '../../../src/traffic/sinks/file-recorder.ts';
import { agentPact, ROOT, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { recorded, recordingFiles, replayed } from '../../support/recording.ts';

const ROUTE = { from: 'shop', to: 'billing', type: 'quote' };
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const accepting = (schema) => ({ 'schemas/billing/accepts/quote.schema.json': schema });
const urlOf = (file) => pathToFileURL(join(ROOT, file)).href;

/** Records into `traffic` in a new folder with these files. */
async function recordIn(files, bodies, options = {}) {
  const cwd = folderWith(files);
  const dir = join(cwd, 'traffic');
  const recorder = createRecorder({ dir, ...options });
  for (const body of bodies) recorder.record({ ...ROUTE, body });
  await recorder.close();
  return { cwd, dir, stats: recorder.stats() };
}

test('a message with three errors shows all three once it is recorded', async () => {
  const schema = object({
    auth: object({ user: { type: 'string' } }, { required: ['user'] }),
    token: { enum: ['ETH', 'BTC'] },
    notes: { type: 'string', maxLength: 5000 },
  });
  const notes = `secret: patience ${'word '.repeat(1100)}`;
  const { cwd } = await recordIn(accepting(schema), [{ auth: { user: 7 }, token: 'XRP', notes }]);
  const { status, groups } = await replayed(cwd);
  expect([status, groups.map((group) => group.split(' ')[1]).toSorted()]).toEqual([
    1,
    ['/auth/user', '/notes', '/token'],
  ]);
});

test('replay names what a mask hides, and the route holds', async () => {
  const key = { type: 'string', pattern: '^sk-', minLength: 4 };
  const schema = object({ keys: { items: object({ apiKey: key }) }, pwd: { pattern: '^\\d+$' } });
  const bodies = [{}, { pwd: '123' }, { keys: [{}, { apiKey: 'sk-abc' }] }];
  const { cwd } = await recordIn(accepting(schema), bodies);
  const { status, json } = await agentPact(['replay', 'traffic', '--json'], { cwd });
  expect([status, json.groups, json.routes[0].hidden]).toEqual([
    0,
    [],
    [{ path: '/keys/*/apiKey', constraint: 'pattern' }],
  ]);
});

test('a body that is one masked text is checked', async () => {
  const { cwd } = await recordIn(accepting({ type: 'string', maxLength: 20 }), ['ann@example.com']);
  expect(await replayed(cwd)).toMatchObject({ status: 0, groups: [] });
});

test('a place that was redacted without a mask stays unchecked', async () => {
  const line = { ...ROUTE, body: { auth: '[REDACTED]' }, redacted: ['/auth'] };
  const schema = object({ auth: object({}), pwd: { type: 'number' } });
  const cwd = folderWith({ ...accepting(schema), 'traffic/old.jsonl': JSON.stringify(line) });
  const recorder = createRecorder({ dir: join(cwd, 'traffic') });
  recorder.record({ ...ROUTE, body: { pwd: 'gone' }, redacted: ['/pwd'] });
  recorder.record({ ...ROUTE, body: { pwd: '[REDACTED]' } });
  await recorder.close();
  expect(await replayed(cwd)).toMatchObject({ status: 0, messages: 3, groups: [] });
});

test("a contract's rule about the whole message holds for one with an e-mail address", async () => {
  const contracts = `
    import { z } from '${urlOf('node_modules/zod/index.js')}';
    import { contract } from '${urlOf('dist/index.js')}';
    const email = z.email().refine((address) => address.endsWith('@example.com'));
    const quote = z.object({ email, least: z.number(), most: z.number() });
    export default contract('quote', quote.refine(({ least, most }) => least <= most));`;
  const bodies = [1, 3].map((least) => ({ email: 'ann@example.com', least, most: 2 }));
  const { cwd } = await recordIn({ 'contracts.mjs': contracts }, bodies);
  const flags = ['--contracts', 'contracts.mjs', '--json'];
  const { status, json } = await agentPact(['replay', 'traffic', ...flags], { cwd });
  expect([status, json.routes[0].hidden]).toEqual([
    1,
    [{ path: '/email', constraint: 'refinement' }],
  ]);
  expect(json.groups).toMatchObject([
    { path: '', count: 1, fix: expect.stringContaining('/email') },
  ]);
});

test('no report names a person or a card that stood as a key', async () => {
  const body = { sku: 'a', 'Ann Lee': 1, '4111 1111 1111 1111': 1 };
  const cwd = folderWith({
    ...accepting(object({ sku: {} }, { additionalProperties: false })),
    'app.jsonl': JSON.stringify({ ...ROUTE, body }),
  });
  const { json, stdout } = await agentPact(['replay', 'app.jsonl', '--drift', '--json'], { cwd });
  expect(json.groups).toMatchObject([{ path: '/*', code: 'extra-field' }]);
  expect(stdout).not.toMatch(/Ann|4111/);
});

test('infer learns types and formats from masks, and no values', async () => {
  const bodies = Array.from({ length: 40 }, (_, index) => ({
    email: `ann${index}@example.com`,
    auth: { kind: index % 2 ? 'staff' : 'guest', ttl: 60 },
    seen: { [`sk-${'Zq'.repeat(12)}`]: true },
  }));
  const { cwd } = await recordIn({}, bodies);
  const { json } = await agentPact(['infer', 'traffic', '--json'], { cwd });
  const { email, auth, seen } = json.routes[0].schema.properties;
  expect([email.format, auth.properties.ttl.type]).toEqual(['email', 'integer']);
  expect([auth.properties.kind.type, auth.properties.kind.enum]).toEqual(['string', undefined]);
  expect(seen.properties).toBeUndefined();
});

test('processes that begin a folder together make equal masks, by a key of their own', async () => {
  const cwd = folderWith();
  const script = `
    import { createRecorder } from '${urlOf('dist/index.js')}';
    createRecorder({ dir: 'traffic' }).record({ ...${JSON.stringify(ROUTE)}, body: 'ann@example.com' });`;
  const record = () => run(process.execPath, ['--input-type=module', '-e', script], { cwd });
  await Promise.all([record(), record(), record()]);
  const dir = join(cwd, 'traffic');
  const masks = recorded(dir).map(({ body }) => body);
  const other = await recordIn({}, ['ann@example.com']);
  expect([masks.length, new Set(masks).size]).toEqual([3, 1]);
  expect(recorded(other.dir)[0].body).not.toBe(masks[0]);

  const keyFile = join(dir, '.mask-key');
  const key = readFileSync(keyFile, 'utf8').slice(0, 64);
  for (const file of recordingFiles(dir)) expect(readFileSync(file, 'utf8')).not.toContain(key);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  await run('git', ['init', '-q'], { cwd });
  expect((await run('git', ['status', '--porcelain'], { cwd })).stdout).toBe('');
});

test('a key that is given makes equal masks in any folder, and is not stored', async () => {
  const maskKey = 'a key for many machines';
  const byOption = await recordIn({}, ['ann@example.com'], { maskKey });
  vi.stubEnv('AGENT_PACT_MASK_KEY', maskKey);
  onTestFinished(() => void vi.unstubAllEnvs());
  const byVariable = await recordIn({}, ['ann@example.com']);
  expect(recorded(byOption.dir)[0].body).toBe(recorded(byVariable.dir)[0].body);
  expect(statSync(join(byOption.dir, '.mask-key'), { throwIfNoEntry: false })).toBeUndefined();
});

test('text in binary data is masked, in each form that it takes', async () => {
  const text = 'é DB_PASSWORD=hunter2\nend';
  const bytes = Buffer.from(text);
  const { dir } = await recordIn({}, [bytes, bytes.toJSON(), new Uint8Array(bytes)]);
  const texts = recorded(dir).map(({ body }) =>
    Buffer.from(body.data ?? Object.values(body)).toString(),
  );
  expect(texts).toEqual(
    Array(3).fill(expect.stringMatching(/^é DB_PASSWORD=(?!hunter)\w{7}\nend$/)),
  );
});

test('large binary data is left out, and the rest of its message is checked', async () => {
  const schema = object({ image: object({}), sku: { type: 'string' } });
  const { cwd, dir } = await recordIn(accepting(schema), [
    { image: new Uint8Array(1.5e6), sku: {} },
  ]);
  expect(recorded(dir)).toMatchObject([
    { body: { image: '[1500000 bytes left out]' }, redacted: ['/image'] },
  ]);
  expect((await replayed(cwd)).groups).toEqual(['quote /sku wrong-type']);
});

test('a message that replay would refuse is counted as dropped', async () => {
  const deep = JSON.parse(`${'['.repeat(257)}${']'.repeat(257)}`);
  const bodies = ['é'.repeat(9e6), deep, deep[0]];
  const { cwd, stats } = await recordIn(accepting({}), bodies, { onError() {} });
  expect(stats).toMatchObject({ written: 1, dropped: 2 });
  expect((await replayed(cwd)).messages).toBe(1);
});

test('a folder that cannot hold the key harms nobody', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const recorder = createRecorder({ dir: join(folderWith({ file: '' }), 'file/a'), onError() {} });
  recorder.record({ ...ROUTE, body: { password: 'hunter2' } });
  await recorder.close();
  expect(recorder.stats()).toMatchObject({ written: 0, dropped: 1 });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('.mask-key'));
});

test('a recorder flushes while timers are faked', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  expect((await recordIn({}, [1, 2])).stats.written).toBe(2);
});
