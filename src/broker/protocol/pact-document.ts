// Pacts as the protocol sees them: JSON documents of any version, whose interactions it does not read.

import { createHash } from 'node:crypto';
import { InputError } from '../../support/input-error.ts';
import { isObject, type JsonObject } from '../../support/json.ts';
import { canonicalJson } from '../../support/canonical.ts';

/** The fields in which a pact may list its interactions. */
export const LISTS = ['interactions', 'messages'] as const;

export function interactionsIn(pact: JsonObject, list: (typeof LISTS)[number]): JsonObject[] {
  const entries = pact[list] ?? [];
  if (Array.isArray(entries) && entries.every(isObject)) return entries as JsonObject[];
  throw new InputError(`/${list} must be a list of objects`);
}

/** A broker adds `_id` to each interaction that it serves. */
export const textOf = (interaction: JsonObject): string =>
  canonicalJson({ ...interaction, _id: undefined });

/** What tells an interaction from the others of its pact, in words. */
export function identityOf(interaction: JsonObject): string {
  const { description, providerStates, providerState, provider_state } = interaction;
  const states = providerStates ?? providerState ?? provider_state;
  return (
    canonicalJson(description) + (states === undefined ? '' : ` given ${canonicalJson(states)}`)
  );
}

export function specificationOf({ metadata }: JsonObject): unknown {
  if (!isObject(metadata)) return undefined;
  const specification = metadata.pactSpecification ?? metadata['pact-specification'];
  return isObject(specification) ? specification.version : metadata.pactSpecificationVersion;
}

/** The identity of a pact's content: the `{sha}` of its address. Order and metadata do not count. */
export function pactContentHash(pact: JsonObject): string {
  const lists = LISTS.map((list) => `[${interactionsIn(pact, list).map(textOf).sort().join()}]`);
  return createHash('sha1')
    .update(`[${lists.join()},${canonicalJson(specificationOf(pact))}]`)
    .digest('hex');
}

/**
 * The first pact, with the interactions that only the others have. `clash` makes the error for two
 * pacts, given by their indices, that have different interactions of one identity.
 */
export function mergePacts(
  pacts: readonly JsonObject[],
  clash: (identity: string, earlier: number, later: number) => Error,
): JsonObject {
  const merged = { ...pacts[0] };
  for (const list of LISTS.filter((name) => pacts.some((pact) => name in pact))) {
    const owners = new Map<string, number>();
    const texts = new Set<string>();
    merged[list] = pacts.flatMap((pact, index) =>
      interactionsIn(pact, list).filter((interaction) => {
        const [identity, text] = [identityOf(interaction), textOf(interaction)];
        const owner = owners.get(identity) ?? index;
        if (owner !== index && !texts.has(text)) throw clash(identity, owner, index);
        owners.set(identity, owner);
        texts.add(text);
        return owner === index;
      }),
    );
  }
  return merged;
}
