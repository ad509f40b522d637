import { LRUCache } from 'lru-cache';
import type { Outline } from '../decisions/outline.ts';
import type { Content } from '../model.ts';
import { contentPath } from '../paths.ts';
import type { Db } from '../store/db.ts';
import { readContent } from '../store/pacts.ts';
import type { Reader } from './reader.ts';

const MAX_CACHED_INTERACTIONS = 100_000;

export type Outlines = (content: Content) => Promise<Outline[]>;

export function createOutlines(db: Db, reader: Reader): Outlines {
  const cache = new LRUCache<string, Outline[], Content>({
    maxSize: MAX_CACHED_INTERACTIONS,
    sizeCalculation: ({ length }) => length + 1,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context }) =>
      reader.run('outlines', await readContent(db, context)),
  });
  return (content) => cache.forceFetch(contentPath(content), { context: content });
}
