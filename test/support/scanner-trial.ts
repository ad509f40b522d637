import { OutlineVerdicts } from '../../src/checks/replay/outline-verdicts.ts';
import { envelopeOf } from '../../src/checks/replay/scan/envelope.ts';
import { LineScanner } from '../../src/checks/replay/scan/line-scanner.ts';
import { bytes, REFUSED } from '../../src/checks/replay/scan/memory.ts';
import { ScanPlanner } from '../../src/checks/replay/scan/plan.ts';
import type { Finding } from '../../src/model/finding.ts';
import type { Checker } from '../../src/schema/checker.ts';
import { diagnose, diagnoseOutline } from '../../src/schema/diagnosis/diagnose.ts';
import type { SchemaNode } from '../../src/schema/types.ts';
import { accepts } from '../../src/schema/validate.ts';
import type { LogMapping } from '../../src/traffic/sources/log-mapping.ts';
import { parseLine } from '../../src/traffic/sources/parse-line.ts';
import { optionsFor } from '../../src/traffic/masking/masked-body.ts';
import { parseTime } from '../../src/support/time.ts';
import { childPointer } from '../../src/support/pointer.ts';
import type { Dice } from './random-schema.ts';

const hasLookalike = (root: SchemaNode, body: unknown) =>
  diagnose(root, body).some(({ code }) => code === 'lookalike-field' || code === 'wrapped-fields');

const groupsOf = (findings: Finding[]) =>
  [...new Set(findings.map(({ code, group, path }) => `${code} ${group ?? path}`))].sort().join();

function outlineVerdictsOf(root: SchemaNode) {
  const checkOutline: Checker['checkOutline'] = (outline, options) =>
    diagnoseOutline(root, outline, options, []);
  const checkers = [{ root, checkOutline } as Checker];
  const check = { checkers, options: {}, contracts: new Map(), lossy: [] };
  return new OutlineVerdicts([{ ...check, owner: 'receiver' }], false);
}

/**
 * Puts lines through the scanner and through the parser and validator, and throws where the scanner
 * says more than is so. Gives whether the line is sound and whether the scanner accepted it,
 * and whether its outline was enough for the diagnosis.
 */
export function scannerTrial(roots: SchemaNode[], mapping?: LogMapping) {
  const plan = new ScanPlanner().plan(roots);
  const scanner = new LineScanner(
    envelopeOf(mapping)!,
    (route, side) => ({
      ...route,
      side,
      plan,
      takesDefinitions: false,
    }),
    () => undefined,
  );
  const judges = roots.map(outlineVerdictsOf);
  return (text: string) => {
    const line = Buffer.from(text);
    bytes.set(line);
    bytes.write('\n"}]}\n', line.length);
    const next = scanner.scan(0);
    const parsed = parseLine(line, mapping);
    const message = parsed && 'body' in parsed ? parsed : undefined;
    const isSound =
      !!message &&
      roots.every((root) => accepts(root, message.body) && !hasLookalike(root, message.body));
    if (next === REFUSED) return { isSound, isAccepted: false };
    if (!scanner.open) {
      if (parsed || next !== line.length + 1) throw new Error(`${text}\nwas skipped`);
      return { isSound, isAccepted: false };
    }
    const marks = { redacted: scanner.redacted(), masked: scanner.masked };
    const options = optionsFor(marks, {});
    const outlined = judges.map((judge) => judge.on({ ...marks, outline: scanner.outline() })?.[0]);
    const { open, isAccepted, isRedacted } = scanner;
    const agrees =
      message &&
      next === line.length + 1 &&
      (['from', 'to', 'type', 'side'] as const).every((key) => open![key] === message[key]) &&
      isRedacted === message.redacted.length > 0 &&
      JSON.stringify([scanner.body(), scanner.time(), scanner.redacted(), scanner.masked]) ===
        JSON.stringify([message.body, parseTime(message.time), message.redacted, message.masked]);
    const isMisjudged = (root: SchemaNode, index: number) =>
      outlined[index] &&
      groupsOf(outlined[index]) !== groupsOf(diagnose(root, message!.body, options));
    if (!agrees || roots.some(isMisjudged) || (isAccepted && !isSound)) {
      throw new Error(`${text}\nagainst ${JSON.stringify(roots.map(({ source }) => source))}`);
    }
    return { isSound, isAccepted, isOutlined: outlined.some(Boolean) };
  };
}

