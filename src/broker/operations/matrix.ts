import { InputError } from '../../finding/input-error.ts';
import { didYouMean } from '../../finding/resemblance.ts';
import type { Broker } from '../broker.ts';
import {
  describeChoice,
  type MatrixQuery,
  pickOf,
  type Selector,
} from '../decisions/matrix-query.ts';
import { pairUp } from '../decisions/pairings.ts';
import { type JudgedRow, type Verdict, verdictOf } from '../decisions/verdict.ts';
import type { Integration, Version } from '../model.ts';
import { listEnvironments } from '../store/environments.ts';
import { listIntegrations, listPacticipants } from '../store/pacticipants.ts';
import type { Db } from '../store/tables.ts';
import { pickVersions } from '../store/versions.ts';
import { historyOf } from './history.ts';
import { judgePairings } from './judge.ts';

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

/** Judges the selected versions against every version of every counterpart at the destination. */
export async function askMatrix(
  broker: Broker,
  query: MatrixQuery,
  baseUrl: string,
): Promise<Verdict> {
  const { db } = broker;
  const { selectors, environment, ignore = [] } = query;
  const named = selectors.map(({ pacticipant }) => pacticipant);
  const destination = pickOf(query);
  const [touched, ...selected] = await Promise.all([
    listIntegrations(db, named),
    ...selectors.map((selector) => resolve(db, selector)),
  ]);

  // Several selectors with nowhere to go ask only about one another.
  const integrations =
    destination || selectors.length === 1
      ? touched
      : touched.filter(
          ({ consumer, provider }) => named.includes(consumer) && named.includes(provider),
        );
  const others = [...namesIn(integrations)].filter((name) => !named.includes(name));
  const counterparts = destination ? await pickVersions(db, others, destination) : [];
  if (counterparts.length === 0) await requireEnvironment(db, environment);

  const versions = distinct([...selected.flatMap((each) => each ?? []), ...counterparts]);
  const open = new Set([
    ...named.filter((_, index) => !selected[index]),
    ...(destination ? [] : others),
  ]);
  const isOpen = ({ consumer, provider }: Integration): boolean =>
    open.has(consumer) || open.has(provider);
  const sideOf = (name: string): Version[] | undefined =>
    open.has(name) ? undefined : versions.filter(({ pacticipant }) => pacticipant === name);
  const histories = await Promise.all(
    integrations
      .filter(isOpen)
      .map((pair) =>
        historyOf(
          db,
          pair,
          { consumers: sideOf(pair.consumer), providers: sideOf(pair.provider) },
          query,
        ),
      ),
  );
  const pairings = pairUp(
    integrations.filter((pair) => !isOpen(pair)),
    versions,
  ).concat(...histories.map((history) => history.pairings));

  const rows = await judgePairings(broker, pairings, {
    baseUrl,
    environment,
    destination: describeChoice(query),
    candidates: named,
  });
  const counterpartNames = namesIn(integrations);
  return verdictOf(rows, {
    missing: selectors
      .filter((_, index) => selected[index]?.length === 0)
      .map((each) => `No version of ${each.pacticipant} is ${describeChoice(each)}.`),
    ignored: ignore,
    isTruncated: histories.some(({ isTruncated }) => isTruncated),
    warnings: ignore
      .filter(({ pacticipant }) => !counterpartNames.has(pacticipant))
      .map(({ pacticipant }) => `Cannot ignore ${pacticipant}, which has no part in this.`),
  });
}

/** Every pair of versions that are live in an environment or, without one, each agent's latest. */
export async function fleetRows(
  broker: Broker,
  baseUrl: string,
  environment?: string,
): Promise<JudgedRow[]> {
  const integrations = await listIntegrations(broker.db);
  const pick = pickOf({ environment }) ?? { by: 'latest' };
  const versions = await pickVersions(broker.db, [...namesIn(integrations)], pick);
  return judgePairings(broker, pairUp(integrations, versions), {
    baseUrl,
    environment,
    destination: describeChoice({ environment }),
    candidates: [],
  });
}
