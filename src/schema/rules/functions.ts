import type { DefinitionFunction, Environment } from '@marcbachmann/cel-js';
import { canonicalJson } from '../../support/canonical.ts';
import { once } from '../../support/eventually.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { loadCel } from '../../support/on-demand.cjs';
import { toUnicodePattern } from '../pattern.ts';
import { toAutomaton } from '../regex/automaton.ts';
import { countCodePoints } from '../values.ts';
import { add, order } from './operators.ts';
import {
  asTimestamp,
  Hidden,
  lacking,
  misuse,
  NoValue,
  spend,
  TEXT_PER_STEP,
  Time,
} from './values.ts';
import { exactValue } from '../../support/numerals.ts';

/** CEL's parser and its standard functions. Nothing loads them before a rule is met. */
export const cel = once(
  (): Environment =>
    new (loadCel().Environment)({
      unlistedVariablesAreDyn: true,
      enableOptionalTypes: true,
      limits: { maxAstNodes: 2000, maxDepth: 64 },
    }),
);

export interface RuleFunction {
  /** A type of CEL, such as `int`. */
  returns: string;
  /** A method's receiver is its first value. */
  apply: (...values: unknown[]) => unknown;
}

function size(value: unknown): unknown {
  if (Array.isArray(value)) return value.length;
  // A mask keeps the length.
  if (value instanceof Hidden && typeof value.mask === 'string') return size(value.mask);
  if (typeof value === 'string') {
    spend(value.length / TEXT_PER_STEP);
    return countCodePoints(value);
  }
  if (!isObject(value) || value instanceof NoValue || value instanceof Time) {
    return misuse('size()', value);
  }
  const { length } = Object.keys(value);
  spend(length * 4);
  return length;
}

function ofList(name: string, compute: (items: unknown[]) => unknown): RuleFunction['apply'] {
  return (list) => {
    if (!Array.isArray(list)) return misuse(`${name}()`, list);
    spend(list.length * 2);
    return lacking(list) ?? compute(list);
  };
}

const extreme = (name: string, direction: number): RuleFunction['apply'] =>
  ofList(name, (items) => {
    let best = items.length > 0 ? items[0] : new NoValue(`an empty list has no ${name}()`);
    for (const item of items) {
      const place = order(item, best);
      if (typeof place !== 'number') return place;
      if (place * direction > 0) best = item;
    }
    return best;
  });

/** Equal values have equal keys. */
function keyOf(item: unknown): string | NoValue {
  if (item instanceof NoValue) return item;
  if (item instanceof Time) return item.kind + item.nanos;
  if (typeof item !== 'object' || item === null) {
    spend(8 + String(item).length / TEXT_PER_STEP);
    return canonicalJson(item);
  }
  const names = Object.keys(item).sort();
  const keys = names.map((name) => keyOf(Reflect.get(item, name)));
  const key =
    lacking(keys) ?? `${Array.isArray(item)}${JSON.stringify(names)}(${(keys as string[]).join()})`;
  if (typeof key === 'string') spend(8 + key.length / TEXT_PER_STEP);
  return key;
}

function distinct(items: unknown[]): unknown {
  const keys = items.map(keyOf);
  return lacking(keys) ?? [...new Map(keys.map((key, index) => [key, items[index]])).values()];
}

function timestamp(value: unknown): unknown {
  spend(30);
  if (Number.isInteger(value)) return new Time('timestamp', BigInt(value as number) * 10n ** 9n);
  return asTimestamp(value) ?? lacking([value]) ?? new NoValue('timestamp() is given no time');
}

