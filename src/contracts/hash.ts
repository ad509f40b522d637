import { isObject } from '../support/json.ts';
import { canonicalHash, canonicalJson } from '../support/canonical.ts';
import { mapSubschemas } from '../schema/keywords.ts';
import type { JsonSchema, MessageSchema } from '../schema/types.ts';
import type { Message } from './types.ts';

const asSet = (members: readonly unknown[] = []): string[] =>
  members.map((member) => canonicalJson(member)).sort();

function withSortedSets(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const copy = mapSubschemas(schema, '', withSortedSets);
  for (const keyword of ['required', 'enum', 'type']) {
    if (Array.isArray(copy[keyword])) copy[keyword] = asSet(copy[keyword]);
  }
  return copy;
}

const canonical = ({ schema, losses, allow, rules }: MessageSchema): unknown => [
  withSortedSets(schema),
  asSet(losses),
  asSet(allow),
  ...(rules ? [asSet(rules.map(({ rule }) => rule))] : []),
];

/** Does not change with the order in which fields or enum members are written. */
export function hashOf(messages: readonly Message[]): string {
  return canonicalHash(
    messages.map((each) => [
      each.type,
      each.current,
      canonical(each.accepted()),
      canonical(each.sent()),
    ]),
  );
}
