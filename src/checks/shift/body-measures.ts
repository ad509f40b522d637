// What is measured at each place of a route's bodies. No choice here looks at which side a value is
// on, since the tests are exact only if the two sides are treated alike.

import type { Route } from '../../model/route.ts';
import { isFieldName } from '../../support/field-name.ts';
import { isObject } from '../../support/json.ts';
import { append, groupBy } from '../../support/lists.ts';
import { isNumberAsText } from '../../support/numerals.ts';
import { childPointer } from '../../support/pointer.ts';
import { MASKED_KEY, REDACTED } from '../../traffic/masking/marked-body.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import { meanOf } from './chance.ts';
import { averagesOf, type Measure, type Observation, observed } from './measure.ts';

type PlaceMeasure = Omit<Measure, 'route' | 'path'>;

const MAX_DEPTH = 32;
/** An object with more keys than this, most of them rare, is a record. */
const MAX_RARE_FIELDS = 64;
const MAX_KEY_LENGTH = 100;
const MAX_COMMON_VALUES = 20;

const PLACEHOLDER =
  /^(?:|n\/?a|n\.a\.|none|null|nil|nan|undefined|unknown|unspecified|missing|empty|tb[acd]|todo|string|placeholder|dummy|x{3,}|[-?.…_*–—]+|(?:not|no|none) (?:available|applicable|provided|specified|found|given|known|set|data|value|information)\.?|lorem ipsum.*|\[object object\]|<[a-z]+[ _][a-z_ ]+>|<(?:unknown|none|null|placeholder|missing)>|\[[a-z_ ]+\]|\$?\{\{?[\w. ]+\}\}?|your[ _-][\w -]+[ _-]here)$/i;
const IDENTIFIER_PATH = /(?:[/_-]ids?|[a-z]I[Dd]s?|\/I[Dd])(?:\/\*)?$/;
/** Dates, versions and ids move on by themselves. Words do not. */
const WORD = /^\D{1,40}$/;

const isPlaceholder = (value: unknown): boolean =>
  typeof value === 'string' && value.length < 500 && PLACEHOLDER.test(value.trim());

const typeNounOf = (value: unknown): string =>
  Array.isArray(value) ? 'list' : typeof value === 'string' ? 'text' : typeof value;

const unitsIn = (seen: readonly Observation[]): number =>
  new Set(seen.map(({ unit }) => unit)).size;

const bySide = <Value>(seen: readonly Observation<Value>[]): Observation<Value>[][] =>
  [false, true].map((isNew) => seen.filter(({ unit }) => unit.isNew === isNew));

/** A counter or a running total is larger in any later recording. */
function countsUp(numbers: readonly Observation<number>[]): boolean {
  const rises = numbers.filter(({ value }, at) => at > 0 && value > numbers[at - 1]!.value);
  return numbers.length >= 10 && rises.length >= 0.8 * numbers.length;
}

function* ofNumbers(numbers: Observation<number>[], path: string): Generator<PlaceMeasure> {
  if (IDENTIFIER_PATH.test(path)) return;
  const sized = numbers.filter(({ value }) => value !== 0 && Number.isFinite(value));
  yield {
    kind: 'scale',
    isRough: sized.some(({ isMasked }) => isMasked) || bySide(sized).some(countsUp),
    ...averagesOf(sized, (value) => Math.log10(Math.abs(value))),
  };
  yield { kind: 'sign', ...averagesOf(sized, (value) => value < 0) };
}

/** Money is often sent as text. Digits that never have a point are more likely a code. */
function decimalsIn(texts: Observation<string>[], path: string): Observation<number>[] {
  const numerals = texts.filter(({ value }) => isNumberAsText(value));
  const areAmounts =
    numerals.length >= 0.9 * texts.length &&
    numerals.some(({ value }) => value.includes('.')) &&
    !/version|release/i.test(path);
  return areAmounts ? numerals.map((each) => ({ ...each, value: Number(each.value) })) : [];
}

