import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { z as zod323 } from 'zod-3.23';
import { z as zod324 } from 'zod-3.24';
import { z as zod325 } from 'zod-3.25';
import { z as zod40 } from 'zod-3.25/v4';
import { z as zod41 } from 'zod-4.1';
import { contract } from '../../../src/contracts/contract.ts';
import { prove } from '../../../src/entries/testing.ts';
import { lint } from '../../../src/entries/tools.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { VALUES } from './zod-constructs.ts';
import { DECIDED, OTHERS } from './zod3-constructs.ts';

const ZOD_3 = Object.entries({ '3.23': zod323, '3.24': zod324, '3.25': zod325 });
const ZOD_4 = Object.entries({ "3.25's zod/v4": zod40, '4.1': zod41 });

const MORE_VALUES = [
  ['2027-01-31T09:30Z', '2027-01-31T09:30:00+0100', '2027-01-31T09:30:00.123+0100'],
  ['09:30:00', '2028-02-29', '2100-02-29', '01arz3ndektsv4rrffq69g5fav', 'Cabcdefgh', 'One'],
  ['\u00A0http://a', 'http://a\u00A0', "a'@b.co", 'a..b@c.co', '-Infinity', '9007199254740993'],
  [{ kind: 'b' }, { kind: 'c' }, { n: 'a' }, { 1: 'a', 2: 'b' }, { id: 'a', constructor: 'a' }],
].flat();
const BODIES = [...VALUES, ...MORE_VALUES].map((field) => (field === undefined ? {} : { field }));

/** The oracle, and what a sender then transmits. A receiver that throws has not taken the message. */
function parsed(schema, body) {
  try {
    return schema.safeParse(structuredClone(body));
  } catch {
    return { success: false };
  }
}

/** JSON has no bigint, and its dates past the year 9999 are not exported. */
const isWritable = (value: unknown): boolean =>
  typeof value !== 'bigint' && !(value instanceof Date && value.getUTCFullYear() > 9999);

/** Where the exports of an object with this field differ from Zod without saying so. */
function faultsOf(z, field, mustDecide = false): string[] {
  const schema = z.object({ field });
  const { message } = contract('t', schema);
  const [accepted, sent] = [message.accepted(), message.sent()];
  const [input, output] = [accepted, sent].map((side) => createChecker(side).root);
  const faults = BODIES.flatMap((body) => {
    const { success, data } = parsed(schema, body);
    const passes = accepts(input, body);
    const text = JSON.stringify(body);
    if (success !== passes && (success || !accepted.losses))
      return [`${success ? 'false alarm' : 'false pass'} ${text}`];
    if (!success || !isWritable(data.field) || accepts(output, JSON.parse(JSON.stringify(data))))
      return [];
    return message.send(body).ok ? [`sends more ${text}`] : [];
  });
  return [...(mustDecide && accepted.losses ? ['undecided'] : []), ...faults].slice(0, 3);
}

const nameOf = (make: unknown) => String(make).replace(/^\(z?\) =>|__vite\w+\.|\s/g, '');

/** The constructs of the current Zod, written with another. Those that it lacks are left out. */
async function constructsIn(z) {
  vi.resetModules();
  vi.doMock('zod', () => ({ z }));
  const { WITH_USER_CODE, WITHOUT_USER_CODE } = await import('./zod-constructs.ts');
  return [...WITHOUT_USER_CODE, ...WITH_USER_CODE].flatMap((make) => {
    try {
      const field = make();
      return field._zod?.version !== z.string()._zod?.version
        ? []
        : [[nameOf(make), field] as const];
    } catch {
      return [];
    }
  });
}

test.for([...ZOD_3, ...ZOD_4])('Zod %s loses nothing silently', async ([, z]) => {
  const constructs = await constructsIn(z);
  expect(constructs.length).toBeGreaterThan(100);
  const faults = constructs.flatMap(([name, field]) =>
    faultsOf(z, field).map((fault) => `${name}: ${fault}`),
  );
  expect(faults).toEqual([]);
});

