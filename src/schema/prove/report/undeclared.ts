import { isError } from '../../../model/finding.ts';
import type { SchemaPair } from '../pair.ts';
import type { ProofFinding } from '../types.ts';

/** Rewords a break that only a field which the sender does not declare can cause. */
export function asUndeclared(
  { sender, receiver }: SchemaPair,
  finding: ProofFinding,
): ProofFinding {
  if (!isError(finding)) return finding;
  const { code, path, group, witness } = finding;
  const open = `the schema of ${sender.name} is open`;
  const message =
    code === 'extra-field'
      ? `stands for any undeclared field: ${open}, and ${receiver.name} refuses fields that it does not know.`
      : `breaks only through an undeclared field: ${open}, so such a field may hold anything, even what ${receiver.name} rejects.`;
  const declare = code === 'extra-field' ? '' : 'declare the field, or ';
  const fix = `In the schema of ${sender.name}, ${declare}set additionalProperties: false. Or assume that no such field is sent, with --declared-only or the sender's declaredOnly setting.`;
  return {
    code: 'undeclared-field',
    severity: 'error',
    path,
    message,
    fix,
    rejectedAs: code,
    ...(group && { group }),
    ...(witness !== undefined && { witness }),
  };
}
