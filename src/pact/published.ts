import type { Route } from '../finding/finding.ts';
import { isObject } from '../finding/json.ts';
import { isSchema } from '../schema/keywords.ts';
import type { JsonSchema, MessageSchema } from '../schema/types.ts';
import { objectAt, schemaNotes, schemaNotesAt, wrongShape } from './shape.ts';

const NOTES_KEYWORD = 'x-agent-pact';

/** What one agent says that it sends, or accepts as a callee. Plain data, so it can be stored. */
export interface PublishedSchema extends MessageSchema {
  agent: string;
  side: 'sends' | 'accepts';
  /** A callee's reply is among what it sends, as `T.result`. */
  type: string;
  /** The one counterpart for which it holds. Without one it holds for all the others. */
  peer?: string;
}

export interface PublishedIndex {
  /** What `route.from` says that it sends on this route. */
  sends(route: Route): PublishedSchema | undefined;
  /** What `route.to` says that it accepts on this route. */
  accepts(route: Route): PublishedSchema | undefined;
}

export function publishedKey({
  agent,
  side,
  type,
  peer,
}: Omit<PublishedSchema, keyof MessageSchema>): string {
  return JSON.stringify([agent, side, type, peer]);
}

/** Look-up by route. A schema narrowed to the counterpart wins over the general one. */
export function indexPublished(schemas: readonly PublishedSchema[]): PublishedIndex {
  const byKey = new Map(schemas.map((entry) => [publishedKey(entry), entry]));
  const find = (
    agent: string,
    side: PublishedSchema['side'],
    type: string,
    peer: string,
  ): PublishedSchema | undefined =>
    byKey.get(publishedKey({ agent, side, type, peer })) ??
    byKey.get(publishedKey({ agent, side, type }));
  return {
    sends: ({ from, to, type }) => find(from, 'sends', type, to),
    accepts: ({ from, to, type }) => find(to, 'accepts', type, from),
  };
}

/** Splits a schema document into the schema and what its `x-agent-pact` keyword holds. */
export function fromSchemaDocument(document: unknown): MessageSchema {
  if (!isSchema(document)) throw wrongShape('a schema', 'an object, true or false');
  if (!isObject(document) || !(NOTES_KEYWORD in document)) return { schema: document };
  const { [NOTES_KEYWORD]: notes, ...schema } = document;
  const pointer = `/${NOTES_KEYWORD}`;
  return { schema, ...schemaNotesAt(objectAt(notes, pointer), pointer) };
}

export function toSchemaDocument({ schema, ...rest }: MessageSchema): JsonSchema {
  const notes = schemaNotes(rest);
  if (schema === false || Object.keys(notes).length === 0) return schema;
  return { ...(schema === true ? {} : schema), [NOTES_KEYWORD]: notes };
}