const UNIT_NANOS = { h: 3600e9, m: 60e9, s: 1e9, ms: 1e6, us: 1e3, µs: 1e3, ns: 1 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(h|ms|m|s|us|µs|ns)/g;

function duration(text: unknown): unknown {
  if (typeof text !== 'string') return misuse('duration()', text);
  spend(30);
  if (text.length > 64 || !/\d/.test(text) || !/^[+-]?$/.test(text.replace(DURATION_PART, ''))) {
    return new NoValue("duration() is given no duration such as '90s' or '1h30m'");
  }
  let nanos = 0n;
  for (const [, amount, unit] of text.matchAll(DURATION_PART)) {
    nanos += BigInt(Math.round(Number(amount) * UNIT_NANOS[unit as keyof typeof UNIT_NANOS]));
  }
  return new Time('duration', text.startsWith('-') ? -nanos : nanos);
}

const ofNumber = (name: string, compute: (value: number) => number): [string, RuleFunction] => [
  `math.${name}/1`,
  {
    returns: 'double',
    apply: (value) => {
      if (typeof value === 'bigint') return name === 'abs' && value < 0 ? -value : value;
      return typeof value === 'number' ? compute(value) : misuse(`${name}()`, value);
    },
  },
];

/** A test of a text, which costs by its length. */
const ofTexts = (
  name: string,
  test: (text: string, part: string) => boolean,
): [string, RuleFunction] => [
  `.${name}/2`,
  {
    returns: 'bool',
    apply(text, part) {
      if (typeof text !== 'string' || typeof part !== 'string')
        return misuse(`${name}()`, text, part);
      spend(text.length / TEXT_PER_STEP);
      return test(text, part);
    },
  },
];

/** The library changes the case of all letters, where CEL changes only A to Z. */
const ofAscii = (name: string, change: (letters: string) => string): [string, RuleFunction] => [
  `.${name}/1`,
  {
    returns: 'string',
    apply(text) {
      if (typeof text !== 'string') return misuse(`${name}()`, text);
      spend(text.length);
      return text.replace(/[a-z]+/gi, change);
    },
  },
];

function replace(text: unknown, old: unknown, fresh: unknown): unknown {
  if (typeof text !== 'string' || typeof old !== 'string' || typeof fresh !== 'string')
    return misuse('replace()', text, old, fresh);
  spend(text.length);
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  spend((parts.length * fresh.length) / TEXT_PER_STEP);
  return parts.join(fresh);
}

/** Each takes a list, or two values. */
const ofSeveral = (name: string, direction: number): [string, RuleFunction][] => {
  const apply = extreme(name, direction);
  return [
    [`math.${name}/1`, { returns: 'dyn', apply }],
    [`math.${name}/2`, { returns: 'dyn', apply: (...values) => apply(values) }],
  ];
};

const total = ofList('sum', (items) => items.reduce(add, 0));

/** By name and number of values. A method's name starts with a dot. */
const OWN = new Map<string, RuleFunction>([
  ['size/1', { returns: 'int', apply: size }],
  ['.size/1', { returns: 'int', apply: size }],
  ['dyn/1', { returns: 'dyn', apply: (value) => value }],
  ['timestamp/1', { returns: 'timestamp', apply: timestamp }],
  ['duration/1', { returns: 'duration', apply: duration }],
  ['sum/1', { returns: 'double', apply: total }],
  ['.sum/1', { returns: 'double', apply: total }],
  ['.min/1', { returns: 'dyn', apply: extreme('min', -1) }],
  ['.max/1', { returns: 'dyn', apply: extreme('max', 1) }],
  ['.distinct/1', { returns: 'list', apply: ofList('distinct', distinct) }],
  ofTexts('startsWith', (text, part) => text.startsWith(part)),
  ofTexts('endsWith', (text, part) => text.endsWith(part)),
  ofTexts('contains', (text, part) => text.includes(part)),
  ofAscii('lowerAscii', (letters) => letters.toLowerCase()),
  ofAscii('upperAscii', (letters) => letters.toUpperCase()),
  ['.replace/3', { returns: 'string', apply: replace }],
  ...ofSeveral('least', -1),
  ...ofSeveral('greatest', 1),
  ofNumber('abs', Math.abs),
  ofNumber('ceil', Math.ceil),
  ofNumber('floor', Math.floor),
  ofNumber('round', (value) => Math.sign(value) * Math.round(Math.abs(value))),
]);

const signatureOf = ({ name, receiverType, params }: DefinitionFunction): string =>
  receiverType ? `.${name}/${params.length + 1}` : `${name}/${params.length}`;

/** Without macros, and without what works on bytes, which JSON does not have. */
const standard = once(
  () =>
    new Map(
      cel()
        .getDefinitions()
        .functions.filter(({ signature }) => !/\bast\b|^bytes|^optional/i.test(signature))
        .map((definition) => [signatureOf(definition), definition]),
    ),
);

const lengthOf = (value: unknown): number =>
  typeof value === 'string' || Array.isArray(value) ? value.length : 0;

function standardFunction(definition: DefinitionFunction): RuleFunction {
  const { name, receiverType, params, returnType } = definition;
  const names = params.map((_, index) => `v${receiverType ? index + 1 : index}`).join();
  const call = cel().parse(`${receiverType ? 'v0.' : ''}${name}(${names})`);
  const isOfTime = !!receiverType?.startsWith('google.');
  function forLibrary(value: unknown, index: number): unknown {
    const time = isOfTime && index === 0 ? (asTimestamp(value) ?? value) : value;
    if (time instanceof Time) {
      if (time.kind === 'timestamp') return new Date(Number(time.nanos / 1_000_000n));
      return cel().evaluate('duration(text)', { text: `${time.nanos}ns` });
    }
    if (typeof value === 'bigint' && !/^(string|u?int)$/.test(name)) return Number(value);
    if (index > 0 && Number.isInteger(value)) return BigInt(value as number);
    // The library knows lists and objects by their constructors, which differ inside Jest.
    if (Array.isArray(value)) return name === 'join' ? [...value] : [];
    return isObject(value) ? {} : value;
  }
  function apply(...values: unknown[]): unknown {
    const [first, second] = values;
    const items = name === 'join' && Array.isArray(first) ? first : [];
    const lack = lacking(values) ?? lacking(items);
    if (lack) return lack;
    const joined = items.reduce<number>((all, item) => all + lengthOf(item) + lengthOf(second), 0);
    const characters = joined + lengthOf(first) * (name === 'split' ? TEXT_PER_STEP : 1);
    spend((isOfTime ? 500 * values.length ** 3 : 30) + characters / TEXT_PER_STEP);
    try {
      const context = values.map((value, index) => [`v${index}`, forLibrary(value, index)]);
      const result: unknown = call(Object.fromEntries(context));
      return typeof result === 'bigint' || returnType === 'uint'
        ? exactValue(String(result))
        : result;
    } catch {
      spend(500);
      // The library's own words may quote the value.
      return misuse(`${name}()`, ...values);
    }
  }
  return { returns: returnType.replace(/<.*/, ''), apply };
}

/** `name` starts with a dot for a method, whose receiver is among the `count` values. */
export function findFunction(name: string, count: number): RuleFunction | undefined {
  const own = OWN.get(`${name}/${count}`);
  const definition = own ? undefined : standard().get(`${name}/${count}`);
  return own ?? (definition && standardFunction(definition));
}

export const functionNames = (): string[] =>
  [...OWN.keys(), ...standard().keys()].map((signature) => signature.replace(/\/\d+$/, ''));

/** A test that takes time in proportion to the text. Throws an InputError if there is none. */
export function patternTest(pattern: string): RuleFunction['apply'] {
  const [, anyCase, rest = ''] = /^(\(\?i\))?(.*)$/s.exec(pattern) ?? [];
  const automaton = toAutomaton(toUnicodePattern(rest), anyCase ? 'iu' : 'u');
  if (!automaton) throw new InputError('has a back reference, or is too large');
  return (text) => {
    if (typeof text !== 'string') return misuse('matches()', text);
    spend(text.length / 2);
    return automaton.test(text);
  };
}
