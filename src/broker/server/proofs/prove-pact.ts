import type { VersionSchema } from '../../protocol/extras.ts';
import { toPublishedSchemas } from '../../protocol/version-schemas.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import { indexPublished, type PublishedIndex } from '../../../contracts/pact/published.ts';
import { proveParties } from '../../../schema/prove/prove.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import { unprovedPlacesOf } from '../../../schema/prove/unproved-places.ts';
import { proveInteraction } from '../../../contracts/pact/prove-interaction.ts';
import { outlineOf } from '../decisions/outline.ts';
import { type DirectionOutcome, noProof } from '../decisions/proved.ts';
import { readInteractions } from '../reading/interactions.ts';
import type { Route } from '../../../model/route.ts';

export interface PactJob {
  kind: 'pact';
  /** As JSON text. */
  pact: string;
  /** Those of the provider's schemas that the pact's types need. */
  schemas: VersionSchema[];
  provider: string;
  /** The agents that send no undeclared field. */
  declaredOnly: string[];
  /** Whether a waiver may apply, so that every break must be listed. */
  exhaustive: boolean;
}

export interface RouteJob {
  kind: 'route';
  route: Route;
  sent: MessageSchema;
  accepted: MessageSchema;
  declaredOnly: boolean;
  exhaustive: boolean;
}

function unlessUnreadable(route: Route, prove: () => DirectionOutcome[]): DirectionOutcome[] {
  try {
    return prove();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return noProof(route, `a schema cannot be read: ${error.message}`);
  }
}

function proveOne(
  interaction: Interaction,
  schemas: PublishedIndex,
  job: PactJob,
): DirectionOutcome[] {
  const exhaustive = (): boolean => job.exhaustive;
  const strict = proveInteraction(interaction, schemas, { exhaustive });
  const declaredOnly = (sender: string): boolean => job.declaredOnly.includes(sender);
  const needsAssumption = strict.some(
    ({ route, proof }) => proof?.ok === false && declaredOnly(route.from),
  );
  const proofs = needsAssumption
    ? proveInteraction(interaction, schemas, { declaredOnly, exhaustive })
    : strict;
  return proofs.map(({ route, role, proof, published, expected }) => ({
    route,
    proof,
    peer: published?.peer,
    isLossy: [published, expected].some((side) => side?.losses?.length),
    isAssumed: needsAssumption,
    unproved: role === 'request' ? [] : unprovedPlacesOf(expected, route.to),
  }));
}

/** The outcome of each interaction in turn, from the one at `from`. */
export function* provePact(job: PactJob, from: number): Generator<DirectionOutcome[]> {
  const schemas = indexPublished(toPublishedSchemas(job.provider, job.schemas));
  for (const interaction of readInteractions(job.pact).slice(from)) {
    yield unlessUnreadable(outlineOf(interaction).received, () =>
      proveOne(interaction, schemas, job),
    );
  }
}

/** The outcome of a route that has no pact, but a published schema at each end. */
export function proveRoute(job: RouteJob): DirectionOutcome[] {
  const { route, sent, accepted, declaredOnly, exhaustive } = job;
  const options = { senderName: route.from, receiverName: route.to, exhaustive };
  return unlessUnreadable(route, () => {
    const strict = proveParties(sent, accepted, options);
    if (strict.ok || !declaredOnly) return [{ route, proof: strict }];
    const assumed = proveParties(sent, accepted, { ...options, declaredOnly });
    if (!assumed.ok) return [{ route, proof: assumed }];
    return noProof(route, 'it holds only if no undeclared field is sent');
  });
}
