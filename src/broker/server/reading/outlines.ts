import type { InteractionOutline } from '../decisions/outline.ts';
import type { Content } from '../model.ts';
import { contentPath } from '../paths.ts';
import type { Db } from '../store/db.ts';
import { readContent } from '../store/pacts.ts';
import type { Reader } from './reader.ts';
import { Cache } from '../../../support/cache.ts';

const MAX_CACHED_INTERACTIONS = 100_000;

export type Outlines = (content: Content) => Promise<InteractionOutline[]>;

export function createOutlines(db: Db, reader: Reader): Outlines {
  const cache = new Cache<string, InteractionOutline[]>(
    MAX_CACHED_INTERACTIONS,
    ({ length }) => length + 1,
  );
  return (content) =>
    cache.fetch(contentPath(content), async () =>
      reader.run('outlines', await readContent(db, content)),
    );
}
