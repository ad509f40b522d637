import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { diff } from '../../../src/checks/diff/diff.ts';
import { diffPaths } from '../../../src/checks/diff/diff-paths.ts';
import { loadSchema } from '../../../src/contracts/load-schema.ts';
import { readPublished } from '../../../src/contracts/pact/published-files.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const draft = (number) => `http://json-schema.org/draft-0${number}/schema#`;
const IGLU =
  'http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#';
const passes = (schema, value) => createChecker({ schema }).check(value).length === 0;
const verdict = (sender, receiver) =>
  proveParties({ schema: sender }, { schema: receiver }).verdict;

describe('drafts', () => {
  test.each([draft(4), IGLU])("%s gives Zod's verdicts on Zod's draft-04 export", ($schema) => {
    const model = z.object({
      n: z.number().gt(1).lte(5),
      pair: z.tuple([z.string()], z.number().lt(3)),
    });
    const schema = { ...z.toJSONSchema(model, { target: 'draft-04' }), $schema };
    expect(JSON.stringify(schema)).toContain('"exclusiveMinimum":true');
    for (const n of [1, 1.5, 5, 6]) {
      for (const pair of [['a'], ['a', 2], ['a', 3], [1]]) {
        expect(passes(schema, { n, pair })).toBe(model.safeParse({ n, pair }).success);
      }
    }
  });

  test("draft-04's id names a place", () => {
    const schema = {
      $schema: draft(4),
      items: { $ref: '#n' },
      definitions: { a: { id: '#n', type: 'number' } },
    };
    expect([passes(schema, [1]), passes(schema, ['1'])]).toEqual([true, false]);
  });
});

