import type { Finding } from '../finding/finding.ts';
import type { MessageSchema } from '../schema/types.ts';
import { proveParties } from './prove.ts';

/**
 * An `unproved-place` for each place where a receiver has a rule that its schema does not carry.
 * While one is not waived, only the receiver's own validator can say that a message is accepted.
 */
export function unprovedPlacesOf(expected: MessageSchema, receiverName: string): Finding[] {
  if (!expected.losses?.length) return [];
  const { findings } = proveParties({ schema: expected.schema }, expected, { receiverName });
  return findings.filter(({ code }) => code === 'unproved-place');
}
