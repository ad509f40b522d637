import type { ShiftKind } from '../model/shift.ts';
import type { MessageSchema } from '../schema/types.ts';
import { obtain } from '../support/lists.ts';
import type { Message } from './types.ts';

/** A contract's parts, where what a pact's owner receives says which shifts are errors. */
export function failingOnShift<Parts extends { message: Message; response?: Message | undefined }>(
  parts: Parts,
  failOnShift: readonly ShiftKind[],
): Parts {
  if (failOnShift.length === 0) return parts;
  const received = parts.response ?? parts.message;
  // Checkers are remembered for each schema object, so the same one is given each time.
  const known = new Map<string | undefined, MessageSchema>();
  const accepted = (version?: string): MessageSchema =>
    obtain(known, version, () => ({ ...received.accepted(version), failOnShift }));
  return { ...parts, [parts.response ? 'response' : 'message']: { ...received, accepted } };
}
