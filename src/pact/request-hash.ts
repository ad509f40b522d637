import type { Json } from '../finding/json.ts';
import { canonicalHash } from '../schema/canonical.ts';
import type { Interaction } from './model.ts';

/** Names the request that a reply answers. An HTTP request is more than its body, and may have none. */
export function requestHash(interaction: Interaction, body: Json | undefined): string | undefined {
  if (interaction.kind === 'message') return undefined;
  if (interaction.kind === 'call') return canonicalHash(body);
  const { method, path, query, headers } = interaction.http;
  return canonicalHash({ method, path, query, headers, body });
}
