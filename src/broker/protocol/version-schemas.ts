import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { VersionSchema } from './extras.ts';

/** Published schemas as they travel: under their agent's version, and with nothing that is local. */
export const toVersionSchemas = (schemas: readonly PublishedSchema[]): VersionSchema[] =>
  schemas.map(({ direction, type, peer, schema, losses, allow, rules }) => ({
    direction,
    type,
    peer,
    schema,
    losses,
    allow,
    rules,
  }));

export const toPublishedSchemas = (
  agent: string,
  schemas: readonly VersionSchema[],
): PublishedSchema[] => schemas.map((schema) => ({ ...schema, agent }));
