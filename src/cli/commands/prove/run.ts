import { isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { proveParties } from '../../../schema/prove/prove.ts';
import type { Proof, ProveOptions } from '../../../schema/prove/types.ts';
import { finish, type JsonFlag } from '../../output.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { formatWitness } from './format-witness.ts';
import { printable } from '../../../support/text.ts';

export interface ProveFlags extends JsonFlag, Pick<ProveOptions, 'declaredOnly' | 'maxSteps'> {}

function render(
  { ok, verdict, witness, findings }: Proof,
  sender: string,
  receiver: string,
  flags: ProveFlags,
): string {
  const messages = `every message that ${sender} allows${flags.declaredOnly ? ' with only declared fields' : ''}`;
  const headline = {
    compatible: `Compatible: ${receiver} accepts ${messages}${ok ? '.' : ', but would miss a field.'}`,
    breaking: `Breaking: ${sender} allows a message that ${receiver} rejects.`,
    unknown: `Unknown: it could not be proved that ${receiver} accepts ${messages}.`,
  }[verdict];
  const lines = [printable(headline), formatFindings(findings)];
  if (witness !== undefined) lines.push(formatWitness('For example:', witness));
  return lines.filter(Boolean).join('\n');
}

export async function run(sender: string, receiver: string, flags: ProveFlags): Promise<void> {
  tuneOptimiser();
  const proof = proveParties(await readTypedSchema(sender), await readTypedSchema(receiver), flags);
  const outcome = proof.ok ? 'holds' : proof.findings.some(isError) ? 'broken' : 'undecided';
  finish(outcome, flags, proof, () => render(proof, sender, receiver, flags));
}
