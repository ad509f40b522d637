import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evidence } from '../../../src/entries/tools.ts';
import { fixture, returning } from '../../../src/authoring/evidence/rules/rule.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { folderWith } from '../../support/folder.ts';
import { Dice, seeds } from '../../support/random-schema.ts';
import { content, shopDocument } from './shop.ts';

const TEXT = { type: 'string' };
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const reply = (type: string, body: unknown, more = {}) => ({
  from: 'api',
  to: 'app',
  type,
  body,
  ...more,
});
const request = (type: string, body: unknown, more = {}) => ({
  from: 'app',
  to: 'api',
  type,
  body,
  ...more,
});

function recorded(document: object, lines: unknown[], options = {}) {
  const folder = folderWith({
    'a.jsonl': lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  });
  return evidence(document, { recordings: join(folder, 'a.jsonl'), ...options });
}

async function hold(schema: any, bodies: unknown[], schemas = {}, options = {}) {
  const { document } = fixture(returning(schema), { components: { schemas } });
  const report = await recorded(
    document,
    bodies.map((body) => reply('GET /pets.result', body)),
    options,
  );
  const marks = Object.fromEntries(
    report.operations[0]!.fields.map(({ path, status }) => [path, status]),
  );
  return { ...report, marks, output: report.tools?.mcp[0]?.outputSchema as any };
}

test('marks fields through allOf, recursion and records, and never names a key of a record', async () => {
  const schemas = {
    Named: { type: 'object', properties: { name: TEXT, nick: TEXT }, required: ['name'] },
    Pet: {
      allOf: [ref('Named')],
      properties: {
        mother: { nullable: true, allOf: [ref('Pet')] },
        vets: { type: 'object', additionalProperties: ref('Named') },
        extra: { type: 'object' },
      },
    },
  };
  const body = {
    name: 'a',
    mother: { name: 'b', mother: null },
    vets: { zenobia: { name: 'c' } },
    extra: { quill: 1 },
  };
  const report = await hold(ref('Pet'), [body], schemas);
  expect(report.marks).toMatchObject({
    '/name': 'confirmed',
    '/nick': 'unseen',
    '/mother/mother': 'confirmed',
    '/vets/*/name': 'confirmed',
    '/vets/*/nick': 'unseen',
  });
  expect(JSON.stringify(report.tools)).not.toContain('nick');
  expect(JSON.stringify(report)).not.toMatch(/zenobia|quill/);
  expect(accepts(resolveSchema(report.output), { name: 'a', vets: { x: { name: 1 } } })).toBe(
    false,
  );
});

test("a discriminator picks the branch, and an unseen branch's fields stay out of the tool", async () => {
  const pet = (field: string) => ({ type: 'object', properties: { kind: TEXT, [field]: TEXT } });
  const schemas = { Cat: pet('purr'), Dog: pet('bark') };
  const discriminator = { propertyName: 'kind', mapping: { cat: 'Cat', dog: ref('Dog').$ref } };
  const union = { oneOf: [ref('Cat'), ref('Dog')], discriminator };
  const { marks, output } = await hold(union, [{ kind: 'dog', bark: 'woof' }], schemas);
  expect(marks).toEqual({ '/kind': 'confirmed', '/bark': 'confirmed', '/purr': 'unseen' });
  expect(JSON.stringify(output)).not.toContain('purr');
  expect((await hold(union, [{ kind: 'eel' }], schemas)).ok).toBe(false);
});

test('a branch may extend the union that lists it', async () => {
  const kind = (field: string) => ({
    allOf: [ref('Pet'), { properties: { [field]: TEXT }, required: [field] }],
  });
  const Pet = {
    type: 'object',
    properties: { kind: TEXT },
    required: ['kind'],
    oneOf: [ref('Cat'), ref('Dog')],
    discriminator: { propertyName: 'kind' },
  };
  const schemas = { Pet, Cat: kind('purr'), Dog: kind('bark') };
  const { ok, marks } = await hold(ref('Pet'), [{ kind: 'Dog', bark: 'woof' }], schemas);
  expect([ok, marks]).toEqual([
    true,
    { '/kind': 'confirmed', '/bark': 'confirmed', '/purr': 'unseen' },
  ]);
  expect((await hold(ref('Dog'), [{ bark: 'woof' }], schemas)).marks['/kind']).toBe('contradicted');
});

