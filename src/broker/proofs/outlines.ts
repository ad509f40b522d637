import { LRUCache } from 'lru-cache';
import { type Outline, outlineOf } from '../decisions/outline.ts';
import type { Content } from '../model.ts';
import { found } from '../refusal.ts';
import { readContent } from '../store/pacts.ts';
import type { Db } from '../store/db.ts';
import { contentKey, readInteractions } from './interactions.ts';

const MAX_CACHED_INTERACTIONS = 100_000;

export type Outlines = (content: Content) => Promise<Outline[]>;

export function createOutlines(db: Db): Outlines {
  const cache = new LRUCache<string, Outline[], Content>({
    maxSize: MAX_CACHED_INTERACTIONS,
    sizeCalculation: ({ length }) => length + 1,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context }) =>
      readInteractions(found(await readContent(db, context), 'such pact')).map(outlineOf),
  });
  return (content) => cache.forceFetch(contentKey(content), { context: content });
}
