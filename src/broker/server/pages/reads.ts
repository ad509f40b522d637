// What each page shows, read from the store.
import { groupBy } from '../../../support/lists.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import { parsePact } from '../../../contracts/pact/parse-pact.ts';
import { daysAgo } from '../clock.ts';
import type { MatrixVerdict } from '../decisions/verdict.ts';
import type { Env } from '../http/context.ts';
import { pactAt } from '../http/lookups.ts';
import type { Integration, StoredPact } from '../model.ts';
import { askMatrix, fleetRows } from '../operations/matrix.ts';
import { found } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { listEnvironments } from '../store/environments.ts';
import { listPacticipants } from '../store/pacticipants.ts';
import { distinctPacts, newestPacts, pactHistory, readContent } from '../store/pacts.ts';
import { livePacts } from '../store/pairings.ts';
import { findResult } from '../store/results.ts';
import { listSummaries } from '../store/summaries.ts';
import { listVersions } from '../store/versions.ts';
import type { CheckView } from './check.ts';
import type { ContractView } from './contract.ts';
import type { Drift, DriftView } from './drift.ts';
import type { FleetView } from './fleet.ts';
import type { MatrixView } from './matrix.ts';
import { pairKey } from '../../../model/route.ts';
import type { Answer } from '../../../model/outcome.ts';

const MAX_LISTED_VERSIONS = 50;

export type PageSource = Env['Variables'];
export type PageQuery = Partial<Record<string, string>>;

/** Unlike the protocol's verdict, a failure outweighs an unknown. */
export function answerOf({ deployable, counts }: MatrixVerdict): Answer {
  if (deployable) return 'yes';
  return deployable === false || counts.failed > 0 ? 'no' : 'unknown';
}

/** An absent name means the first production environment, and an empty one the newest versions. */
async function chooseEnvironment(
  db: Db,
  name?: string,
): Promise<{ environments: string[]; environment?: string; uuid?: string }> {
  const all = (await listEnvironments(db)).toSorted(
    (a, b) => Number(b.production) - Number(a.production),
  );
  const environments = all.map((each) => each.name);
  if (name === '') return { environments };
  const chosen =
    name === undefined
      ? all[0]
      : found(
          all.find((each) => each.name === name),
          `environment named ${name}`,
        );
  return { environments, environment: chosen?.name, uuid: chosen?.uuid };
}

export async function readFleet(source: PageSource, query: PageQuery): Promise<FleetView> {
  const { broker, baseUrl } = source;
  const { environments, environment } = await chooseEnvironment(broker.db, query.environment);
  const checks = await fleetRows(broker, baseUrl, environment);
  // A team that has published, and not yet deployed, should not be met by an empty page.
  if (checks.length === 0 && environment && query.environment === undefined) {
    return readFleet(source, { ...query, environment: '' });
  }
  return { environments, environment, agent: query.agent || undefined, checks };
}

export async function readMatrix(
  { broker, baseUrl }: PageSource,
  query: PageQuery,
): Promise<MatrixView> {
  const { db } = broker;
  const { environments, environment } = await chooseEnvironment(db, query.environment ?? '');
  const agents = (await listPacticipants(db)).map(({ name }) => name);
  const { agent, versionOf = agent } = query;
  if (!agent) {
    const checks = await fleetRows(broker, baseUrl, environment);
    return { agents, environments, environment, versions: [], checks };
  }
  const newest = (await listVersions(db, agent, { limit: MAX_LISTED_VERSIONS })).map(
    ({ number }) => number,
  );
  // The form still holds the last agent's version when another agent is chosen.
  const version = found((versionOf === agent && query.version) || newest[0], `version of ${agent}`);
  const verdict = await askMatrix(
    broker,
    { selectors: [{ pacticipant: agent, version }], environment, latest: !environment },
    baseUrl,
  );
  const versions = [...new Set([...newest, version])];
  return {
    agents,
    environments,
    environment,
    agent,
    version,
    versions,
    answer: answerOf(verdict),
    checks: verdict.rows,
  };
}

export async function readCheck(
  { broker, baseUrl }: PageSource,
  query: PageQuery,
): Promise<CheckView> {
  const {
    consumer = '',
    consumerVersion = '',
    provider = '',
    providerVersion,
    environment,
  } = query;
  const selectors = [
    { pacticipant: consumer, version: consumerVersion },
    ...(providerVersion ? [{ pacticipant: provider, version: providerVersion }] : []),
  ];
  const { rows } = await askMatrix(
    broker,
    { selectors, environment: environment || undefined, latest: !environment },
    baseUrl,
  );
  const row = found(
    rows.find(
      (each) =>
        each.consumer.pacticipant === consumer &&
        each.consumer.number === consumerVersion &&
        each.providerName === provider &&
        (!providerVersion || each.provider?.number === providerVersion),
    ),
    `pact of ${consumer} ${consumerVersion} with ${provider}`,
  );
  const { pact, result } = row;
  const isStockFailure = result?.success === false && !result.interactions;
  const failure =
    pact && isStockFailure ? await findResult(broker.db, pact.content, result.id) : undefined;
  return { ...row, stockReport: failure?.details.testResults };
}

export async function readContracts({ broker: { db } }: PageSource): Promise<StoredPact[]> {
  return (await newestPacts(db)).toSorted((a, b) =>
    a.content.consumer.localeCompare(b.content.consumer),
  );
}

async function pactOf(db: Db, { content }: StoredPact): Promise<Pact> {
  return parsePact(JSON.parse(await readContent(db, content)));
}

export async function readContract(
  { broker: { db } }: PageSource,
  query: PageQuery,
): Promise<ContractView> {
  const { consumer = '', provider = '', content: sha } = query;
  const pair: Integration = { consumer, provider };
  const history = await distinctPacts(db, pair, MAX_LISTED_VERSIONS);
  const meant = await pactAt(db, { ...pair, sha: sha || undefined });
  const shown = history.find(({ content }) => content.id === meant.content.id) ?? meant;
  const [before] = await pactHistory(db, {
    ...pair,
    limit: 1,
    before: shown.versionId,
    otherThan: shown.content.id,
  });
  return {
    history,
    shown,
    pact: await pactOf(db, shown),
    previous: before && { revision: before, pact: await pactOf(db, before) },
  };
}

export async function readDrift(
  { broker: { db, settings } }: PageSource,
  query: PageQuery,
): Promise<DriftView> {
  const { environments, environment, uuid } = await chooseEnvironment(
    db,
    query.environment || undefined,
  );
  if (uuid === undefined) return { environments, drifts: [] };
  const live = groupBy(
    await livePacts(db, uuid),
    ({ provider, consumer, parsed_sha }) => pairKey(provider, consumer) + parsed_sha,
  );
  const shown = new Map<string, Drift>();
  for (const summary of await listSummaries(db, uuid, daysAgo(settings.replayDays))) {
    const pact = pairKey(summary.from, summary.to) + summary.content;
    const newer = shown.get(pact + summary.type);
    // A clean replay does not hide a recent one with rejections, which still counts.
    if (newer && (newer.rejected.count > 0 || summary.rejected.count === 0)) continue;
    shown.set(pact + summary.type, {
      ...summary,
      liveVersions: live.get(pact)?.map(({ number }) => number) ?? [],
    });
  }
  return { environments, environment, drifts: [...shown.values()] };
}
