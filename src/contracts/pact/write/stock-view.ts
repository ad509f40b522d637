import type { Json, JsonObject } from '../../../support/json.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import { demandsOf, settle } from '../schema-walk.ts';
import { ANYTHING, scalarMatchers } from './stock-matchers.ts';

/** What a stock verifier holds a message against. */
export interface StockView {
  /** Undefined when no example would do: the verifier then takes any body. */
  body: Json | undefined;
  rules: JsonObject;
}

type RulesByPath = Map<string, JsonObject[]>;

/** A rule's path cannot name these keys. */
const isUnnameable = (key: string): boolean => /^(\*|\[\*\]|)$|'/.test(key);

const fieldPath = (path: string, key: string): string =>
  /^[A-Za-z_]\w*$/.test(key) ? `${path}.${key}` : `${path}['${key}']`;

function addRule(rules: RulesByPath, path: string, matchers: JsonObject[]): void {
  const earlier = rules.get(path);
  const isDisputed = earlier && canonicalJson(earlier) !== canonicalJson(matchers);
  rules.set(path, isDisputed ? ANYTHING : matchers);
}

/** One rule serves all the items of a list, so it must hold for whichever item is loosest. */
function itemDemands(demands: MergedSchema): MergedSchema {
  return demands.parts.some(({ prefixItems }) => prefixItems)
    ? MergedSchema.NONE
    : demands.ofItem(0);
}

function cutList(demands: MergedSchema, list: Json[], path: string, rules: RulesByPath): Json[] {
  const min = Math.max(0, ...demands.parts.map(({ minItems = 0 }) => minItems));
  const max = Math.min(...demands.parts.map(({ maxItems = Infinity }) => maxItems));
  const size = { ...(min > 0 && { min }), ...(max <= 2 ** 31 && { max }) };
  addRule(rules, path, [{ match: 'type', ...size }]);
  const items = itemDemands(demands);
  const kept = list.map((item) => cut(items, item, `${path}[*]`, rules, true));
  return kept.filter((item) => item !== undefined);
}

/** `value` cut to what every valid message has there. Undefined when stock rules cannot be that loose. */
function cut(
  given: MergedSchema,
  value: Json,
  path: string,
  rules: RulesByPath,
  isInList: boolean,
): Json | undefined {
  if (typeof value !== 'object' || value === null) {
    addRule(rules, path, scalarMatchers(given, value));
    return value;
  }
  // The items of one list may take different branches of a union.
  const isOneBranch = !isInList && (path === '$' || given.types.length === 1);
  const demands = isOneBranch ? settle(given, value) : given;
  if (demands.types.length > 1) return undefined;
  if (Array.isArray(value)) return cutList(demands, value, path, rules);
  const fields = [...demands.required].flatMap((key) => {
    if (isUnnameable(key) || !Object.hasOwn(value, key)) return [];
    const field = cut(
      demands.ofKey(key),
      value[key] as Json,
      fieldPath(path, key),
      rules,
      isInList,
    );
    return field === undefined ? [] : [[key, field]];
  });
  return Object.fromEntries(fields) as JsonObject;
}

/** The nearest that an example and matching rules come to a schema, without being stricter. */
export function stockView(expected: MessageSchema, examples: readonly Json[]): StockView {
  // Stock tools read null and "" as "no body", and disagree about any other bare string.
  const example = examples.find((each) => each !== null && typeof each !== 'string');
  const rules: RulesByPath = new Map();
  const body =
    example === undefined ? undefined : cut(demandsOf(expected), example, '$', rules, false);
  const entries = [...rules].map(([path, matchers]) => [
    path,
    { combine: matchers.length > 1 ? 'OR' : 'AND', matchers },
  ]);
  return { body, rules: Object.fromEntries(entries) as JsonObject };
}
