import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import { anchoredPattern } from './lift-regex.ts';
import { combined, exactly, liftScalar } from './lift-scalar.ts';
import { NotLiftable, unliftableRule } from './not-liftable.ts';
import {
  hasInnerRules,
  innerScope,
  namedSteps,
  OTHER_INDEX,
  OTHER_KEY,
  rootScope,
  type RuleScope,
} from './rule-scope.ts';
import { type PactMatcher, readRule, ruleTree } from './rules.ts';
import { inTextOrder } from '../../../support/lists.ts';

const MAX_NAMED_INDEX = 1000;

/** A place in the message. In a request, a key that the example lacks is refused. */
interface LiftedPlace {
  scope: RuleScope;
  isClosed: boolean;
}

function liftAt(
  example: Json,
  { scope, isClosed }: LiftedPlace,
  step: Parameters<typeof innerScope>[1],
): SchemaObject {
  return liftValue(example, { scope: innerScope(scope, step), isClosed });
}

/** Below `eachValue`, only the rules that it carries apply. */
function eachValuePlace(matcher: PactMatcher, { scope, isClosed }: LiftedPlace): LiftedPlace {
  if (hasInnerRules(scope)) throw unliftableRule(matcher.match);
  return { scope: rootScope(ruleTree({ '$.*': matcher.rules ?? null })), isClosed };
}

/** A list of any length: an item answers to the example's item at its index, or else to the first. */
function liftItems(example: Json[], place: LiftedPlace): SchemaObject {
  const [first] = example;
  if (first === undefined) return { type: 'array' };
  const named = namedSteps(place.scope).map((step) => (/^\d+$/.test(step) ? Number(step) + 1 : 0));
  const length = named.reduce((most, each) => Math.max(most, each), example.length);
  if (length > example.length + MAX_NAMED_INDEX) throw new NotLiftable('a rule names a far index');
  const items = liftAt(first, place, OTHER_INDEX);
  const prefixItems = Array.from({ length }, (_, index) =>
    liftAt(index < example.length ? (example[index] as Json) : first, place, String(index)),
  );
  const usual = canonicalJson(items);
  prefixItems.length = prefixItems.findLastIndex((item) => canonicalJson(item) !== usual) + 1;
  return { type: 'array', ...(prefixItems.length > 0 && { prefixItems }), items };
}

function liftContains(example: Json[], { variants }: PactMatcher, isClosed: boolean): SchemaObject {
  if (!Array.isArray(variants) || variants.length === 0) throw unliftableRule('arrayContains');
  const allOf = variants.map((variant) => {
    const item = isObject(variant) ? example[Number(variant.index)] : undefined;
    if (!isObject(variant) || item === undefined) throw unliftableRule('arrayContains');
    return { contains: liftValue(item, { scope: rootScope(ruleTree(variant.rules)), isClosed }) };
  });
  return { type: 'array', allOf };
}

/** `min` and `max` count the items of a list or the keys of an object, and do not cascade. */
function liftSize(
  { min, max }: PactMatcher,
  { scope }: LiftedPlace,
  unit: 'Items' | 'Properties',
): SchemaObject {
  if (scope.best?.isInherited) return {};
  return {
    ...(Number(min) > 0 && { [`min${unit}`]: Number(min) }),
    ...(max !== undefined && max !== null && { [`max${unit}`]: Number(max) }),
  };
}

function liftList(
  example: Json[],
  place: LiftedPlace,
  matcher: PactMatcher | undefined,
): SchemaObject {
  if (!matcher) {
    const prefixItems = example.map((item, index) => liftAt(item, place, String(index)));
    const size = { minItems: example.length, maxItems: example.length };
    return { type: 'array', ...(example.length > 0 && { prefixItems }), ...size };
  }
  const { match } = matcher;
  if (match === 'type') {
    const size = liftSize(matcher, place, 'Items');
    if (example.length === 0 && Object.keys(size).length > 0) throw unliftableRule(match);
    return { ...liftItems(example, place), ...size };
  }
  if (match === 'eachValue') return liftItems(example, eachValuePlace(matcher, place));
  if (match === 'arrayContains') return liftContains(example, matcher, place.isClosed);
  throw unliftableRule(match);
}

