import type { VersionSchema } from '../../protocol/extras.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { Refusal } from '../refusal.ts';
import { publishedKey } from '../../../contracts/pact/published.ts';

const keyOf = (schema: VersionSchema): string => publishedKey({ ...schema, agent: '' });

const meaningOf = ({ schema, losses = [], allow = [], rules = [] }: VersionSchema): string =>
  canonicalJson([schema, losses, allow, rules]);

/** A version's schemas with more added, in a fixed order. None may change: answers rest on them. */
export function addSchemas(
  stored: readonly VersionSchema[],
  added: readonly VersionSchema[],
  owner: string,
): VersionSchema[] {
  const all = new Map(stored.map((schema) => [keyOf(schema), schema]));
  for (const schema of added) {
    const earlier = all.get(keyOf(schema));
    if (!earlier) all.set(keyOf(schema), schema);
    else if (meaningOf(earlier) !== meaningOf(schema)) {
      throw new Refusal(
        409,
        `${owner} has already published a different schema for what it ${schema.direction} as ${schema.type}. Publish the change under a new version number.`,
      );
    }
  }
  return [...all.keys()].sort().map((key) => all.get(key)!);
}

/** A version's schemas of one direction by type. One for this counterpart wins over the general one. */
export function schemasToward(
  schemas: readonly VersionSchema[],
  direction: VersionSchema['direction'],
  counterpart: string,
): Map<string, VersionSchema> {
  const forPeer = (name?: string): VersionSchema[] =>
    schemas.filter((schema) => schema.direction === direction && schema.peer === name);
  return new Map([...forPeer(undefined), ...forPeer(counterpart)].map((each) => [each.type, each]));
}