const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One of the many JSON texts of a value: spaces, escapes, exponents, and keys in any order or twice. */
export function spell(dice: Dice, value: unknown, oddness: number): string {
  const isOdd = () => dice.below(100) < oddness;
  const space = () => (isOdd() ? dice.pick([' ', ' ', '  ', '\t', '\r']) : '');
  const write = (inner: unknown) => space() + spell(dice, inner, oddness) + space();
  if (Array.isArray(value)) return `[${value.map(write).join() || space()}]`;
  if (typeof value === 'string') {
    if (!isOdd()) return JSON.stringify(value);
    const units = value
      .split('')
      .map((unit) => (/\w/.test(unit) && dice.below(4) ? unit : escaped(unit)));
    return `"${units.join('')}"`;
  }
  if (typeof value === 'number' && isOdd()) {
    return dice.pick([
      value.toExponential(),
      value.toFixed(1),
      value.toFixed(20),
      `${value * 10}E-1`,
    ]);
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value);
  if (entries.length > 0 && isOdd()) entries.push([dice.pick(entries)[0], dice.value(1)]);
  if (isOdd()) entries.push(...entries.splice(dice.below(entries.length + 1)).reverse());
  return `{${entries.map(([key, field]) => `${write(key)}:${write(field)}`).join() || space()}}`;
}

const NOISE = [
  ...'{}[]",:\\ 0-.eE+1atfnu_é\u0001'.split(''),
  ...'|||""|\\"|\\u00|null|1e999|00|,"a":1|{"a":|{"id":1|9007199254740993'.split('|'),
];

export const MAPPING = {
  where: { '/level': 30, '/event/name': 'sent' },
  from: 'a',
  to: '/peer/name',
  type: '/event/type',
  body: '/event/body',
};

function randomTime(dice: Dice): string {
  const time = new Date(1.8e12 + dice.below(70_000)).toISOString();
  const endings = ['$&', '$&', 'Z', '$1999+01:00', '$1', '$1999999999Z', '$1-05:30'];
  return time.replace(/(\.\d+)Z/, dice.pick(endings));
}

/** A pointer to some place in `value`. */
export function placeIn(dice: Dice, value: unknown): string {
  const entries = typeof value === 'object' && value ? Object.entries(value) : [];
  if (entries.length === 0 || dice.below(5) === 0) return '';
  const [key, member] = dice.pick(entries);
  return childPointer('', key) + placeIn(dice, member);
}

/** A line around `body`, as recorded or as MAPPING reads it. One in four has a byte or two damaged. */
export function randomLine(dice: Dice, body: unknown, isMapped = false): string {
  const place = placeIn(dice, body) || '/x';
  const extras = [
    {},
    {},
    { side: 'sender' },
    { id: 7, side: null },
    { redacted: dice.pick([['/x'], [], [1, '/x'], ['']]) },
    { redacted: [place] },
    { redacted: [place], masked: [dice.pick([place, `${place}~`])] },
  ];
  const type = dice.pick(['t', 't.result']);
  const message = isMapped
    ? {
        level: dice.below(20) ? 30 : 300,
        peer: dice.below(20) ? { name: 'b', pid: 7 } : dice.pick([{}, null, { pid: 7 }]),
        event: { name: dice.below(20) ? 'sent' : 'seen', type, body },
      }
    : { from: dice.pick(['a', 'é']), to: 'b', type, body };
  const envelope = { time: randomTime(dice), ...message, ...dice.pick(extras) };
  const line = spell(dice, envelope, dice.pick([0, 0, 3, 20]));
  if (dice.below(4) > 0) return line;
  const at = line.length - 1 - dice.below(dice.below(2) ? line.length : Math.min(line.length, 40));
  return line.slice(0, at) + dice.pick(NOISE) + line.slice(at + dice.below(3));
}