test('one bad call contradicts a field, which a softened rule still keeps out of the tool', async () => {
  const schema = { type: 'object', properties: { a: TEXT, b: TEXT } };
  const bodies = [{ a: 'x', b: 'x' }, { a: 1 }, { a: 'x' }];
  expect((await hold(schema, bodies)).tools).toBeUndefined();
  const { marks, output } = await hold(schema, bodies, {}, { warn: ['type-disagrees'] });
  expect(marks).toEqual({ '/a': 'contradicted', '/b': 'confirmed' });
  expect(output.properties).toEqual({ b: TEXT });
});

test('a field named __proto__ is a field like any other', async () => {
  const schema = JSON.parse('{"type":"object","properties":{"__proto__":{"type":"string"}}}');
  const { output } = await hold(schema, [JSON.parse('{"__proto__":"x"}')]);
  expect(Object.keys(output.properties)).toEqual(['__proto__']);
});

test('a redacted field is neither confirmed nor contradicted', async () => {
  const body = { id: 1, total: '[REDACTED]', state: 'open' };
  const { ok, operations } = await recorded(shopDocument(), [
    reply('getOrder.result', body, { redacted: ['/total'] }),
  ]);
  expect(ok).toBe(true);
  expect(operations[2]?.fields).toContainEqual({
    part: 'response 200',
    path: '/total',
    status: 'unseen',
    seen: 0,
  });
});

test('a reply is paired with its own request, also when calls overlap', async () => {
  const { ok, tools } = await recorded(shopDocument(), [
    request('createOrder', { body: { total: 1 } }, { callId: 'a' }),
    request('createOrder', { body: { total: 'x' } }, { callId: 'b' }),
    reply('createOrder.result', { id: 1, total: 1, state: 'open' }, { callId: 'a' }),
    reply('createOrder.error.400', {}, { callId: 'b' }),
  ]);
  expect([ok, tools?.mcp.length]).toEqual([true, 1]);
});

test('a read-only field is required of a reply alone, and a write-only one of a request', async () => {
  for (const [mark, part] of [
    ['readOnly', 'response 200'],
    ['writeOnly', 'body'],
  ]) {
    const schema = { properties: { a: { [mark]: true } }, required: ['a'] };
    const post = { operationId: 'put', requestBody: content(schema), ...returning(schema) };
    const { document } = fixture({}, { paths: { '/a': { post } } });
    const { findings } = await recorded(document, [request('put', {}), reply('put.result', {})]);
    expect(findings).toMatchObject([{ code: 'required-but-absent', part }]);
  }
});

test.each([
  ['/pets/mine', 'mine'],
  ['/v1/pets/rex', 'one'],
  ['/pets/:id', 'one'],
  ['/pets/:id/:id', undefined],
  ['/pets/mine/toys', 'toys'],
])('the recorded path %s belongs to %s', async (path, name) => {
  const routes = {
    mine: '/pets/mine',
    one: '/pets/{a}',
    toys: '/pets/{a}/toys',
    old: '/pets/{a}/v1',
    next: '/pets/{a}/v2',
  };
  const operations = Object.entries(routes).map(([key, route]) => [key, { route }]);
  const seed = {
    auth: 'none',
    baseUrl: 'https://pets.example/v1',
    operations: Object.fromEntries(operations),
  };
  const report = await recorded(seed, [reply(`GET ${path}.result`, {})]);
  expect(report.operations.find(({ calls }) => calls > 0)?.name).toBe(name);
});

test('a call that both ends recorded counts once, and both recordings are checked', async () => {
  const order = { id: 1, total: 1, state: 'open' };
  const recordedBy = (side, last = order) =>
    [order, last].map((body) => reply('getOrder.result', body, { side }));
  const once = await recorded(shopDocument(), recordedBy('sender'));
  const twice = await recorded(shopDocument(), [
    ...recordedBy('sender'),
    ...recordedBy('receiver'),
  ]);
  expect([twice.calls, twice.operations]).toEqual([2, once.operations]);
  const changed = recordedBy('receiver', { ...order, total: '1' });
  expect(await recorded(shopDocument(), [...recordedBy('sender'), ...changed])).toMatchObject({
    calls: 2,
    findings: [{ code: 'type-disagrees' }],
  });
});

