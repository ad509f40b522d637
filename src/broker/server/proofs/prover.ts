import { canonicalHash } from '../../../support/canonical.ts';
import type { InteractionOutline } from '../decisions/outline.ts';
import { type DirectionOutcome, noProof } from '../decisions/proved.ts';
import type { SetVerdict } from '../decisions/sample-evidence.ts';
import { JobThread } from '../job-thread.ts';
import type { Content, StoredSet } from '../model.ts';
import { contentPath } from '../paths.ts';
import type { Db } from '../store/db.ts';
import { readContent } from '../store/pacts.ts';
import { readKept } from '../store/sample-sets.ts';
import { readSchemas } from '../store/version-extras.ts';
import type { JobRest, ProofJob } from './jobs.ts';
import type { RouteJob } from './prove-pact.ts';
import { Cache } from '../../../support/cache.ts';

const QUICK_MS = 500;
/** A larger job would seldom be done in that time, and the second thread would read it again. */
const MAX_QUICK_STEPS = 200;
/** A proof may have run out of time only because the machine was busy. */
const RETRY_GIVEN_UP_MS = 600_000;
const MAX_CACHED_CHARACTERS = 25_000_000;

interface PactRequest {
  content: Content;
  outlines: readonly InteractionOutline[];
  /** The hash of the provider's schemas, if it has any. */
  schemas?: string;
  declaredOnly: string[];
  exhaustive: boolean;
}

/** An interaction, by its index in the pact, and a set of samples to hold against it. */
export type SetRequest = [interaction: number, set: StoredSet];

export interface Prover {
  /** One outcome for each outline. */
  prove(request: PactRequest): Promise<DirectionOutcome[][]>;
  proveRoute(job: Omit<RouteJob, 'kind'>): Promise<DirectionOutcome[]>;
  /** One verdict for each request, or null where there is none to be had. */
  judgeSets(content: Content, requests: readonly SetRequest[]): Promise<(SetVerdict | null)[]>;
  close(): Promise<void>;
}

interface Finished {
  outcomes: unknown[];
  size: number;
  validUntil: number;
}

interface ProofWork<Result> {
  steps: number;
  load: () => Promise<ProofJob>;
  /** The outcome of a step that could not be finished. */
  giveUp: (step: number, reason: string) => Result;
}

/**
 * Works off the request thread. A job that is not done quickly moves to a second thread, so that
 * a costly one holds up neither requests nor the cheap ones behind it.
 */
export function createProver(db: Db, seconds: number): Prover {
  const limitMs = seconds * 1000;
  const quick = new JobThread<JobRest, unknown>('proofs', Math.min(QUICK_MS, limitMs));
  const slow = new JobThread<JobRest, unknown>('proofs', limitMs);

  async function doAll({ steps, load, giveUp }: ProofWork<unknown>): Promise<Finished> {
    let validUntil = Infinity;
    const job = await load();
    let outcomes = steps > MAX_QUICK_STEPS ? [] : await quick.run({ job, from: 0 }, steps);
    while (outcomes.length < steps) {
      const from = outcomes.length;
      const more = await slow.run({ job, from }, steps - from);
      // Only a step that had the whole time to itself is given up.
      const reason = `its proof needs more than ${seconds} s, or too much memory`;
      if (more.length === 0) validUntil = Date.now() + RETRY_GIVEN_UP_MS;
      outcomes = outcomes.concat(more.length > 0 ? more : [giveUp(from, reason)]);
    }
    return { outcomes, validUntil, size: JSON.stringify(outcomes).length };
  }

  const cache = new Cache<string, Finished>(
    MAX_CACHED_CHARACTERS,
    ({ size }, key) => size + key.length,
  );

  async function outcomesOf<Result>(about: unknown[], work: ProofWork<Result>): Promise<Result[]> {
    const key = JSON.stringify(about);
    if ((cache.get(key)?.validUntil ?? Infinity) < Date.now()) cache.delete(key);
    return (await cache.fetch(key, () => doAll(work))).outcomes as Result[];
  }

  return {
    prove({ content, outlines, schemas, ...options }) {
      async function load(): Promise<ProofJob> {
        // A sender with many receivers has a large set, of which each pact needs a small part.
        const types = new Set(
          outlines.flatMap(({ route, received }) => [route.type, received.type]),
        );
        const needed = (await readSchemas(db, schemas)).filter(
          ({ type, peer = content.consumer }) => types.has(type) && peer === content.consumer,
        );
        const pact = await readContent(db, content);
        return { kind: 'pact', pact, schemas: needed, provider: content.provider, ...options };
      }
      return outcomesOf(['pact', contentPath(content), schemas, options], {
        steps: outlines.length,
        load,
        giveUp: (step, reason) => noProof(outlines[step]!.received, reason),
      });
    },

    async proveRoute(job) {
      const [outcome] = await outcomesOf(['route', canonicalHash(job)], {
        steps: 1,
        load: () => Promise.resolve({ kind: 'route', ...job }),
        giveUp: (_step, reason) => noProof(job.route, reason),
      });
      return outcome!;
    },

    judgeSets(content, requests) {
      async function load(): Promise<ProofJob> {
        const steps = requests.map(
          async ([index, set]): Promise<[number, string, string | undefined]> => [
            index,
            await readKept(db, set),
            set.request,
          ],
        );
        const [pact, ...loaded] = await Promise.all([readContent(db, content), ...steps]);
        return { kind: 'samples', pact, steps: loaded };
      }
      const sets = requests.map(([index, { keptHash, request }]) => [index, keptHash, request]);
      return outcomesOf<SetVerdict | null>(['samples', contentPath(content), sets], {
        steps: requests.length,
        load,
        giveUp: () => null,
      });
    },

    async close() {
      await Promise.all([quick.close(), slow.close()]);
    },
  };
}
