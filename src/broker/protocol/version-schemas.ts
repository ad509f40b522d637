import type { VersionSchema } from './extras.ts';

type SchemaOnSide = Omit<VersionSchema, 'direction'> & { side: VersionSchema['direction'] };

/** Published schemas in the form in which they travel. */
export function toVersionSchemas(schemas: readonly SchemaOnSide[]): VersionSchema[] {
  return schemas.map(({ side, type, peer, schema, losses, allow }) => ({
    direction: side,
    type,
    peer,
    schema,
    losses,
    allow,
  }));
}

export function toPublishedSchemas(
  agent: string,
  schemas: readonly VersionSchema[],
): (SchemaOnSide & { agent: string })[] {
  return schemas.map(({ direction: side, ...schema }) => ({ ...schema, agent, side }));
}
