import type { Finding } from '../../model/finding.ts';
import type { MessageSchema } from '../types.ts';
import { SchemaPair } from './pair.ts';
import { lossyPlaces } from './report/losses.ts';

/**
 * An `unproved-place` for each place where a receiver has a rule that its schema does not carry.
 * While one is not waived, only the receiver's own validator can say that a message is accepted.
 * It walks the schema and searches nothing, so it cannot run out of steps.
 */
export function unprovedPlacesOf(expected: MessageSchema, receiverName: string): Finding[] {
  if (!expected.losses?.length) return [];
  const pair = new SchemaPair(expected, expected, { receiverName, maxSteps: Infinity });
  const { places, rest } = lossyPlaces(pair);
  const findings = [...places.map(({ finding }) => finding), ...(rest ? [rest] : [])];
  return [...new Map(findings.map((finding) => [finding.path, finding])).values()];
}
