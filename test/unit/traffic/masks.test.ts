import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { hiddenByMask } from '../../../src/schema/diagnosis/masks.ts';
import { checkMasked, despiteMasks, optionsFor } from '../../../src/traffic/masking/masked-body.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';
import { shareable } from '../../../src/traffic/masking/shareable.ts';

const maskKey = 'a key for these tests';
const redact = createRedactor({ maskKey });
const redactAll = createRedactor({ maskKey, redact: [''] });
const maskOf = (value) => redactAll(value).body;
const ajv = addFormats(new Ajv2020({ strict: false }));

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const findingsOf = (schema, body, redactor = redact) =>
  checkMasked(createChecker({ schema }), redactor(body)).map(({ code, path }) => `${code} ${path}`);

describe('a mask', () => {
  const iso = fc
    .date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true })
    .map((date) => date.toISOString());
  const VALUES = {
    email: fc.emailAddress(),
    uuid: fc.uuid(),
    uri: fc.webUrl({ withQueryParameters: true, withFragments: true }),
    hostname: fc.domain(),
    ipv4: fc.ipV4(),
    ipv6: fc.ipV6(),
    byte: fc.base64String({ minLength: 4 }),
    'date-time': fc.oneof(
      iso,
      iso.map((time) => time.replace('Z', '+05:30')),
    ),
    date: iso.map((time) => time.slice(0, 10)),
    time: iso.map((time) => time.slice(11)),
    duration: fc.nat(999).map((hours) => `P1DT${hours}H`),
  };

  test.each(Object.entries(VALUES))('of a right or a wrong %s is so too', (format, values) => {
    const isValid = ajv.compile({ type: 'string', format });
    const slip = fc.constantFrom('9', 'z', ' ', '', 'é', '%');
    fc.assert(
      fc.property(values, fc.nat(40), slip, (right, at, wrong) => {
        for (const value of [right, right.slice(0, at) + wrong + right.slice(at + 1)]) {
          const mask = maskOf(value);
          expect([mask.length, isValid(mask)], mask).toEqual([value.length, isValid(value)]);
        }
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('keeps the length of any text, and the kind of any number', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.double({ noNaN: true }), (text, number) => {
        const [textMask, mask] = maskOf([text, number]);
        expect([textMask.length, Array.from(textMask).length]).toEqual([
          text.length,
          Array.from(text).length,
        ]);
        expect([Number.isInteger(mask), mask < 0]).toEqual([Number.isInteger(number), number < 0]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test('of a JWT is a JWT', () => {
    const jwt = `${btoa('{"alg":"HS256","typ":"JWT"}')}.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJl`;
    const { body } = redact({ text: jwt });
    expect(body.text).not.toMatch(/eyJzdWIi|c2lnbmF0/);
    expect(z.jwt().safeParse(body.text).success).toBe(true);
  });

  test('hides a password of punctuation or of another script', () => {
    for (const password of ['!#$%&*?^~!#$', '秘密のことば', 'пароль']) {
      expect(redact({ password }).body.password).not.toContain(password.slice(0, 4));
    }
  });

  test('differs for each value, however short', () => {
    const pins = Array.from({ length: 1000 }, (_, pin) => String(pin).padStart(3, '0'));
    expect(new Set(maskOf(pins)).size).toBe(1000);
  });

  test('is the same in a field, a key, a text and JSON text, and another under another key', () => {
    const email = 'ann.lee@example.com';
    const message = {
      email,
      by: { [email]: 1 },
      text: `Ask ${email}.`,
      json: `{"to": "${email}"}`,
    };
    const { body } = redact(message);
    expect(body.email).not.toBe(email);
    expect(JSON.stringify(body)).toBe(JSON.stringify(message).replaceAll(email, body.email));
    expect(createRedactor({ maskKey })(message).body).toEqual(body);
    expect(createRedactor({ maskKey: `${maskKey}!` })(message).body.email).not.toBe(body.email);
  });

  test('leaves the spacing and the escapes of JSON text', () => {
    const json =
      '{\n  "id": 12345678901234567890, "city": "Z\\u00fcrich", "pwd": "caf\\u00e9\\n1"\n}';
    expect(redact(json).body).toMatch(
      /^{\n {2}"id": 12345678901234567890, "city": "Z\\u00fcrich", "pwd": "(?!caf)\w{3}\\u00..\\n\d"\n}$/,
    );
  });

  test('leaves nothing under a key that JSON text has twice', () => {
    for (const last of ['"hunter3"', '""']) {
      expect(redact(`{"pwd":"hunter2","pwd":${last}}`).body).not.toContain('hunter');
    }
  });

  test('in a Buffer keeps its number of bytes, in UTF-8 and in any other data', () => {
    for (const bytes of [Buffer.from('密码：秘密é1x'), Buffer.from('\xff pwd=é1x', 'latin1')]) {
      const masked = Buffer.from(redact(bytes.toJSON()).body.data);
      expect([masked.length, masked.equals(bytes)]).toEqual([bytes.length, false]);
    }
  });

  test('is not masked again', () => {
    const once = redact({ password: 'hunter2', by: { 'ann@example.com': 1 } });
    expect(redact(once.body, once.masked).body).toEqual(once.body);
  });

  test('needs a key that cannot be guessed', () => {
    expect(() => createRedactor({ maskKey: 'short' })).toThrow('at least 16 characters');
  });
});

describe('a masked message', () => {
  const text = (more) => ({ type: 'string', ...more });

  test('shows the errors in an auth object, in a token and in a long text', () => {
    const schema = object({
      auth: object({ user: text(), ttl: { type: 'integer' } }, { required: ['user', 'scope'] }),
      token: { enum: ['ETH', 'BTC'] },
      notes: text({ maxLength: 5000 }),
    });
    const body = {
      auth: { user: 'ann', ttl: '60' },
      token: 'XRP',
      notes: `password: hunter2 ${'word '.repeat(1100)}`,
    };
    expect(JSON.stringify(redact(body))).not.toMatch(/ann|hunter2/);
    expect(findingsOf(schema, body)).toEqual([
      'missing-field /auth/scope',
      'number-as-string /auth/ttl',
      'not-in-enum /token',
      'too-long /notes',
    ]);
  });

  test.each([
    [{ enum: ['gold', 'iron'] }, 'gold', 'platinum', 'not-in-enum'],
    [text({ pattern: '^sk-[a-f]{6}$' }), 'sk-abcdef', 'sk-abcde', 'pattern-mismatch'],
    [text({ pattern: '^\\d{4}$' }), '0123', '012x', 'pattern-mismatch'],
    [{ type: 'integer', minimum: 4000, maximum: 4001 }, 4000, 40000, 'out-of-range'],
    [z.toJSONSchema(z.uuid()), crypto.randomUUID(), 'a-b-c', 'wrong-format'],
    [{ type: 'array', uniqueItems: true }, ['a', 'b'], ['a', 'a'], 'duplicate-items'],
  ])('is judged by as much of %j as its mask shows', (secret, right, wrong, code) => {
    expect(findingsOf(object({ secret }), { secret: right })).toEqual([]);
    expect(findingsOf(object({ secret }), { secret: wrong })).toEqual([`${code} /secret`]);
  });

  test('is judged by a condition that reads no mask', () => {
    const schema = JSON.parse(
      '{"if":{"properties":{"kind":{"const":"refund"}}},"then":{"required":["reason"]}}',
    );
    expect(findingsOf(schema, { kind: 'refund', password: 'x' })).toEqual([
      'missing-field /reason',
    ]);
  });

  test('raises no false alarm, and hides no error without naming a constraint', () => {
    const value = fc.constantFrom(
      'ab',
      'cd',
      'a1',
      'abc',
      'AB',
      '',
      7,
      12,
      150,
      -3,
      1.5,
      true,
      null,
    );
    const leaf = fc.oneof(
      fc.uniqueArray(value, { minLength: 1, maxLength: 3 }).map((values) => ({ enum: values })),
      fc
        .constantFrom('^a', '^[a-z]+$', '\\d', '^(?!a)', '^[^b]+$', 'b|1')
        .map((pattern) => ({ pattern })),
      fc.constantFrom(
        { minimum: 10 },
        { exclusiveMaximum: 12 },
        { multipleOf: 2 },
        { maxLength: 2 },
      ),
      fc.constantFrom('string', 'integer', 'object').map((type) => ({ type })),
      fc.constantFrom({ required: ['pwd'] }, { uniqueItems: true }, { const: { pwd: 'ab' } }),
    );
    const { schema } = fc.letrec((tie) => {
      const inner = tie('schema');
      const pair = fc.tuple(inner, inner);
      return {
        schema: fc.oneof(
          { maxDepth: 3 },
          leaf,
          pair.map(([pwd, other]) => ({ properties: { pwd, other } })),
          fc
            .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), pair)
            .map(([key, all]) => ({ [key]: all })),
          fc
            .tuple(fc.constantFrom('not', 'items', 'contains', 'additionalProperties'), inner)
            .map(([key, one]) => ({ [key]: one })),
          pair.map(([when, unmet]) => ({ if: when, else: unmet })),
        ),
      };
    });
    const member = fc.oneof(value, fc.array(value, { maxLength: 2 }));
    const bodies = fc.array(fc.record({ pwd: member, other: value }, { requiredKeys: [] }), {
      minLength: 10,
    });
    const redactors = [redact, redactAll];
    fc.assert(
      fc.property(schema, schema, bodies, (pwd, rest, all) => {
        const whole = { properties: { pwd }, allOf: [rest] };
        const [isValid, checker] = [ajv.compile(whole), createChecker({ schema: whole })];
        for (const [index, body] of all.entries()) {
          const message = redactors[index % 2](body);
          const isFound = checkMasked(checker, message).length > 0;
          const isNamed = message.masked.some((at) => hiddenByMask(checker.root, at).length > 0);
          expect(isValid(body) ? !isFound : isFound || isNamed, JSON.stringify(body)).toBe(true);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('with many masked items of a union is checked in linear time', () => {
    // Quadratic work would outlast the test's time limit.
    const items = { anyOf: [object({ token: { pattern: '^abc' } }), { required: ['other'] }] };
    const body = Array.from({ length: 10_000 }, () => ({ token: 'abc1' }));
    expect(findingsOf({ items }, body)).toEqual([]);
  });

  test('is not blamed for a masked key', () => {
    const body = { 'ann@example.com': 1 };
    const closed = { additionalProperties: false };
    for (const schema of [
      { propertyNames: { pattern: '@example\\.com$' } },
      { patternProperties: { '^ann': {} }, ...closed },
      object({ 'ann@example.com': {} }, { required: ['ann@example.com'], ...closed }),
    ]) {
      expect(findingsOf(schema, body)).toEqual([]);
    }
    expect(findingsOf({ additionalProperties: { minimum: 2 } }, body)).toHaveLength(1);
  });

  test("keeps a validator's finding about what holds a mask, and says so", () => {
    const found = ['', '/password'].map((path) => ({ code: 'refinement', path, fix: 'Mend it.' }));
    expect(despiteMasks(found, redact({ password: 'hunter2' }))).toEqual([
      { ...found[0], fix: expect.stringMatching(/^Mend it\..* \/password\..*`keep`/) },
    ]);
    expect(despiteMasks(found, { redacted: ['/password'] })).toEqual([]);
  });
});

test("a contract's union is not blamed for a mask in one of its branches", async () => {
  const branches = [z.object({ apiKey: z.literal('sandbox') }), z.object({ user: z.string() })];
  const { message } = contract('call', z.object({ login: z.union(branches) }));
  const masked = redact({ login: { apiKey: 'sandbox' } });
  const parsed = await message.receive(masked.body, optionsFor(masked, {}));
  expect([parsed.ok, despiteMasks(parsed.findings, masked)]).toEqual([false, []]);
});

test("a contract's rule about a record's entry is shared without the entry's key", async () => {
  const amount = z.number().refine((owed) => owed % 2 === 0);
  const { message } = contract('debts', z.object({ owed: z.record(z.string(), amount) }));
  const { findings } = await message.receive({ owed: { ann: 1 } });
  expect(findings.map((finding) => shareable(finding).path)).toEqual(['/owed/*']);
});

test('a finding that leaves the process names no person and no card', () => {
  const closed = object({ 'Full Name': { type: 'string' } }, { additionalProperties: false });
  const schema = object({ closed, owed: { additionalProperties: { type: 'number' } } });
  const body = {
    closed: { 'Ann Lee': 1, '4111 1111 1111 1111': 1, 山田太郎: 1, colour: 1, 'Full Name': 1 },
    owed: { ann: 'x' },
  };
  const paths = createChecker({ schema })
    .check(body)
    .map((finding) => shareable(finding).path);
  expect(new Set(paths)).toEqual(
    new Set(['/closed/*', '/closed/colour', '/closed/Full Name', '/owed/*']),
  );
  const message = 'failed: card 4111 1111 1111 1111 of ann@example.com was declined';
  expect(shareable({ path: '', message, fix: message })).toMatchObject({
    message: 'failed: card [REDACTED] of [REDACTED] was declined',
    fix: 'failed: card [REDACTED] of [REDACTED] was declined',
  });
});
