import { type Validation, whyWithheld } from '../../../broker/protocol/kept-samples.ts';
import { atRoot, type Finding } from '../../../model/finding.ts';
import { sum } from '../../../support/lists.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import { countsForOutcome, judgeSamples, type SenderVersion, setsFor } from './judge-samples.ts';
import type { StatedReception } from './receiver-code.ts';
import type { ReceiverReport } from './report.ts';

export function noSamples(subject: string, sender = 'its sender'): Finding {
  const fix = `Verify ${sender} with --publish, and let it keep its samples.`;
  return atRoot('no-samples', `The broker keeps no samples ${subject}.`, fix);
}

function noContract({ route }: StatedReception): Finding {
  const message = `${route.type} from ${route.from} was not checked: no contract was given for it.`;
  return atRoot(
    'no-contract',
    message,
    'Give its contract too. A model must be the one that the pact was written from.',
  );
}

/** What the judging of all samples goes by, and what it has found so far. */
export interface ReceiverRun extends Pick<ReceiverReport, 'routes' | 'findings'> {
  waivers: readonly Waiver[];
  versions: readonly SenderVersion[];
  validations: Validation[];
}

export async function judgeRoute(
  stated: StatedReception,
  version: SenderVersion,
  run: ReceiverRun,
): Promise<void> {
  const { route, reception, states, needsCode } = stated;
  const sets = reception ? setsFor(reception, version) : [];
  if (!reception || sets.length === 0) {
    const subject = `of ${route.type} from ${route.from} ${version.version}`;
    if (needsCode && countsForOutcome(version, run.versions)) {
      const finding = reception ? noSamples(subject, route.from) : noContract(stated);
      if (reception && version.withheld?.includes(route.type)) {
        finding.message = `The broker gives out no samples ${subject}.`;
        finding.fix = whyWithheld(route.from, route.type);
      }
      run.findings.push(finding);
    }
    return;
  }
  // A run without the handler must not take back what the handler found.
  const by = canonicalHash(['verifyReceiver', !!(reception.handle ?? reception.isHandled)]);
  const verdict = await judgeSamples(reception, sets, run.waivers, by);
  run.validations.push(...verdict.validations);
  const { samples, rejected, misshapen, masked, findings } = verdict;
  const tolerated = sum(sets, ({ made, toleratedFailureRate = 0 }) => made * toleratedFailureRate);
  const ok = rejected === 0 && misshapen <= tolerated;
  run.routes.push({
    sender: route.from,
    senderVersion: version.version,
    receiver: route.to,
    type: route.type,
    states,
    ok,
    outcome: ok ? 'holds' : 'broken',
    pending: !countsForOutcome(version, run.versions),
    samples,
    failed: rejected + misshapen,
    masked,
    findings,
  });
}
