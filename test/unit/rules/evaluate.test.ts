import { Environment } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createChecker } from '../../../src/schema/checker.ts';
import { picker } from '../../../src/schema/rules/pick.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';
import { optionsFor } from '../../../src/traffic/masking/masked-body.ts';

const rulesOf = (rule: string, schema: any = true) =>
  createChecker({ schema, rules: [{ rule }] }).rules!;

function verdict(rule: string, self: unknown, options = {}) {
  const { findings, undecided } = rulesOf(rule).judge(self, options);
  if (undecided.length > 0) return 'undecided';
  return findings[0]?.message.includes('cannot be evaluated') ? 'error' : findings.length === 0;
}

const order = {
  qty: 3,
  price: 19.99,
  total: 59.97,
  sloppy: 0.1 + 0.2,
  lines: [{ n: 0.1 }, { n: 0.2 }],
  start: '2027-01-01T10:00:00+02:00',
  end: '2027-01-01T08:00:00.000001+00:00',
  constructor: 'x',
  note: null,
  tags: ['a', 'b', 'a'],
};

test.each([
  ['self.qty * self.price == self.total', true],
  ['self.qty * self.price == self.total + 0.01', false],
  ['self.lines.map(l, l.n).sum() == 0.3 && self.lines.map(l, l.n).sum() == self.sloppy', true],
  ['(self.lines.map(l, l.n) + [-0.3]).sum() == 0', true],
  ['self.qty / 2 == 1.5 && size(self.tags) / 2 == 1 && self.price % 0.01 == 0', true],
  ['self.qty / 0 > 1', 'error'],
  ['self.end > self.start', true],
  ["self.start == '2027-01-01T08:00:00Z' && self.start.getHours() == 8", true],
  ["self.end - self.start == duration('1us')", true],
  ["self.start + duration('1h30m') == timestamp('2027-01-01T09:30:00Z')", true],
  ["self.constructor == 'x' && !has(self.toString) && !has(self.note)", true],
  ['self.?absent.deeper.orValue(1) == 1', true],
  ['self.absent > 1', 'error'],
  ['!(self.note > 1)', 'error'],
  ['self.absent > 1 || self.qty == 3', true],
  ['self.tags.distinct().size() == 2 && self.tags.max() == "b"', true],
  ["self.tags.join('-').matches('(?i)^A-B') && self.tags[0].upperAscii().startsWith('A')", true],
  ['math.round(self.price) == 20 && math.abs(-self.qty) == 3', true],
  ["'ÄB-c'.lowerAscii() == 'Äb-c' && 'äb-C'.upperAscii() == 'äB-C'", true],
  ["'a-b-c'.replace('-', '$&') == 'a$&b$&c' && 'ab'.replace('', '.') == '.a.b.'", true],
  ['math.greatest(self.qty, self.price) == 19.99 && math.least([self.qty, 4]) == 3', true],
  ["'100.00' <= '20.00'", 'error'],
  ["'9' < '10'", 'error'],
  ["'10.50' < '20.00' && '7' <= '7' && 'a10' < 'a9' && double('9.5') < double('10')", true],
  ['self.qty', 'error'],
  ['self.qty == request.qty', 'undecided'],
])('%s is %s', (rule, expected) => expect(verdict(rule, order)).toBe(expected));

test.each(['self.paid <= self.total', 'self.paid > 0', '[self.paid].sum() > 0'])(
  '%s is told to read decimals that are sent as text',
  (rule) => {
    const { findings } = rulesOf(rule).judge({ paid: '100.00', total: '20.00' });
    expect(findings[0]?.message).toContain('with double()');
  },
);