describe.for(ZOD_3)('Zod %s', ([, z]) => {
  test('has its common constructs decided, and the others recorded as losses', () => {
    const faults = [...DECIDED, ...OTHERS].flatMap((make) =>
      faultsOf(z, make(z), DECIDED.includes(make)).map((fault) => `${nameOf(make)}: ${fault}`),
    );
    expect(faults).toEqual([]);
  });

  test('has its emails judged as it judges them', () => {
    const schema = z.string().email();
    const checker = createChecker(contract('t', schema).message.accepted());
    const part = fc.string({ unit: fc.constantFrom(..."aaZ1.'_+-é".split('')), maxLength: 3 });
    const parts = fc.sample(fc.tuple(part, part, fc.constantFrom('.co', '.c', '.c1', '')), {
      seed: 1,
      numRuns: 2000,
    });
    const texts = parts.map(([name, host, end]) => `${name}@${host}${end}`);
    const good = texts.filter((text) => schema.safeParse(text).success);
    expect(good.length).toBeGreaterThan(10);
    expect(texts.filter((text) => accepts(checker.root, text))).toEqual(good);
  });

  test('stays the validator, and its issues become findings', async () => {
    const even = z.number().refine((count) => count % 2 === 0, 'Must be even');
    const { message } = contract('t', z.object({ id: z.string().trim(), count: even.default(2) }));
    for (let parses = 0; parses < 70; parses++)
      expect(message.receive({ id: ' a' })).toEqual({ ok: true, value: { id: 'a', count: 2 } });
    expect(message.receive({ id: 1, count: 3 }).findings).toMatchObject([
      { code: 'wrong-type', path: '/id' },
      { code: 'refinement', path: '/count', message: expect.stringContaining('Must be even') },
    ]);
    expect(contract('t', z.object({ n: z.number() })).message.send({ n: 1 / 0 })).toMatchObject({
      findings: [{ path: '/n' }],
    });
    for (const later of [
      z.string().refine(async (text) => !!text),
      z.string().transform(async (text) => text),
    ])
      expect(await contract('t', later).message.receive('a')).toEqual({ ok: true, value: 'a' });
  });

  test('is taken by prove, lint, calls and versions', () => {
    const fields = { at: z.string().datetime(), to: z.string().email(), link: z.string().url() };
    const order = z.object({ ...fields, note: z.string().max(9).optional().default('') });
    expect(prove(order, order).verdict).toBe('compatible');
    expect(prove(order, order.extend({ note: z.string() })).verdict).toBe('compatible');
    expect(prove(order, order.extend({ to: z.number() })).verdict).toBe('breaking');
    expect(prove(order, order.refine(Boolean)).verdict).toBe('unknown');
    expect(JSON.stringify(lint(order.refine(Boolean)))).toContain('refinement');
    const [v1, v2] = ['v1', 'v2'].map((version) => z.object({ version: z.literal(version) }));
    const upgrade = { v1: () => ({ version: 'v2' }) };
    const request = contract('t', { versions: { v1, v2 }, current: 'v2', upgrade });
    const { message } = contract('t', { request, response: order });
    expect(message.receive({ version: 'v1' })).toEqual({ ok: true, value: { version: 'v2' } });
    expect(() => contract('t', fields)).toThrow(/Wrap the fields in z.object/);
  });
});

test.for([...ZOD_3, ...ZOD_4])('Zod %s keeps its descriptions', ([, z]) => {
  const id = z.string().describe('Who pays');
  const { message } = contract('t', z.object({ id, other: id.optional() }).describe('An order'));
  const described = { description: 'Who pays' };
  for (const { schema } of [message.accepted(), message.sent()])
    expect(schema).toMatchObject({
      description: 'An order',
      properties: { id: described, other: described },
    });
});

test.for(ZOD_4)('Zod %s keeps what .meta() holds', ([, z]) => {
  const id = z.string().meta({ id: 'Customer', title: 'Customer', examples: ['acme'] });
  expect(contract('t', z.object({ id })).message.accepted().schema).toMatchObject({
    $defs: { Customer: { title: 'Customer', examples: ['acme'] } },
  });
});
