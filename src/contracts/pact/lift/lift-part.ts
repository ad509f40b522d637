import { isObject, type Json } from '../../../support/json.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import type { Part } from '../model.ts';
import type { StockPart } from '../stock-part.ts';
import { liftValue } from './lift-value.ts';
import { NotLiftable } from './not-liftable.ts';
import { rootScope } from './rule-scope.ts';
import { bodyRules, ruleTree } from './rules.ts';
import { withBigInts } from '../../../support/numerals.ts';

/** To Pact, null and the empty string are both an empty body. */
const EMPTY_BODY = { enum: [null, ''] };

export function liftMetadata({ metadata, matchingRules }: StockPart): Pick<Part, 'metadataSchema'> {
  if (Object.keys(metadata).length === 0) return {};
  const rules = Object.entries(isObject(matchingRules.metadata) ? matchingRules.metadata : {});
  const byPath = rules.map(([key, rule]) => [key.startsWith('$') ? key : `$['${key}']`, rule]);
  const scope = rootScope(ruleTree(Object.fromEntries(byPath)));
  return { metadataSchema: liftValue(withBigInts(metadata) as Json, { scope, isClosed: false }) };
}

function liftBody(
  { body, foreignType, matchingRules }: StockPart,
  isClosed: boolean,
): SchemaObject {
  if (foreignType !== undefined) throw new NotLiftable(`its body is ${foreignType}, not JSON`);
  if (body === undefined) return {};
  if (body === null || body === '') return EMPTY_BODY;
  return liftValue(withBigInts(body) as Json, {
    scope: rootScope(bodyRules(matchingRules)),
    isClosed,
  });
}

/** The schemas that say exactly what a part's example and matching rules say. Throws NotLiftable. */
export function liftPart(
  stock: StockPart,
  isRequest: boolean,
): Pick<Part, 'expected' | 'metadataSchema'> {
  if (isRequest && Object.keys(stock.generators).length > 0) {
    throw new NotLiftable('its request has generated values');
  }
  return { expected: { schema: liftBody(stock, isRequest) }, ...liftMetadata(stock) };
}