const oneOf = <Item>(...items: Item[]) => fc.constantFrom(...items);
const joined = (...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((texts) => `(${texts.join(' ')})`);
const { truth } = fc.letrec<Record<string, string>>((tie) => ({
  number: fc.oneof(
    { maxDepth: 3 },
    oneOf('self.a', 'self.b', 'self.l[0]', '2.0'),
    joined(tie('number'), oneOf('+', '-', '*'), tie('number')),
  ),
  truth: fc.oneof(
    { maxDepth: 4 },
    joined(tie('number'), oneOf('<', '<=', '==', '!=', '>'), tie('number')),
    oneOf(
      'has(self.b)',
      'self.s == self.t',
      'self.s < self.t',
      'size(self.s) > 6',
      'self.a in self.l',
    ),
    oneOf('self.s.contains("ann")', 'self.s == "ann@example.com"', 'self.l == [1.0]'),
    joined(tie('truth'), oneOf('&&', '||'), tie('truth')),
    tie('truth').map((text) => `!(${text})`),
    joined(tie('truth'), oneOf('?'), tie('truth'), oneOf(':'), tie('truth')),
    fc
      .tuple(oneOf('all', 'exists', 'exists_one'), tie('number'))
      .map(([loop, number]) => `self.l.${loop}(x, x > ${number})`),
    tie('number').map((number) => `size(self.l.filter(x, x == ${number})) == 1`),
  ),
}));
const small = fc.integer({ min: -2, max: 3 });
const text = oneOf('ann@example.com', 'bob@example.com', 'ann', '');
const bodies = fc.record(
  { a: small, b: small, s: text, t: text, l: fc.array(small, { maxLength: 3 }) },
  { requiredKeys: ['a', 's', 't', 'l'] },
);

test("verdicts are those of CEL's own evaluator, also on a copy of the places that are read", () => {
  const library = new Environment({ unlistedVariablesAreDyn: true });
  function oracle(rule: string, self: unknown) {
    try {
      return library.evaluate(rule, { self });
    } catch {
      return 'error';
    }
  }
  fc.assert(
    fc.property(truth!, bodies, (rule, self) => {
      expect(verdict(rule, self)).toBe(oracle(rule, self));
      expect(verdict(rule, picker(rulesOf(rule).places.self)(self))).toBe(oracle(rule, self));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('a mask never turns a pass into a failure, or a failure into a pass', () => {
  const places = fc.subarray(['/a', '/b', '/s', '/l', '/l/*']);
  fc.assert(
    fc.property(truth!, bodies, places, (rule, self, redact) => {
      const masked = createRedactor({ redact })(self);
      const found = verdict(rule, masked.body, optionsFor(masked, {}));
      if (found !== 'undecided') expect(found === true).toBe(verdict(rule, self) === true);
    }),
    { seed: 2, numRuns: 400 },
  );
  const { body, ...marks } = createRedactor()({ s: 'ann@example.com', t: 'ann@example.com' });
  expect(verdict('self.s == self.t', body, optionsFor(marks, {}))).toBe(true);
  expect(verdict('self.s.contains("ann")', body, optionsFor(marks, {}))).toBe('undecided');
});

test('cost is bounded, whatever a rule makes of errors', () => {
  const self = { l: Array.from({ length: 2000 }, (_, n) => n), s: `${'a'.repeat(5000)}!` };
  const [finding] = rulesOf(
    'self.l.all(a, self.l.all(b, self.l.all(c, a + b + c >= 0))) || true',
  ).judge(self).findings;
  expect(finding!.message).toContain('more than 10 million steps');
  expect(verdict("self.s.matches('^(a+)+$')", self)).toBe(false);
});

describe('a rule is checked when it is defined', () => {
  const line = { type: 'object', properties: { amount: { type: 'number' } } };
  const schema = {
    type: 'object',
    properties: {
      total: { type: 'number' },
      status: { enum: ['approved', 'refused'] },
      lines: { type: 'array', items: line },
      extra: { type: 'object' },
    },
  };
  test.each([
    ['self.totl > 0', 'self has no field totl. Did you mean total?'],
    ['self.lines.filter(l, true).all(l, l.amont > 0)', 'Did you mean amount?'],
    ['total > 0', 'Did you mean self.total?'],
    ["self.status == 'aproved'", 'Did you mean approved?'],
    ["self.total == '1'", 'sets a number against a string'],
    ['self.total + 1', 'must be true or false'],
    ['self.total = 1', 'is not CEL at character 12'],
    ["self.status.startswith('a')", 'startsWith'],
    ['self.total > 0 and self.total < 9', 'CEL has ==, !=, &&'],
    ['self.lines.length > 0', 'Write size(self.lines).'],
    ['len(self.lines) > 0', 'Did you mean size(VALUE)?'],
    ['self.lines.every(l, l.amount > 0)', 'Did you mean LIST.all(item, CONDITION)?'],
    ['self.lines.all(i, l, i >= 0)', 'all() takes another number of arguments'],
    ["self.status.matches('(a)\\\\1')", 'back reference'],
    ['self.status.matches(self.status)', 'written out'],
    ["duration('5 minutes') > duration('1s')", 'no duration'],
  ])('%s', (rule, words) => expect(() => rulesOf(rule, schema)).toThrow(words));

  test('a free-form object has any field', () => {
    expect(rulesOf('self.extra.any > 0', schema).places.self).toEqual(['/extra/any']);
  });
});
