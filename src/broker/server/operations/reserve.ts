import { InputError } from '../../../support/input-error.ts';
import type { Broker } from '../broker.ts';
import { secondsFromNow } from '../clock.ts';
import { type MatrixQuery, pickOf } from '../decisions/matrix-query.ts';
import type { MatrixVerdict } from '../decisions/verdict.ts';
import type { Version } from '../model.ts';
import { found, Unavailable } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { findEnvironment } from '../store/environments.ts';
import { reservePlacement } from '../store/placements.ts';
import { read, write } from '../store/transactions.ts';
import { pickVersions } from '../store/versions.ts';
import { gatherMatrix, judgeMatrix } from './matrix.ts';
import type { Reservation } from '../../protocol/presence.ts';

/** A try is lost only to another's write on a counterpart, so someone always gets on. */
const MAX_TRIES = 50;

/** Rolls a lost try back, so that the audit does not list it. */
class FactsChanged extends Error {}

/** Plain JSON would leave out the maps and sets, and with them the samples and validations. */
const textOf = (facts: unknown): string =>
  JSON.stringify(facts, (_, value: unknown) =>
    value instanceof Map || value instanceof Set ? [...value] : value,
  );

async function candidatesOf(db: Db, { selectors }: MatrixQuery): Promise<Version[]> {
  const picked = selectors.map((selector) => {
    const pick = pickOf(selector);
    if (pick) return pickVersions(db, [selector.pacticipant], pick);
    throw new InputError(`Name the version of ${selector.pacticipant} to reserve.`);
  });
  return (await Promise.all(picked)).flat();
}

async function hold(
  db: Db,
  candidates: Version[],
  name: string,
  seconds: number,
): Promise<Reservation[]> {
  const environment = found(await findEnvironment(db, { name }), 'such environment').uuid;
  const until = secondsFromNow(seconds);
  for (const { id: version, pacticipant } of candidates) {
    await reservePlacement(db, { environment, pacticipant, version }, until);
  }
  return candidates.map(({ pacticipant: agent, number: version }) => ({
    agent,
    version,
    environment: name,
    until,
  }));
}

/**
 * Judges, and on a yes makes the candidates count as live. Judging may wait for proofs, which must
 * not hold up other writers. So the write looks at the facts again, and a yes stands only if they
 * are still the ones that were judged.
 */
export async function judgeAndReserve(
  broker: Broker,
  query: MatrixQuery,
  seconds: number,
): Promise<{ verdict: MatrixVerdict; reserved: Reservation[] }> {
  const { environment } = query;
  if (environment === undefined) throw new InputError('Name the environment to reserve in.');
  const gather = (db: Db): Promise<[Awaited<ReturnType<typeof gatherMatrix>>, Version[]]> =>
    Promise.all([gatherMatrix(db, query, broker.settings.replayDays), candidatesOf(db, query)]);

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const [facts, candidates] = await read(broker.db, gather);
    const judged = textOf([facts, candidates]);
    const verdict = await judgeMatrix(broker, facts);
    if (!verdict.deployable) return { verdict, reserved: [] };
    try {
      const reserved = await write(broker.db, async (db) => {
        if (textOf(await gather(db)) !== judged) throw new FactsChanged();
        return hold(db, candidates, environment, seconds);
      });
      return { verdict, reserved };
    } catch (error) {
      if (!(error instanceof FactsChanged)) throw error;
    }
  }
  throw new Unavailable(`what is live in ${environment} kept changing while it was judged`);
}
