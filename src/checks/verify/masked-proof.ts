// A witness borrows values from the sender's samples, so a report shows it as a recording would.

import type { Json } from '../../support/json.ts';
import type { ProofFinding } from '../../schema/prove/types.ts';
import { createRedactor } from '../../traffic/masking/redact.ts';
import { reportable } from '../../traffic/masking/reportable.ts';

export function withMaskedWitness<T extends { witness?: Json }>(holder: T): T {
  const { witness } = holder;
  return witness === undefined ? holder : { ...holder, witness: createRedactor()(witness).body };
}

export function maskedFinding(finding: ProofFinding): ProofFinding {
  const { witness, behind } = finding;
  // Without its witness, nothing tells whether the offending value is a secret.
  const { actual: _actual, ...withoutValue } = finding;
  const [shown] = reportable([witness === undefined ? withoutValue : finding], witness);
  return withMaskedWitness<ProofFinding>({
    ...shown!,
    ...(behind && { behind: behind.map(maskedFinding) }),
  });
}
