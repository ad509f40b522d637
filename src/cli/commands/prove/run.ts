import { formatFindings } from '../../../model/format.ts';
import { proveParties } from '../../../schema/prove/prove.ts';
import type { ProveOptions } from '../../../schema/prove/types.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { outcomeOfCheck } from '../../reports/report.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { formatWitness } from './format-witness.ts';
import { printable } from '../../../support/text.ts';

interface ProveFlags
  extends ReportFlags, Pick<ProveOptions, 'declaredOnly' | 'exhaustive' | 'maxSteps'> {}

export async function run(sender: string, receiver: string, flags: ProveFlags): Promise<void> {
  tuneOptimiser();
  const proof = proveParties(await readTypedSchema(sender), await readTypedSchema(receiver), flags);
  const { ok, verdict, witness, findings } = proof;
  const messages = `every message that ${sender} allows${flags.declaredOnly ? ' with only declared fields' : ''}`;
  const summary = {
    compatible: `Compatible: ${receiver} accepts ${messages}${ok ? '.' : ', but would miss a field.'}`,
    breaking: `Breaking: ${sender} allows a message that ${receiver} rejects.`,
    unknown: `Unknown: it could not be proved that ${receiver} accepts ${messages}.`,
  }[verdict];
  const outcome = outcomeOfCheck(proof);
  const notes = witness === undefined ? [] : [formatWitness('For example:', witness)];
  const name = `${sender} → ${receiver}`;
  const results = [{ name, outcome, findings, notes, evidence: summary, file: sender }];
  finishCheck(flags, { title: 'prove', outcome, summary, results }, proof, () =>
    [printable(summary), formatFindings(findings), ...notes].filter(Boolean).join('\n'),
  );
}