const NAMES = [
  'dryRun',
  'dry_run',
  'id',
  'ID',
  'a-b',
  'ab',
  'input',
  '__proto__',
  'größe',
  'a_rather_long_name_1',
  'a_rather_long_name_2',
];
const UUID = '3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c';
const SCALARS: [object, unknown[]][] = [
  [
    { type: 'string', format: 'uuid' },
    [UUID, UUID.toUpperCase(), `urn:uuid:${UUID}`, UUID.replace('f', 'g')],
  ],
  [
    { format: 'date-time' },
    [
      '2027-01-31T09:30:00Z',
      '2028-02-29T23:59:59.5+01:00',
      '2027-02-29T00:00:00Z',
      '2027-04-31T00:00:00Z',
    ],
  ],
  [{ type: 'string', format: 'email' }, ['a.b@example.com', 'A@B.C', 'a..b@example.com']],
  [
    { type: 'string', format: 'uri' },
    [
      'https://a.example:80/b?c=%20#d',
      'http://a/%2',
      'urn:x',
      's3://b/k',
      'file:///a',
      'x://',
      'x://:1',
      'x:////',
      'http://a/#b#c',
    ],
  ],
  [{ type: 'string', minLength: 2, maxLength: 3 }, ['ab', '😀', 'é', '😀😀😀', 'abcd', '\n']],
  [{ type: 'string', pattern: '^[^"]{2}$' }, ['ab', '😀😀', 'é', '"a', '\n']],
  [{ enum: ['low', 'lower', 'é', '', 1, null] }, ['low', 'lower', 'é', '', 'lo', 1, null]],
  [{ type: 'integer', minimum: 0, maximum: 2 ** 53 - 1 }, [0, 12, -1, 0.5, 2 ** 53]],
  [
    { type: 'number', exclusiveMinimum: 0.1, maximum: 19.99 },
    [0.1, 0.100_000_000_000_001, 19.99, 19.991, 3],
  ],
  [{ type: 'number', format: 'int32', multipleOf: 0.5 }, [1, 1.5, 2 ** 31]],
  [{ type: ['boolean', 'null'] }, [true, false, null]],
];

/** A schema as Zod and Pydantic write them, and a maker of values that meet it or nearly do. */
export function messageShape(dice: Dice, depth = 3, tag?: string): [object, () => unknown] {
  const kind = tag
    ? 'object'
    : depth === 0
      ? 'scalar'
      : dice.pick(['object', 'object', 'union', 'array', 'scalar']);
  if (kind === 'scalar') {
    const [schema, values] = dice.pick(SCALARS);
    return [schema, () => (dice.below(2) ? values[0] : dice.pick(values))];
  }
  if (kind === 'array') {
    const [items, make] = messageShape(dice, depth - 1);
    return [
      { type: 'array', items, uniqueItems: dice.below(2) === 0 },
      () => dice.some(0, 3, make),
    ];
  }
  if (kind === 'union') {
    const branches = dice.some(2, 3, () =>
      messageShape(dice, depth - 1, dice.pick(['x', 'y', 'z', undefined, undefined])),
    );
    return [
      {
        [dice.pick(['anyOf', 'oneOf'])]: branches.map(([schema]) => schema),
        ...dice.pick([{}, {}, { required: ['id'], properties: { dryRun: { type: 'boolean' } } }]),
      },
      () => dice.pick(branches)[1](),
    ];
  }
  const fields = new Map(
    dice.some(0, 3, () => [dice.pick(NAMES), messageShape(dice, Math.max(depth - 1, 0))] as const),
  );
  if (tag)
    fields.set('kind', [{ const: tag }, () => (dice.below(8) ? tag : dice.pick(['w', 7, null]))]);
  const schema = {
    type: 'object',
    properties: Object.fromEntries([...fields].map(([key, [field]]) => [key, field])),
    required: [...fields.keys()].filter(() => dice.below(2)),
    ...dice.pick([
      {},
      {},
      { additionalProperties: false },
      { additionalProperties: { type: 'integer' } },
    ]),
  };
  const make = () =>
    Object.fromEntries([
      ...[...fields].filter(() => dice.below(6)).map(([key, [, value]]) => [key, value()]),
      ...(dice.below(4) ? [] : [[dice.pick(NAMES), dice.pick([1, 1, { id: 1, ab: 2 }])]]),
      // More keys than the scanner remembers.
      ...(dice.below(12) ? [] : dice.some(20, 30, () => [`k${dice.below(9999)}`, 1])),
    ]);
  return [schema, make];
}
