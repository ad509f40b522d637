// A reply that comes without its request may well be correct, as when another process made the
// call. So it is not stopped, and the process is told once of what could not be checked.

import { checkerOf } from '../schema/checker.ts';
import { memoized } from '../schema/nodes.ts';
import { Cache } from '../support/cache.ts';
import { printable } from '../support/text.ts';
import type { Message } from './types.ts';

const told = new Cache<string, true>();

export function warnOfUnpaired(
  subject: string,
  reason = 'the guard does not know which request the reply answers',
): void {
  if (told.get(subject)) return;
  told.set(subject, true);
  const text = `agent-pact: ${subject} was not checked, as ${reason}.`;
  process.emitWarning(printable(text), { code: 'unpaired-reply' });
}

/** The places of its request that a message's rules read. Undefined where they read none. */
export const requestPlacesOf = memoized((message: Message) => {
  const expected = message.accepted();
  const rules = expected.rules && checkerOf(expected).rules;
  return rules?.readsRequest ? rules.places.request : undefined;
});

/**
 * `message` for a program that calls it directly. Our own checks name the `reader`, and each has
 * its own way to tell of a missing request.
 */
export function withUnpairedWarning(message: Message): Message {
  const warning =
    (check: Message['send']): Message['send'] =>
    (body, options) => {
      if (options?.reader === undefined && !options?.request && requestPlacesOf(message)) {
        const reason = 'none was given. Pass { request: { body } } after the reply';
        warnOfUnpaired(`a rule about request, in ${message.type},`, reason);
      }
      return check(body, options);
    };
  return { ...message, receive: warning(message.receive), send: warning(message.send) };
}
