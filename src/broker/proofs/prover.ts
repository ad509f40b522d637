import { LRUCache } from 'lru-cache';
import type { VersionSchema } from '../../broker-client/extras.ts';
import { groupBy } from '../../finding/lists.ts';
import type { Outline } from '../decisions/outline.ts';
import { type DirectionOutcome, noProof } from '../decisions/proved.ts';
import { Lane } from '../lane.ts';
import type { Content } from '../model.ts';
import { contentPath } from '../paths.ts';
import type { Db } from '../store/db.ts';
import { readContent } from '../store/pacts.ts';
import { readSchemas } from '../store/version-extras.ts';
import type { ProofJob } from './prove-pact.ts';

const QUICK_MS = 500;
/** A larger pact would seldom be done in that time, and the second thread would read it again. */
const MAX_QUICK_INTERACTIONS = 200;
/** A proof may have run out of time only because the machine was busy. */
const RETRY_GIVEN_UP_MS = 600_000;
const MAX_CACHED_CHARACTERS = 50_000_000;
const MAX_CACHED_SCHEMA_SETS = 4;

interface Request {
  content: Content;
  outlines: readonly Outline[];
  /** The hash of the provider's schemas. */
  schemas: string;
  declaredOnly: string[];
}

export interface Prover {
  /** One outcome for each outline. */
  prove(request: Request): Promise<DirectionOutcome[][]>;
  close(): Promise<void>;
}

/**
 * Proves off the request thread. A pact that is not done quickly moves to a second thread, so that
 * a costly one holds up neither requests nor the cheap proofs behind it.
 */
export function createProver(db: Db, seconds: number): Prover {
  const limitMs = seconds * 1000;
  const quick = new Lane<ProofJob, DirectionOutcome[]>('proofs', Math.min(QUICK_MS, limitMs));
  const slow = new Lane<ProofJob, DirectionOutcome[]>('proofs', limitMs);

  // A sender with many receivers has a large set, of which each pact needs a small part.
  const schemaSets = new LRUCache<string, Map<string, VersionSchema[]>>({
    max: MAX_CACHED_SCHEMA_SETS,
    ignoreFetchAbort: true,
    fetchMethod: async (hash) => groupBy(await readSchemas(db, hash), ({ type }) => type),
  });

  async function schemasFor({ content, outlines, schemas }: Request): Promise<VersionSchema[]> {
    const byType = await schemaSets.forceFetch(schemas);
    const types = new Set(outlines.flatMap(({ route, received }) => [route.type, received.type]));
    return [...types]
      .flatMap((type) => byType.get(type) ?? [])
      .filter(({ peer = content.consumer }) => peer === content.consumer);
  }

  async function proveAll(request: Request, onGivingUp: () => void): Promise<DirectionOutcome[][]> {
    const { content, outlines, declaredOnly } = request;
    const job = {
      pact: await readContent(db, content),
      schemas: await schemasFor(request),
      provider: content.provider,
      declaredOnly,
    };
    let outcomes =
      outlines.length > MAX_QUICK_INTERACTIONS
        ? []
        : await quick.run({ ...job, from: 0 }, outlines.length);
    while (outcomes.length < outlines.length) {
      const from = outcomes.length;
      const more = await slow.run({ ...job, from }, outlines.length - from);
      // Only an interaction that had the whole time to itself is given up.
      const reason = `its proof needs more than ${seconds} s, or too much memory`;
      if (more.length === 0) onGivingUp();
      outcomes = outcomes.concat(more.length > 0 ? more : [noProof(outlines[from]!, reason)]);
    }
    return outcomes;
  }

  const cache = new LRUCache<string, DirectionOutcome[][], Request>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (outcomes) => JSON.stringify(outcomes).length,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context, options }) =>
      proveAll(context, () => (options.ttl = RETRY_GIVEN_UP_MS)),
  });

  return {
    prove(request) {
      const key = JSON.stringify([
        contentPath(request.content),
        request.schemas,
        request.declaredOnly,
      ]);
      return cache.forceFetch(key, { context: request });
    },
    async close() {
      await Promise.all([quick.close(), slow.close()]);
    },
  };
}
