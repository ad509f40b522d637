import type { Db } from '../store/db.ts';
import { read } from '../store/transactions.ts';
import { revisionOf } from '../store/revision.ts';
import { type Exchange, hal } from './context.ts';
import { Cache } from '../../../support/cache.ts';

const MAX_KEPT_CHARACTERS = 16_000_000;

interface CachedQuestion<Facts> {
  /** All that the answer depends on, beside the request's address and the database. */
  body?: string;
  gather: (snapshot: Db) => Promise<Facts>;
  /** `isProvisional` says that the answer may change although nothing is written. */
  render: (facts: Facts) => Promise<Rendered> | Rendered;
}

interface Rendered {
  document: object;
  isProvisional?: boolean;
}

type Answerer = <Facts>(c: Exchange, question: CachedQuestion<Facts>) => Promise<Response>;

/**
 * Answers from the database as of one moment. Clients poll, so an answer is kept, and is given
 * again only after the database has said that nothing was written since, by any replica.
 */
export function createAnswerer(db: Db): Answerer {
  const kept = new Cache<string, { revision: string; text: string }>(
    MAX_KEPT_CHARACTERS,
    ({ text }, key) => text.length + key.length,
  );
  return async (c, { body = '', gather, render }) => {
    const key = `${c.var.broker.baseUrl} ${c.req.url} ${body}`;
    const earlier = kept.get(key);
    if (earlier && earlier.revision === (await revisionOf(db))) return hal(earlier.text);
    const [revision, facts] = await read(db, (snapshot) =>
      Promise.all([revisionOf(snapshot), gather(snapshot)]),
    );
    const { document, isProvisional } = await render(facts);
    const text = JSON.stringify(document);
    if (!isProvisional) kept.set(key, { revision, text });
    return hal(text);
  };
}
