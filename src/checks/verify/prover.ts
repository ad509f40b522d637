import type { Finding } from '../../model/finding.ts';
import { directionsOf } from '../../contracts/pact/directions.ts';
import type { PublishedIndex } from '../../contracts/pact/published.ts';
import type { VerifyCase } from './case.ts';
import type { DirectionProof } from '../../contracts/pact/prove-interaction.ts';
import { routeKey } from '../../model/route.ts';

export interface CaseProof extends DirectionProof {
  /** The places where the side that reads this direction has a rule that its schema does not carry. */
  unproved: Finding[];
}

const needsProver = ({ own, ownRequest, interaction }: VerifyCase): boolean =>
  !!(own ?? ownRequest) ||
  directionsOf(interaction).some(({ expected }) => expected.losses?.length);

/** Gives the proofs of a case, once its samples are made. The prover is loaded only if one needs it. */
export async function loadProver(
  cases: readonly VerifyCase[],
  published: PublishedIndex,
  declaredOnly: (agent: string) => boolean,
  hasBroker: boolean,
): Promise<(each: VerifyCase) => CaseProof[]> {
  if (!cases.some(needsProver)) return () => [];
  const { proveInteraction } = await import('../../contracts/pact/prove-interaction.ts');
  const { unprovedPlacesOf } = await import('../../schema/prove/unproved-places.ts');
  return ({ interaction, own, waivers }) =>
    proveInteraction(interaction, published, {
      declaredOnly,
      // A broker applies waivers that come later to the breaks that it was told of.
      exhaustive: (route) =>
        hasBroker || waivers.some((waiver) => routeKey(waiver) === routeKey(route)),
      samples: own?.kept,
    }).map((each) => {
      const reader = each.role === 'request' ? each.published : each.expected;
      return { ...each, unproved: reader ? unprovedPlacesOf(reader, each.route.to) : [] };
    });
}
