import { existsSync } from 'node:fs';
import type { MessageSchema } from '../../../schema/types.ts';
import { formatFindings } from '../../../model/format.ts';
import { proveParties } from '../../../schema/prove/prove.ts';
import type { ProveOptions } from '../../../schema/prove/types.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { outcomeOfCheck } from '../../reports/report.ts';
import { readModelSchema, readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { formatWitness } from './format-witness.ts';
import { printable } from '../../../support/text.ts';

interface ProveFlags
  extends ReportFlags, Pick<ProveOptions, 'declaredOnly' | 'exhaustive' | 'maxSteps'> {
  python?: string;
}

const MODEL_NAME = /^[^/\\]+:[^/\\]+$/;

export async function run(sender: string, receiver: string, flags: ProveFlags): Promise<void> {
  tuneOptimiser();
  const read = (name: string, side: 'sentBy' | 'acceptedBy'): Promise<MessageSchema> =>
    MODEL_NAME.test(name) && !existsSync(name)
      ? readModelSchema(name, side, flags.python)
      : readTypedSchema(name);
  const proof = proveParties(
    await read(sender, 'sentBy'),
    await read(receiver, 'acceptedBy'),
    flags,
  );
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
