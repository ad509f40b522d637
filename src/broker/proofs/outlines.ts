import { LRUCache } from 'lru-cache';
import { InputError } from '../../finding/input-error.ts';
import { type Outline, outlineOf } from '../decisions/outline.ts';
import type { Content } from '../model.ts';
import { found } from '../refusal.ts';
import { readContent } from '../store/pacts.ts';
import type { Db } from '../store/tables.ts';
import { contentKey, readInteractions } from './interactions.ts';

const MAX_CACHED_INTERACTIONS = 100_000;

/** A pact's interactions. Empty for one that we cannot read, which a stock verifier still may. */
export type Outlines = (content: Content) => Promise<Outline[]>;

function interactionsOf(document: string): Outline[] {
  try {
    return readInteractions(document).map(outlineOf);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

export function createOutlines(db: Db): Outlines {
  const cache = new LRUCache<string, Outline[], Content>({
    maxSize: MAX_CACHED_INTERACTIONS,
    sizeCalculation: ({ length }) => length + 1,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context }) =>
      interactionsOf(found(await readContent(db, context), 'such pact')),
  });
  return (content) => cache.forceFetch(contentKey(content), { context: content });
}