const liftFields = (entries: [string, Json][], place: LiftedPlace): SchemaObject =>
  Object.fromEntries(entries.map(([key, value]) => [key, liftAt(value, place, key)]));

/** An object with any keys: a value answers to the example's value of its key, or else to the first. */
function liftRecord(example: JsonObject, place: LiftedPlace): SchemaObject {
  const entries = Object.entries(example).toSorted(([a], [b]) => inTextOrder(a, b));
  const first = entries[0]?.[1];
  if (first === undefined) return { type: 'object' };
  if (place.scope.trees.some(({ tree }) => tree.anyIndex)) throw unliftableRule('values');
  const named = namedSteps(place.scope).map((key): [string, Json] => [key, first]);
  const additionalProperties = liftAt(first, place, OTHER_KEY);
  const usual = canonicalJson(additionalProperties);
  const unusual = Object.entries(liftFields([...named, ...entries], place)).filter(
    ([, schema]) => canonicalJson(schema) !== usual,
  );
  return { type: 'object', properties: Object.fromEntries(unusual), additionalProperties };
}

function liftKeys({ rules }: PactMatcher): SchemaObject {
  const patterns = readRule(rules).matchers.map(({ match, regex }) => {
    if (match === 'regex' && typeof regex === 'string') return { pattern: anchoredPattern(regex) };
    if (match === 'type') return {};
    throw unliftableRule('eachKey');
  });
  return combined(patterns, false);
}

function liftObject(
  example: JsonObject,
  place: LiftedPlace,
  matcher: PactMatcher | undefined,
): SchemaObject {
  if (matcher?.match === 'values') return liftRecord(example, place);
  if (matcher?.match === 'eachValue') return liftRecord(example, eachValuePlace(matcher, place));
  if (matcher && matcher.match !== 'type' && matcher.match !== 'eachKey') {
    throw unliftableRule(matcher.match);
  }
  const hasFreeKeys = place.scope.best?.rule.matchers.some(({ match }) => match !== 'type');
  const hasValueRule = place.scope.best?.rule.matchers.some(({ match }) => /value/i.test(match));
  // Versions of Pact disagree on whether the values under such keys must equal the example's.
  if (hasFreeKeys && !hasValueRule && !place.scope.trees.some(({ tree }) => tree.anyKey)) {
    throw unliftableRule('eachKey');
  }
  return {
    type: 'object',
    ...(!hasValueRule && { properties: liftFields(Object.entries(example), place) }),
    ...(matcher?.match === 'type' && liftSize(matcher, place, 'Properties')),
    ...(matcher?.match === 'eachKey' && { propertyNames: liftKeys(matcher) }),
    ...(!hasFreeKeys && { required: Object.keys(example) }),
    ...(!hasFreeKeys && place.isClosed && { additionalProperties: false }),
  };
}

/** The schema that accepts what Pact's matching accepts for this example. Throws NotLiftable. */
export function liftValue(example: Json, place: LiftedPlace): SchemaObject {
  const rule = place.scope.best?.rule;
  if (typeof example !== 'object' || example === null) return liftScalar(example, rule);
  const lift = (matcher?: PactMatcher): SchemaObject => {
    if (matcher?.match === 'equality' && !hasInnerRules(place.scope)) return exactly(example);
    return Array.isArray(example)
      ? liftList(example, place, matcher)
      : liftObject(example, place, matcher);
  };
  if (!rule) return lift();
  // Each matcher lifts all that lies below, so a list of them that cascades would multiply.
  if (rule.matchers.length > 1 && (rule.isOr || place.scope.best?.isInherited)) {
    throw new NotLiftable('it combines several rules on a list or an object');
  }
  return combined(rule.matchers.map(lift), false);
}