test('arguments without the optional body are not taken for a body', async () => {
  const post = {
    operationId: 'feed',
    parameters: [{ name: 'portions', in: 'query', schema: { type: 'integer' } }],
    requestBody: content({ properties: { food: TEXT } }),
    ...returning({}),
  };
  const { document } = fixture({}, { paths: { '/feed': { post } } });
  const { findings, tools } = await recorded(document, [
    request('feed', { portions: 2 }),
    reply('feed.result', {}),
  ]);
  expect(findings).toEqual([]);
  expect(Object.keys(tools.mcp[0].inputSchema.properties)).toEqual(['portions']);
});

test('nullable also holds beside a constant that is falsy', async () => {
  const schema = { type: 'object', properties: { zero: { const: 0, nullable: true } } };
  expect((await hold(schema, [{ zero: null }, { zero: 0 }])).findings).toEqual([]);
});

test('a body whose only field is called body is not taken for arguments', async () => {
  const post = {
    operationId: 'say',
    requestBody: content({ properties: { body: TEXT } }),
    responses: { 200: content({}) },
  };
  const { document } = fixture({}, { paths: { '/s3/say': { post } } });
  const { tools } = await recorded(document, [
    request('POST /:id/say', { body: 'hi' }),
    reply('POST /:id/say.result', {}),
  ]);
  expect(tools?.mcp[0]?.inputSchema).toMatchObject({
    properties: { body: { properties: { body: TEXT } } },
  });
});

test('there is no tool without its required input, nor from unreadable or foreign traffic', async () => {
  const order = { id: 1, total: 1, state: 'open' };
  const lacking = await recorded(shopDocument(), [reply('createOrder.result', order)]);
  expect(lacking).toMatchObject({ ok: false, findings: [{ code: 'unconfirmed-input' }] });
  const torn = await recorded(shopDocument(), [reply('getOrder.result', order), 7]);
  expect(torn).toMatchObject({ ok: false, unreadable: 1, tools: undefined });
  const foreign = await recorded(shopDocument(), [reply('GET /users/zenobia.result', {})]);
  expect(foreign).toMatchObject({
    ok: false,
    unmatched: 1,
    findings: [{ message: expect.stringContaining('/users/*') }],
  });
});

test(
  'a tool refuses no reply that the document allows, and a reply that it forbids is an error',
  () =>
    fc.assert(
      fc.asyncProperty(seeds, async (seed) => {
        const dice = new Dice(seed);
        const field = dice.schema();
        fc.pre(!JSON.stringify(field).includes('$ref'));
        const schema = { type: 'object', properties: { field } };
        const root = resolveSchema(schema);
        const bodies = Array.from({ length: 40 }, () => ({ field: dice.value() }));
        const good = bodies.filter((body) => accepts(root, body));
        const bad = bodies.find((body) => !good.includes(body));
        const warn = ['unsatisfiable', 'required-undeclared', 'undocumented-field'];
        if (bad) expect((await hold(schema, [bad], {}, { warn: warn.slice(0, 2) })).ok).toBe(false);
        if (good.length === 0) return;
        const { output, findings } = await hold(schema, good.slice(0, 3), {}, { warn });
        expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
        const tool = resolveSchema(output);
        expect(good.filter((body) => !accepts(tool, body))).toEqual([]);
      }),
      { seed: 7, numRuns: 100 },
    ),
  120_000,
);

test('long names that differ only at their end give distinct tools', async () => {
  const names = ['a', 'b'].map((end) => `pets/${'x'.repeat(70)}${end}`);
  const paths = names.map((operationId, i) => [
    `/p${i}`,
    { get: { operationId, ...returning({}) } },
  ]);
  const { document } = fixture({}, { paths: Object.fromEntries(paths) });
  const { tools } = await recorded(
    document,
    names.map((name) => reply(`${name}.result`, {})),
  );
  const [first, second] = tools!.openai.map(({ name }) => name);
  expect([first, second].join()).toMatch(/^pets_x{52}_\w{6},pets_x{52}_\w{6}$/);
  expect(first).not.toBe(second);
});

test('of entities that all reach each other, only the outer levels are listed', async () => {
  const schemas = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => {
      const [owner, next] = [7 * index + 1, index + 1].map((to) => ref(`E${to % 40}`));
      return [`E${index}`, { type: 'object', properties: { owner, next, id: TEXT } }];
    }),
  );
  const { marks } = await hold(ref('E0'), [{ next: { id: 'a' } }], schemas);
  expect(marks).toMatchObject({ '/id': 'unseen', '/next': 'confirmed', '/next/id': 'confirmed' });
  expect(Object.keys(marks).length).toBeLessThan(300);
});