/** The share of each value that is common enough to fill much of the smaller side. */
function* ofValues(scalars: Observation[]): Generator<PlaceMeasure> {
  const byValue = groupBy(scalars, ({ value }) => value);
  const fewest = Math.max(2, 0.25 * Math.min(...bySide(scalars).map(unitsIn)));
  const common = [...byValue]
    .map(([value, seen]) => ({ value, units: seen.length < fewest ? 0 : unitsIn(seen) }))
    .filter(({ units }) => units >= fewest)
    .sort((a, b) => b.units - a.units)
    .slice(0, MAX_COMMON_VALUES)
    .map(({ value }) => ({ value, ...averagesOf(scalars, (other) => other === value) }));
  for (const { value, ...averages } of common) {
    const wasVaried = common.every(
      (other) => other.value === value || meanOf(other.lists[0]) < 0.95,
    );
    const isWord = typeof value === 'boolean' || (typeof value === 'string' && WORD.test(value));
    const isListed = isWord && byValue.size <= MAX_COMMON_VALUES;
    yield { kind: isListed ? 'values' : 'collapsed', wasVaried, ...averages };
  }
}

function* ofPlace(byType: Map<string, Observation[]>, path: string): Generator<PlaceMeasure> {
  const all = [...byType.values()].flat();
  const of = <Value>(type: string): Observation<Value>[] =>
    (byType.get(type) ?? []) as Observation<Value>[];
  if (byType.has('text')) yield { kind: 'placeholder', ...averagesOf(all, isPlaceholder) };
  for (const type of byType.size > 1 ? [...byType.keys()].sort() : [])
    yield { kind: 'type', noun: type, ...averagesOf(all, (value) => typeNounOf(value) === type) };
  yield* ofValues(all.filter(({ value, isMasked }) => !isMasked && typeof value !== 'object'));
  yield* ofNumbers(of<number>('number').concat(decimalsIn(of('text'), path)), path);
  for (const noun of ['text', 'list']) {
    const averages = averagesOf(of<string>(noun), ({ length }) => Math.log10(length || 0.5));
    yield { kind: 'length', noun, ...averages };
  }
}

/** The members of objects by their keys, with `undefined` for all keys that are data, as ids are. */
function membersOf(
  objects: readonly Observation<object>[],
): Map<string | undefined, Observation[]> {
  const byKey = new Map<string, Observation[]>();
  for (const { unit, value } of objects) {
    for (const [key, member] of Object.entries(value)) append(byKey, key, observed(unit, member));
  }
  const shareOf = (key: string): number => byKey.get(key)!.length / objects.length;
  const usual = [...byKey.keys()].filter((key) => shareOf(key) >= 0.9);
  const capitalised = usual.filter((key) => /^\p{Lu}/u.test(key)).slice(0, 1);
  function isField(key: string): boolean {
    if (key.startsWith(MASKED_KEY) || key.length > MAX_KEY_LENGTH || /^\d/.test(key)) return false;
    const isNamedSo = byKey.size <= MAX_RARE_FIELDS && isFieldName(key, capitalised);
    const isLikely = /\d{3}/.test(key) ? shareOf(key) >= 0.9 : isNamedSo || shareOf(key) >= 0.4;
    const pointer = childPointer('', key);
    return isLikely && withoutPersonalKeys(pointer) === pointer;
  }
  const grouped = groupBy([...byKey], ([key]) => (isField(key) ? key : undefined));
  return new Map([...grouped].map(([key, members]) => [key, members.flatMap(([, seen]) => seen)]));
}

/** The measures of the values at `path` and below it, the most telling of each place first. */
export function* bodyMeasures(
  route: Route,
  seen: readonly Observation[],
  path = '',
  depth = 0,
): Generator<Measure> {
  const known = seen.filter(({ value }) => value !== null && value !== REDACTED);
  if (depth > MAX_DEPTH || bySide(known).some(({ length }) => length === 0)) return;
  const byType = groupBy(known, ({ value }) => typeNounOf(value));
  for (const measure of ofPlace(byType, path)) yield { route, path, ...measure };

  const objects = known.filter((each): each is Observation<Record<string, unknown>> =>
    isObject(each.value),
  );
  const members = membersOf(objects);
  for (const [key, values] of members) {
    if (key === undefined) continue;
    const inner = childPointer(path, key);
    const isPresent = (object: Record<string, unknown>): boolean =>
      Object.hasOwn(object, key) && object[key] !== null;
    yield { route, path: inner, kind: 'presence', ...averagesOf(objects, isPresent) };
    yield* bodyMeasures(route, values, inner, depth + 1);
  }
  const items = ((byType.get('list') ?? []) as Observation<unknown[]>[]).flatMap(
    ({ unit, value }) => value.map((item) => observed(unit, item)),
  );
  yield* bodyMeasures(route, items.concat(members.get(undefined) ?? []), `${path}/*`, depth + 1);
}
