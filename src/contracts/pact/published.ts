import type { MessageSchema } from '../../schema/types.ts';
import type { Route } from '../../model/route.ts';

/** What one agent says that it sends, or accepts as a callee. Plain data, so it can be stored. */
export interface PublishedSchema extends MessageSchema {
  agent: string;
  direction: 'sends' | 'accepts';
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

/** What tells one published schema from another. */
export type SchemaAddress = Omit<PublishedSchema, keyof MessageSchema>;

export const publishedKey = ({ agent, direction, type, peer }: SchemaAddress): string =>
  JSON.stringify([agent, direction, type, peer]);

/** Look-up by route. A schema narrowed to the counterpart wins over the general one. */
export function indexPublished(schemas: readonly PublishedSchema[]): PublishedIndex {
  const byKey = new Map(schemas.map((entry) => [publishedKey(entry), entry]));
  const hasPeers = schemas.some(({ peer }) => peer !== undefined);
  const find = (general: SchemaAddress, peer: string): PublishedSchema | undefined =>
    (hasPeers ? byKey.get(publishedKey({ ...general, peer })) : undefined) ??
    byKey.get(publishedKey(general));
  return {
    sends: ({ from, to, type }) => find({ agent: from, direction: 'sends', type }, to),
    accepts: ({ from, to, type }) => find({ agent: to, direction: 'accepts', type }, from),
  };
}

/** Those of `narrow` that `others` lack, and that would win over a general schema of theirs. */
export function shadowing(
  narrow: readonly PublishedSchema[],
  others: readonly PublishedSchema[],
): PublishedSchema[] {
  const keys = new Set(others.map(publishedKey));
  return narrow.filter(
    (each) => !keys.has(publishedKey(each)) && keys.has(publishedKey({ ...each, peer: undefined })),
  );
}
