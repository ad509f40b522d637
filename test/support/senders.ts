import type { Contract } from '../../src/contracts/types.ts';
import { callOf, messageOf } from './pacts.ts';

/** The interaction that a receiver's test would write from its one-way contract. */
export function expecting({ type, message }: Contract, more = {}) {
  const { schema, ...notes } = message.accepted();
  const comments = { agentPact: { format: 1, type, schema, ...notes } };
  return messageOf(type, schema, { comments, ...more });
}

/** The same for a caller that makes these requests. */
export function calling({ type, message, response }: Contract, ...examples: unknown[]) {
  const [request, { schema, ...notes }] = [message.sent().schema, response!.accepted()];
  const agentPact = { format: 1, type, request, response: schema };
  const details = { requestDetails: { examples }, responseDetails: notes };
  return callOf(
    type,
    { request, response: schema, example: examples[0] },
    { comments: { agentPact: { ...agentPact, ...details } } },
  );
}

export const waiverOf = (type: string, code: string, path: string, more = {}) => ({
  from: 'shop',
  to: 'billing',
  type,
  code,
  path,
  reason: 'known',
  expires: '2999-01-01',
  ...more,
});
