import { stripVTControlCharacters } from 'node:util';
import type { Finding } from '../../../model/finding.ts';
import { InputError } from '../../../support/input-error.ts';
import { childPointer } from '../../../support/pointer.ts';
import type { StockMismatch, StockResult } from './job.ts';
import { SenderFault } from '../senders/sender.ts';
import { throwIfTurnedAway } from '../senders/turned-away.ts';
import type { FindingCode } from '../../../model/codes.ts';

const CODES: Record<string, FindingCode> = {
  StatusMismatch: 'wrong-status',
  HeaderMismatch: 'wrong-header',
  MetadataMismatch: 'wrong-metadata',
};

/** `$.items[0]['a b']` as `/items/0/a b`. */
function toPointer(path: string): string {
  return [...path.matchAll(/\.([^.[]+)|\[(\d+)\]|\['(.*?)'\]/g)]
    .map(([, name, index, quoted]) => name ?? index ?? quoted ?? '')
    .reduce(childPointer, '');
}

function toFinding({ type, mismatch, path = '', key }: StockMismatch): Finding {
  return {
    code: CODES[type] ?? 'pact-mismatch',
    severity: 'error',
    path: key === undefined ? toPointer(path) : childPointer('', key),
    message: `does not match the pact: ${stripVTControlCharacters(mismatch).replace(/\.$/, '')}.`,
    fix: 'Send what the pact expects, or have its consumer change the pact.',
  };
}

/** The stock verifier's mismatches. Throws what kept it from comparing anything. */
export function stockFindings(
  { result, errors, interactionResults }: StockResult,
  askedProvider: boolean,
): Finding[] {
  const mismatches = errors.flatMap(({ mismatch }) => mismatch.mismatches ?? []);
  throwIfTurnedAway(Number(mismatches.find(({ type }) => type === 'StatusMismatch')?.actual));
  const hasRun = interactionResults?.length !== 0;
  if (hasRun && (result || mismatches.length > 0)) return mismatches.map(toFinding);
  const reason = errors[0]?.mismatch.message ?? 'it gave no reason.';
  if (hasRun && askedProvider) throw new SenderFault(reason);
  throw new InputError(`the stock verifier could not check the pact: ${reason}`);
}
