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

/** The route on which the pact's consumer receives: that of the message, or of a call's reply. */
export function receivedRoute(interaction: Interaction): Route {
  const { provider: from, consumer: to, type, kind } = interaction;
  const status = kind === 'http' ? interaction.http.status : undefined;
  return { from, to, type: kind === 'message' ? type : replyType(type, status) };
}

/** The directions that have a schema: none when the interaction needs the stock verifier. */
export function directionsOf(interaction: Interaction): Direction[] {
  const { consumer, provider, type } = interaction;
  const received = receivedRoute(interaction);
  if (interaction.kind === 'message') return direction('message', received, interaction.message);
  return [
    ...direction('request', { from: consumer, to: provider, type }, interaction.request),
    ...direction('response', received, interaction.response),
  ];
}
