import type { Json } from '../../support/json.ts';
import type { MessageSchema } from '../../schema/types.ts';
import type { Interaction, Part, PartRole } from './model.ts';
import { type Route, replyType } from '../../model/route.ts';

/** One way in which messages of an interaction travel. */
export interface Direction {
  route: Route;
  /** For a `request`, what the caller may send. Otherwise what the consumer needs to receive. */
  expected: MessageSchema;
  role: PartRole;
  examples: Json[];
}

function direction(role: PartRole, route: Route, part: Part): Direction[] {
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
