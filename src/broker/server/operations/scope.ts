// Which agents and versions a question to the matrix is about.

import { InputError } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import {
  describeChoice,
  type MatrixQuery,
  pickOf,
  type MatrixSelector,
} from '../decisions/matrix-query.ts';
import type { Caveats } from '../decisions/verdict.ts';
import type { Integration, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { listEnvironments } from '../store/environments.ts';
import { listIntegrations, listPacticipants } from '../store/pacticipants.ts';
import { distinct, pickVersions, pickWithCounterparts } from '../store/versions.ts';
import { type History, historyOf } from './history.ts';

function requireAmong(known: readonly { name: string }[], name: string, kind: string): void {
  const names = known.map((each) => each.name);
  if (names.includes(name)) return;
  throw new InputError(`There is no ${kind} named "${name}".${didYouMean(name, names)}`);
}

export async function requireEnvironment(db: Db, name: string | undefined): Promise<void> {
  if (name !== undefined) requireAmong(await listEnvironments(db), name, 'environment');
}

/** Undefined for a selector that leaves its versions open. Names are checked only on a miss. */
async function resolve(db: Db, selector: MatrixSelector): Promise<Version[] | undefined> {
  const pick = pickOf(selector);
  const versions = pick && (await pickVersions(db, [selector.pacticipant], pick));
  if (versions?.length) return versions;
  requireAmong(await listPacticipants(db), selector.pacticipant, 'pacticipant');
  await requireEnvironment(db, selector.environment);
  return versions;
}

export const namesIn = (integrations: readonly Integration[]): Set<string> =>
  new Set(integrations.flatMap(({ consumer, provider }) => [consumer, provider]));

interface MatrixScope {
  integrations: Integration[];
  /** Those of them between two selected agents. */
  amongNamed: Integration[];
  /** For each selector, its versions. */
  selected: (Version[] | undefined)[];
  /** The selected versions, and the counterparts' versions at the destination. */
  versions: Version[];
  /** The selected agents' own versions at the destination. */
  replaced: Version[];
  /** The agents whose versions the question leaves open. */
  open: Set<string>;
  /** Consumers that are live somewhere, and have no version on the main branch that was asked about. */
  liveOffMain: string[];
}

/** `--to production` asks about a tag. It must not pass over what is live in that environment. */
async function refuseTagForEnvironment(
  db: Db,
  named: string[],
  tag: string,
  tagged: readonly Version[],
): Promise<void> {
  const judged = new Set([...named, ...tagged.map(({ pacticipant }) => pacticipant)]);
  const live = await pickWithCounterparts(db, named, { by: 'environment', name: tag });
  const missed = live.find(({ pacticipant }) => !judged.has(pacticipant));
  if (!missed) return;
  throw new InputError(
    `${missed.pacticipant} is live in the environment ${tag}, but none of its versions has the tag ${tag}. Ask with --to-environment in place of --to.`,
  );
}

export async function scopeOf(db: Db, query: MatrixQuery): Promise<MatrixScope> {
  const { selectors, environment } = query;
  const named = selectors.map(({ pacticipant }) => pacticipant);
  const destination = pickOf(query);
  const [touched, present, ...selected] = await Promise.all([
    listIntegrations(db, named),
    destination ? pickWithCounterparts(db, named, destination) : [],
    ...selectors.map((selector) => resolve(db, selector)),
  ]);
  const isNamed = ({ pacticipant }: Version): boolean => named.includes(pacticipant);
  const replaced = present.filter(isNamed);
  const counterparts = present.filter((each) => !isNamed(each));
  if (present.length === 0) await requireEnvironment(db, environment);
  if (query.tag !== undefined) await refuseTagForEnvironment(db, named, query.tag, counterparts);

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
  const judged = new Set([...named, ...versions.map(({ pacticipant }) => pacticipant)]);
  const absent = integrations.map(({ consumer }) => consumer).filter((name) => !judged.has(name));
  const isMerging = destination?.by === 'main-head' && absent.length > 0;
  const live = isMerging ? await pickVersions(db, absent, { by: 'environment' }) : [];
  const liveOffMain = [...new Set(live.map(({ pacticipant }) => pacticipant))];
  return { integrations, amongNamed, selected, versions, replaced, open, liveOffMain };
}

export const isOpen = ({ open }: MatrixScope, { consumer, provider }: Integration): boolean =>
  open.has(consumer) || open.has(provider);

export function historiesOf(db: Db, scope: MatrixScope, query: MatrixQuery): Promise<History[]> {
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

/** Unlike an environment, a tag or a main branch is not known to exist: it may be misspelt, or unset. */
function unjudgedConsumers(
  query: MatrixQuery,
  { integrations, versions, open, liveOffMain }: MatrixScope,
): string[] {
  if (query.environment !== undefined) return [];
  const present = new Set([
    ...open,
    ...liveOffMain,
    ...[...versions, ...query.selectors].map(({ pacticipant }) => pacticipant),
  ]);
  return [...new Set(integrations.map(({ consumer }) => consumer))]
    .filter((name) => !present.has(name))
    .map((name) => `${name} was not judged: no version of it is ${describeChoice(query)}.`);
}

export function caveatsOf(
  query: MatrixQuery,
  scope: MatrixScope,
  histories: readonly History[],
  withoutPacts: readonly string[],
): Caveats {
  const { selectors, ignore = [] } = query;
  const involved = new Set([...namesIn(scope.integrations), ...withoutPacts]);
  const strangers = ignore
    .filter(({ pacticipant }) => !involved.has(pacticipant))
    .map(({ pacticipant }) => `Cannot ignore ${pacticipant}, which has no part in this.`);
  return {
    missing: selectors
      .filter((_, index) => scope.selected[index]?.length === 0)
      .map((each) => {
        const isShort = /^[\da-f]{7,12}$/.test(each.version ?? '');
        const hint = isShort ? ' If that is the start of a commit, give it in full.' : '';
        return `No version of ${each.pacticipant} is ${describeChoice(each)}.${hint}`;
      }),
    unjudged: scope.liveOffMain
      .filter((name) => !ignore.some((each) => each.pacticipant === name && !each.version))
      .map(
        (name) =>
          `${name} is live, but no version of it is on its main branch. Publish it there, or name that branch with create-or-update-pacticipant --main-branch.`,
      ),
    ignored: ignore,
    isTruncated: histories.some(({ isTruncated }) => isTruncated),
    warnings: [...strangers, ...unjudgedConsumers(query, scope)].map((text) => ({ text })),
  };
}
