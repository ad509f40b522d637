import { Cache } from '../support/cache.ts';
import { printable } from '../support/text.ts';

const told = new Cache<string, true>();

/**
 * Tells the process, once, of what a guard could not check. The reply may well be correct, as when
 * another process made its call, so it is not stopped.
 */
export function warnOfUnpaired(subject: string): void {
  if (told.get(subject)) return;
  told.set(subject, true);
  const text = `agent-pact: ${subject} was not checked, as the guard does not know which request the reply answers.`;
  process.emitWarning(printable(text), { code: 'unpaired-reply' });
}