describe('keywords beside $ref', () => {
  const definitions = { text: { type: 'string' } };
  const short = (maxLength) => ({ $ref: '#/definitions/text', maxLength });
  const holding = (field, number = 7) => ({
    $schema: draft(number),
    type: 'object',
    properties: { a: field },
    definitions,
  });

  test.each([4, 6, 7])('a receiver of draft %i enforces them, as Ajv does', (number) => {
    const ajv = new Ajv({ strictTypes: false }).compile(holding(short(2)));
    for (const a of ['ab', 'abc', 1])
      expect(passes(holding(short(2), number), { a })).toBe(ajv({ a }));
    expect(verdict(holding({ type: 'string' }), holding(short(2), number))).toBe('breaking');
  });

  test('under not, a message must pass in both readings', () => {
    expect(['ab', 'abc', 1].map((a) => passes(holding({ not: short(2) }), { a }))).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("a proof does not rest on a sender's", () => {
    const receiver = holding({ type: 'string', maxLength: 5 });
    expect(verdict(holding(short(2)), receiver)).toBe('unknown');
    expect(verdict(holding(short(2)), holding(short(5)))).toBe('unknown');
    expect(verdict(holding(short(2)), holding({ type: 'string' }))).toBe('compatible');
    expect(verdict({ ...holding(short(2)), $schema: undefined }, receiver)).toBe('compatible');
  });

  test('two versions of one schema are read alike', () => {
    expect(diff(holding(short(2)), holding(short(5))).ok).toBe(true);
    expect(diff(holding(short(5)), holding(short(2))).ok).toBe(false);
  });
});

describe('references to neighbouring files', () => {
  const at = (name) => `https://example.com/schemas/${name}`;
  const documents = (least = 0) => ({
    'order.json': {
      $id: at('order.json'),
      type: 'object',
      properties: {
        total: { $ref: 'common/money.json' },
        id: { $ref: `${at('ids.json')}#/definitions/a b` },
      },
      definitions: { money: { type: 'null' } },
    },
    'common/money.json': {
      type: 'object',
      properties: {
        cents: { $ref: '#/definitions/money' },
        of: { $ref: '../order.json' },
        tax: { $ref: '#' },
      },
      definitions: { money: { type: 'integer', minimum: least } },
    },
    'ids.json': { definitions: { 'a b': { type: 'string' }, unused: { const: 'not needed' } } },
  });

  test('the bundle means to Ajv, and to us, what the files mean to Ajv', async () => {
    const bundle = await loadSchema(join(folderWith(documents()), 'order.json'));
    const ajv = new Ajv();
    for (const [name, schema] of Object.entries(documents())) ajv.addSchema(schema, at(name));
    const totals = [
      { cents: 1 },
      { cents: -1 },
      { cents: null },
      { of: { id: 1 } },
      { of: { id: 'a' } },
      { tax: { cents: -1 } },
    ];
    const alone = new Ajv().compile(bundle);
    for (const total of totals) {
      const isValid = ajv.validate(at('order.json'), { total });
      expect([passes(bundle, { total }), alone({ total })]).toEqual([isValid, isValid]);
    }
    expect(JSON.stringify(bundle)).not.toContain('not needed');
  });

  test.each(['n.yaml', './n', 'file://n.yaml', 'https://other.example/n'])(
    '%s is found, and keeps its draft',
    async ($ref) => {
      const folder = folderWith({
        'main.json': { items: { $ref } },
        'n.yaml': `{$schema: "${draft(4)}", id: "https://other.example/n", minimum: 1, exclusiveMinimum: true}`,
      });
      const schema = await loadSchema(join(folder, 'main.json'));
      expect([passes(schema, [1]), passes(schema, [2])]).toEqual([false, true]);
    },
  );

  test.each([
    ['gone.json', 'points to gone.json, which is another document'],
    ['https://other.example/n.json', 'Nothing is fetched'],
    ['n.json#/gone', 'not in the schema'],
    ['../outside.json', 'outside its own folder'],
    ['data.json', 'is not a JSON Schema'],
    ['lossy.json', 'which a $ref does not carry'],
  ])('%s is refused', async ($ref, reason) => {
    const folder = folderWith({
      'in/main.json': { items: { $ref } },
      'in/n.json': { type: 'number' },
      'in/data.json': { password: 'x' },
      'in/lossy.json': { type: 'number', 'x-agent-pact': { rules: ['self > 1'] } },
      'outside.json': {},
    });
    await expect(loadSchema(join(folder, 'in/main.json'))).rejects.toThrow(reason);
  });

  test('diff sees a change in a neighbour', async () => {
    const [old, current] = [0, 1].map((least) => join(folderWith(documents(least)), 'order.json'));
    expect((await diffPaths(old, current)).ok).toBe(false);
    expect((await diffPaths(current, old)).ok).toBe(true);
  });

  test('it travels whole, in a pact and as a published schema', async () => {
    const cwd = folderWith(documents());
    const expecting = 'expect --receiver a --sender b --type t --schema order.json';
    expect((await agentPact(expecting.split(' '), { cwd })).status).toBe(0);
    rmSync(join(cwd, 'common'), { recursive: true });
    const [pact] = readdirSync(join(cwd, 'pacts')).filter((name) => name.endsWith('.json'));
    expect(readFileSync(join(cwd, 'pacts', pact), 'utf8')).toMatch(/"minimum": ?0/);

    const folder = folderWith({
      'b/sends/t.schema.json': { $ref: 'n.json' },
      'b/sends/n.json': { type: 'number' },
    });
    const [{ schema }] = await readPublished(folder);
    expect([1, 'a'].map((value) => new Ajv().validate(schema, value))).toEqual([true, false]);
  });
});

test('a oneOf that only keywords beside a $ref tell apart gives no yes in draft-07', () => {
  const branches = ['a', 'b'].map((key) => ({ $ref: '#/definitions/any', required: [key] }));
  const definitions = { any: { type: 'object' } };
  const schema = { $schema: draft(7), definitions, oneOf: branches };
  const [usual, literal] = [false, true].map(
    (ignoreKeywordsWithRef) => new Ajv({ ignoreKeywordsWithRef, logger: false }),
  );
  expect([usual.validate(schema, { a: 1 }), literal.validate(schema, { a: 1 })]).toEqual([
    true,
    false,
  ]);
  expect(createChecker({ schema }).check({ a: 1 })).toMatchObject([
    { code: 'ambiguous-branch', fix: expect.stringContaining('allOf') },
  ]);
  expect(verdict({ const: { a: 1 } }, schema)).not.toBe('compatible');

  const apart = { ...schema, oneOf: [branches[0], { type: 'string' }] };
  expect([passes(apart, { a: 1 }), passes(apart, {})]).toEqual([true, false]);
  expect(verdict({ const: { a: 1 } }, apart)).toBe('compatible');
});
