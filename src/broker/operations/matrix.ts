import { InputError } from '../../finding/input-error.ts';
import { groupBy } from '../../finding/lists.ts';
import { didYouMean } from '../../finding/resemblance.ts';
import type { Broker } from '../broker.ts';
import {
  describeChoice,
  type MatrixQuery,
  pickOf,
  type Selector,
} from '../decisions/matrix-query.ts';
import { pairUp } from '../decisions/pairings.ts';
import { type Caveats, type JudgedRow, type Verdict, verdictOf } from '../decisions/verdict.ts';
import type { Integration, Version } from '../model.ts';
import { listEnvironments } from '../store/environments.ts';
import { listIntegrations, listPacticipants } from '../store/pacticipants.ts';
import type { Db } from '../store/db.ts';
import { read } from '../store/transactions.ts';
import { pickCounterparts, pickVersions } from '../store/versions.ts';
import { type History, historyOf } from './history.ts';
import { type Dossier, gatherDossier, judgeDossier } from './judge.ts';

function requireAmong(known: readonly { name: string }[], name: string, kind: string): void {
  const names = known.map((each) => each.name);
  if (names.includes(name)) return;
  throw new InputError(`There is no ${kind} named "${name}".${didYouMean(name, names)}`);
}

export async function requireEnvironment(db: Db, name: string | undefined): Promise<void> {
  if (name !== undefined) requireAmong(await listEnvironments(db), name, 'environment');
}

/** Undefined for a selector that leaves its versions open. Names are checked only on a miss. */
async function resolve(db: Db, selector: Selector): Promise<Version[] | undefined> {
  const pick = pickOf(selector);
  const versions = pick && (await pickVersions(db, [selector.pacticipant], pick));
  if (versions?.length) return versions;
  requireAmong(await listPacticipants(db), selector.pacticipant, 'pacticipant');
  await requireEnvironment(db, selector.environment);
  return versions;
}

const namesIn = (integrations: readonly Integration[]): Set<string> =>
  new Set(integrations.flatMap(({ consumer, provider }) => [consumer, provider]));

const distinct = (versions: readonly Version[]): Version[] => [
  ...new Map(versions.map((version) => [version.id, version])).values(),
];

/**
 * Agents that go out together replace their deployed versions, but not their releases, which stay
 * supported. So each must also work with the others' releases.
 */
async function releasesBetween(
  db: Db,
  integrations: readonly Integration[],
  environment?: string,
): Promise<Version[]> {
  if (environment === undefined || integrations.length === 0) return [];
  return pickVersions(db, [...namesIn(integrations)], {
    by: 'environment',
    name: environment,
    kind: 'released',
  });
}

interface MatrixFacts {
  dossier: Dossier;
  caveats: Caveats;
}

/** What a question is about. */
interface Scope {
  integrations: Integration[];
  /** Those of them between two selected agents. */
  amongNamed: Integration[];
  /** For each selector, its versions. */
  selected: (Version[] | undefined)[];
  /** The selected versions, and the counterparts' versions at the destination. */
  versions: Version[];
  /** The agents whose versions the question leaves open. */
  open: Set<string>;
}

async function scopeOf(db: Db, query: MatrixQuery): Promise<Scope> {
  const { selectors, environment } = query;
  const named = selectors.map(({ pacticipant }) => pacticipant);
  const destination = pickOf(query);
  const [touched, counterparts, ...selected] = await Promise.all([
    listIntegrations(db, named),
    destination ? pickCounterparts(db, named, destination) : [],
    ...selectors.map((selector) => resolve(db, selector)),
  ]);
  if (counterparts.length === 0) await requireEnvironment(db, environment);

  const amongNamed = touched.filter(
    ({ consumer, provider }) => named.includes(consumer) && named.includes(provider),
  );
  // Several selectors with nowhere to go ask only about one another.
  const integrations = destination || selectors.length === 1 ? touched : amongNamed;
  const others = [...namesIn(integrations)].filter((name) => !named.includes(name));
  const open = new Set([
    ...named.filter((_, index) => !selected[index]),
    ...(destination ? [] : others),
  ]);
  const versions = distinct([...selected.flatMap((each) => each ?? []), ...counterparts]);
  return { integrations, amongNamed, selected, versions, open };
}

