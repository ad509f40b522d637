import { resultType, type Route } from '../finding/finding.ts';
import type { Json } from '../finding/json.ts';
import type { MessageSchema } from '../schema/types.ts';
import type { Interaction, Part } from './model.ts';

/** One way in which messages of an interaction travel. */
export interface Direction {
  route: Route;
  /** For a `request`, what the caller may send. Otherwise what the consumer needs to receive. */
  expected: MessageSchema;
  role: 'message' | 'request' | 'response';
  examples: Json[];
}

/** The type of a call's reply. An HTTP error reply has a type for each status: `T.error.404`. */
export function replyType(type: string, status = 200): string {
  return status < 400 ? resultType(type) : `${type}.error.${status}`;
}

function direction(role: Direction['role'], route: Route, part: Part): Direction[] {
  return part.expected ? [{ route, expected: part.expected, role, examples: part.examples }] : [];
}

/** The directions that have a schema: none when the interaction needs the stock verifier. */
export function directionsOf(interaction: Interaction): Direction[] {
  const { consumer, provider, type } = interaction;
  if (interaction.kind === 'message') {
    return direction('message', { from: provider, to: consumer, type }, interaction.message);
  }
  const reply = replyType(type, interaction.kind === 'http' ? interaction.http.status : undefined);
  return [
    ...direction('request', { from: consumer, to: provider, type }, interaction.request),
    ...direction('response', { from: provider, to: consumer, type: reply }, interaction.response),
  ];
}
