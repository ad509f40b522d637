import type { VersionSchema } from '../../broker-client/extras.ts';
import { toPublishedSchemas } from '../../broker-client/version-schemas.ts';
import { InputError } from '../../finding/input-error.ts';
import type { Interaction } from '../../pact/model.ts';
import { indexPublished, type PublishedIndex } from '../../pact/published.ts';
import { proveInteraction } from '../../verify/prove-interaction.ts';
import { outlineOf } from '../decisions/outline.ts';
import { type DirectionOutcome, noProof } from '../decisions/proved.ts';
import { readInteractions } from '../reading/interactions.ts';

export interface ProofJob {
  /** As JSON text. */
  pact: string;
  /** Those of the provider's schemas that the pact's types need. */
  schemas: VersionSchema[];
  provider: string;
  /** The agents that send no undeclared field. */
  declaredOnly: string[];
  /** The first interaction that is still to be proved. */
  from: number;
}

function proveOne(
  interaction: Interaction,
  schemas: PublishedIndex,
  job: ProofJob,
): DirectionOutcome[] {
  const strict = proveInteraction(interaction, schemas);
  const declaredOnly = (sender: string): boolean => job.declaredOnly.includes(sender);
  const needsAssumption = strict.some(
    ({ route, proof }) => proof?.ok === false && declaredOnly(route.from),
  );
  const proofs = needsAssumption
    ? proveInteraction(interaction, schemas, { declaredOnly })
    : strict;
  return proofs.map(({ route, proof, published, expected }) => ({
    route,
    proof,
    peer: published?.peer,
    isLossy: [published, expected].some((side) => side?.losses?.length),
    isAssumed: needsAssumption,
  }));
}

/** The outcome of each interaction in turn. */
export function* provePact(job: ProofJob): Generator<DirectionOutcome[]> {
  const schemas = indexPublished(toPublishedSchemas(job.provider, job.schemas));
  for (const interaction of readInteractions(job.pact).slice(job.from)) {
    try {
      yield proveOne(interaction, schemas, job);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield noProof(outlineOf(interaction), `a schema cannot be read: ${error.message}`);
    }
  }
}
