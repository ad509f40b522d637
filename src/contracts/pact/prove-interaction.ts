import type { Json } from '../../support/json.ts';
import { type Direction, directionsOf } from './directions.ts';
import type { Interaction } from './model.ts';
import type { PublishedIndex, PublishedSchema } from './published.ts';
import { proveParties } from '../../schema/prove/prove.ts';
import type { Proof } from '../../schema/prove/types.ts';
import type { Route } from '../../model/route.ts';

export interface DirectionProof extends Direction {
  /** The provider's schema for this direction. Without one there is no proof. */
  published?: PublishedSchema;
  proof?: Proof;
}

interface ProveInteractionOptions {
  /** Whether this agent is assumed to send only the fields that its schema declares. */
  declaredOnly?: (sender: string) => boolean;
  /** Whether a waiver may apply on this route, so that every break must be listed. */
  exhaustive?: (route: Route) => boolean;
  /** Real messages of the provider. A witness borrows from them to get past its refinements. */
  samples?: readonly Json[];
}

/**
 * Proves each direction of an interaction against its provider's published schemas: what the
 * provider sends against what the consumer expects, and a caller's requests against what the callee
 * accepts. A published schema that has `accepts`, as a `Party` does, has the last word on a witness.
 * Waivers are not applied. An interaction that needs the stock verifier has no direction.
 */
export function proveInteraction(
  interaction: Interaction,
  schemas: PublishedIndex,
  { declaredOnly, exhaustive, samples = [] }: ProveInteractionOptions = {},
): DirectionProof[] {
  return directionsOf(interaction).map((direction) => {
    const { role, route, expected } = direction;
    const published = role === 'request' ? schemas.accepts(route) : schemas.sends(route);
    if (!published) return direction;
    const [sender, receiver] = role === 'request' ? [expected, published] : [published, expected];
    const proof = proveParties(sender, receiver, {
      declaredOnly: declaredOnly?.(route.from),
      exhaustive: exhaustive?.(route),
      senderName: route.from,
      receiverName: route.to,
      examples: role === 'request' ? direction.examples : [...samples, ...direction.examples],
    });
    return { ...direction, published, proof };
  });
}
