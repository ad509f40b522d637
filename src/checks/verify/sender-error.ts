import { inspect } from 'node:util';
import { atRoot } from '../../model/finding.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import type { VerifyFinding } from './report.ts';
import { errorsIn, statusOf } from './senders/outage.ts';
import { SenderFault } from './senders/sender.ts';
import { REFUSING_STATUSES } from './senders/turned-away.ts';

const LACKS_SETUP =
  /ImportError|ModuleNotFoundError|MODULE_NOT_FOUND|Cannot find (module|package)|api[ _-]?key/i;

function describe(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const { cause, message } = thrown;
  const isUntold = cause instanceof Error && !message.includes(cause.message || cause.name);
  return String(thrown) + (isUntold ? `\nCaused by ${String(cause)}` : '');
}

/** Why a sender made no message, in its own words, which are masked since reports get passed around. */
export function reasonOf(sender: string, thrown: unknown): string {
  return shareableText(
    thrown instanceof SenderFault ? thrown.message : `${sender} threw ${describe(thrown)}`,
  );
}

export function senderError(sender: string, thrown: unknown): Omit<VerifyFinding, 'route'> {
  const message = `was not made: ${reasonOf(sender, thrown)}`;
  const finding = atRoot('sender-error', message, `Mend that error in ${sender}.`);
  const hasOwnStack = thrown instanceof Error && !(thrown instanceof SenderFault);
  return hasOwnStack ? { ...finding, stack: thrown.stack && shareableText(thrown.stack) } : finding;
}

/** Whether it tells of a missing module or key, which is a fault of the machine and not of the code. */
export function isSetupError(thrown: unknown): boolean {
  return (
    LACKS_SETUP.test(describe(thrown)) ||
    errorsIn(thrown).some(
      (error) => REFUSING_STATUSES.has(statusOf(error)) || LACKS_SETUP.test(String(error.code)),
    )
  );
}
