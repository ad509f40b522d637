import type { Json } from '../../support/json.ts';
import { canonicalHash } from '../../support/canonical.ts';
import type { NewInteraction } from './write/new-interaction.ts';

/**
 * Names the request that a reply answers. Only the body of a reply is kept, so for HTTP this also
 * covers the status and the headers that the reply was held against.
 */
export function requestHash(
  interaction: NewInteraction,
  body: Json | undefined,
): string | undefined {
  if (interaction.kind === 'message') return undefined;
  return canonicalHash(interaction.kind === 'call' ? body : { ...interaction.http, body });
}

/** The requests of a call, for the rules of a kept reply that knows its request only by the hash. */
export function requestsByHash(
  interaction: NewInteraction,
): Map<string | undefined, { body: Json }> {
  const bodies = interaction.kind === 'message' ? [] : interaction.request.examples;
  return new Map(bodies.map((body) => [requestHash(interaction, body), { body }]));
}
