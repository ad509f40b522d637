import { RATHER_A_RULE } from '../../model/rule.ts';
import { applyWaivers } from '../../model/waiver.ts';
import type { VerifyCase } from './case.ts';
import type { CaseProof } from './prover.ts';
import type { VerifyFinding } from './report.ts';

const VERIFY_RECEIVER = 'verify-receiver (which also takes --pydantic or --command)';

/** Whether the real validator of the side that reads this direction has judged what was sent. */
function isValidated({ validators, tally, ownRequest }: VerifyCase, { role }: CaseProof): boolean {
  if (role === 'request') return ownRequest?.schema.parse !== undefined;
  return validators.length > 0 && tally.samples > 0;
}

function fixFor(
  each: VerifyCase,
  { role, route: { to } }: CaseProof,
  areSamplesKept: boolean,
): string {
  const waive = `have ${to} waive unproved-place`;
  if (role === 'request')
    return `Give ${to}'s contract in sends or with --contracts, or ${waive}. ${RATHER_A_RULE}`;
  const give = each.hasOtherContract
    ? `give the contract of this very pact with --contracts (the one given has another schema)`
    : `give ${to}'s contract with --contracts`;
  const start = areSamplesKept
    ? `Have ${to} judge the kept samples, in its contract tests or with ${VERIFY_RECEIVER}`
    : `Publish the samples to a broker, for ${to} to judge in its own tests or with ${VERIFY_RECEIVER}`;
  return `${start}; or ${give}; or ${waive}. ${RATHER_A_RULE}`;
}

/** The places where the reader has code of its own that nothing has run. A schema cannot say yes there. */
export function unprovedFindings(
  each: VerifyCase,
  direction: CaseProof,
  areSamplesKept: boolean,
): VerifyFinding[] {
  const { route, unproved } = direction;
  const places = isValidated(each, direction) ? [] : unproved;
  const fix = fixFor(each, direction, areSamplesKept);
  const raised = places.map((place): VerifyFinding => ({
    ...place,
    severity: 'error',
    fix,
    route,
  }));
  return applyWaivers(raised, route, each.waivers);
}