const isOpen = ({ open }: Scope, { consumer, provider }: Integration): boolean =>
  open.has(consumer) || open.has(provider);

function historiesOf(db: Db, scope: Scope, query: MatrixQuery): Promise<History[]> {
  const versionsOf = groupBy(scope.versions, ({ pacticipant }) => pacticipant);
  const sideOf = (name: string): Version[] | undefined =>
    scope.open.has(name) ? undefined : (versionsOf.get(name) ?? []);
  const histories = scope.integrations
    .filter((pair) => isOpen(scope, pair))
    .map((pair) =>
      historyOf(
        db,
        pair,
        { consumers: sideOf(pair.consumer), providers: sideOf(pair.provider) },
        query,
      ),
    );
  return Promise.all(histories);
}

function caveatsOf(
  { selectors, ignore = [] }: MatrixQuery,
  { selected, integrations }: Scope,
  histories: readonly History[],
): Caveats {
  const involved = namesIn(integrations);
  return {
    missing: selectors
      .filter((_, index) => selected[index]?.length === 0)
      .map((each) => `No version of ${each.pacticipant} is ${describeChoice(each)}.`),
    ignored: ignore,
    isTruncated: histories.some(({ isTruncated }) => isTruncated),
    warnings: ignore
      .filter(({ pacticipant }) => !involved.has(pacticipant))
      .map(({ pacticipant }) => `Cannot ignore ${pacticipant}, which has no part in this.`),
  };
}

/** The selected versions with every version of every counterpart at the destination. */
export async function gatherMatrix(
  db: Db,
  query: MatrixQuery,
  replayDays: number,
): Promise<MatrixFacts> {
  const { environment } = query;
  const scope = await scopeOf(db, query);
  const { integrations, amongNamed, selected, versions, open } = scope;
  const [histories, releases] = await Promise.all([
    historiesOf(db, scope, query),
    releasesBetween(db, amongNamed, environment),
  ]);
  const ids = new Set(selected.flatMap((each) => each ?? []).map(({ id }) => id));
  const isCandidate = (version?: Version): boolean =>
    version !== undefined && (ids.has(version.id) || open.has(version.pacticipant));
  const closed = integrations.filter((pair) => !isOpen(scope, pair));
  const pairings = pairUp(closed, distinct([...versions, ...releases]))
    .filter(({ consumer, provider }) => isCandidate(consumer) || isCandidate(provider))
    .concat(histories.flatMap((history) => history.pairings));
  const circumstances = { environment, destination: describeChoice(query), isCandidate };
  return {
    dossier: await gatherDossier(db, pairings, circumstances, replayDays),
    caveats: caveatsOf(query, scope, histories),
  };
}

export async function judgeMatrix(
  broker: Broker,
  { dossier, caveats }: MatrixFacts,
  baseUrl: string,
): Promise<Verdict> {
  return verdictOf(await judgeDossier(broker, dossier, baseUrl), caveats);
}

export async function askMatrix(
  broker: Broker,
  query: MatrixQuery,
  baseUrl: string,
): Promise<Verdict> {
  const facts = await read(broker.db, (db) => gatherMatrix(db, query, broker.settings.replayDays));
  return judgeMatrix(broker, facts, baseUrl);
}

/** Every pair of versions that are live in an environment or, without one, each agent's latest. */
export async function fleetRows(
  broker: Broker,
  baseUrl: string,
  environment?: string,
): Promise<JudgedRow[]> {
  const pick = pickOf({ environment }) ?? { by: 'latest' };
  const circumstances = {
    environment,
    destination: describeChoice({ environment }),
    isCandidate: () => false,
  };
  const dossier = await read(broker.db, async (db) => {
    const integrations = await listIntegrations(db);
    const versions = await pickVersions(db, [...namesIn(integrations)], pick);
    return gatherDossier(
      db,
      pairUp(integrations, versions),
      circumstances,
      broker.settings.replayDays,
    );
  });
  return judgeDossier(broker, dossier, baseUrl);
}
