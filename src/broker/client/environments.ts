import { InputError } from '../../support/input-error.ts';
import type { JsonObject } from '../../support/json.ts';
import { didYouMean } from '../../support/resemblance.ts';
import {
  flagAt,
  listOf,
  members,
  nameAt,
  nullable,
  optional,
  type Shaped,
  textAt,
} from '../../support/shape.ts';
import { type BrokerClient, embedded, hrefOf, NAMED, NUMBERED, path, RESOURCE } from './broker.ts';
import { missingVersion, requireVersion } from './versions.ts';
import { PRESENCE_WORDS } from '../protocol/presence.ts';
import { obtain } from '../../support/lists.ts';

const CONTACT = members({
  name: nullable(textAt),
  details: optional(members({ emailAddress: nullable(textAt) })),
});

export const ENVIRONMENT = members({
  uuid: nameAt,
  name: nameAt,
  displayName: nullable(textAt),
  production: optional(flagAt),
  contacts: optional(listOf(CONTACT)),
});
export type BrokerEnvironment = Shaped<typeof ENVIRONMENT>;

/** A record of a deployment, a release or a reservation. */
const PRESENCE = members({
  ...RESOURCE,
  applicationInstance: nullable(textAt),
  reservedUntil: optional(textAt),
  _embedded: members({ pacticipant: NAMED, version: NUMBERED }),
});
export type Presence = Shaped<typeof PRESENCE>;

export const listEnvironments = (broker: BrokerClient): Promise<BrokerEnvironment[]> =>
  broker.expecting(embedded('environments', ENVIRONMENT)).request('GET', path`/environments`);

export async function requireEnvironment(
  broker: BrokerClient,
  name: string,
): Promise<BrokerEnvironment> {
  const environments = await listEnvironments(broker);
  const found = environments.find((environment) => environment.name === name);
  if (found) return found;
  const names = environments.map((environment) => environment.name);
  const known = names.length > 0 ? ` It has: ${names.join(', ')}.` : '';
  throw new InputError(
    `The broker has no environment named ${name}.${didYouMean(name, names) || known} To add one, run agent-pact create-environment.`,
  );
}

type AnyKind = keyof typeof PRESENCE_WORDS;

/** What a command can record. Only `can-i-deploy` reserves. */
export type PresenceKind = Exclude<AnyKind, 'reserved'>;

/** What is deployed, reserved, or released and still supported: of one agent, or of all. */
export function listPresences(
  broker: BrokerClient,
  { uuid }: BrokerEnvironment,
  kind: AnyKind,
  agent?: string,
): Promise<Presence[]> {
  const query = agent === undefined ? '' : `?pacticipant=${encodeURIComponent(agent)}`;
  const list = path`/environments/${uuid}/${`${kind}-versions`}/${PRESENCE_WORDS[kind].current}`;
  return broker.expecting(embedded(`${kind}Versions`, PRESENCE)).request('GET', list + query);
}

/** The versions of each agent that are deployed or released in an environment. */
export async function liveVersions(
  broker: BrokerClient,
  name: string,
): Promise<Map<string, Set<string>>> {
  const environment = await requireEnvironment(broker, name);
  const presences = await Promise.all([
    listPresences(broker, environment, 'deployed'),
    listPresences(broker, environment, 'released'),
  ]);
  const live = new Map<string, Set<string>>();
  for (const { pacticipant, version } of presences.flat().map(({ _embedded }) => _embedded)) {
    obtain(live, pacticipant.name, () => new Set<string>()).add(version.number);
  }
  return live;
}

export interface AgentPlacement {
  agent: string;
  environment: string;
  version?: string;
  /** Tells apart the deployments of one agent in one environment. */
  instance?: string;
}

export type VersionPlacement = AgentPlacement & { version: string };

/** Records a deployment or a release. */
export async function recordPresence(
  broker: BrokerClient,
  kind: PresenceKind,
  { agent, version, environment, instance }: VersionPlacement,
): Promise<JsonObject> {
  const { uuid } = await requireEnvironment(broker, environment);
  const recorded = await broker.find(
    path`/pacticipants/${agent}/versions/${version}/${`${kind}-versions`}/environment/${uuid}`,
    'POST',
    // Older brokers know the instance as `target`.
    { applicationInstance: instance, target: instance },
  );
  return recorded ?? missingVersion(agent, version);
}

/** Records all of them or, if the broker lacks a version, none. */
export async function recordPresences(
  broker: BrokerClient,
  kind: PresenceKind,
  placements: readonly VersionPlacement[],
): Promise<JsonObject[]> {
  // The first is checked by recording it.
  await Promise.all(
    placements.slice(1).map(({ agent, version }) => requireVersion(broker, agent, version)),
  );
  const recorded: JsonObject[] = [];
  for (const placement of placements) recorded.push(await recordPresence(broker, kind, placement));
  return recorded;
}

/** The deployment of an instance, or the records of a released version. */
async function requirePresences(
  broker: BrokerClient,
  kind: PresenceKind,
  { agent, version, environment, instance }: AgentPlacement,
): Promise<Presence[]> {
  const place = await requireEnvironment(broker, environment);
  const present = await listPresences(broker, place, kind, agent);
  const nameOf = (presence: Presence): string | undefined =>
    kind === 'deployed'
      ? presence.applicationInstance || undefined
      : presence._embedded.version.number;
  const wanted = kind === 'deployed' ? instance : version;
  const ending = present.filter((presence) => nameOf(presence) === wanted);
  if (ending.length === 0) {
    const others = present.map((presence) => nameOf(presence) ?? '(none)').join(', ');
    const noun = kind === 'deployed' ? 'application instance' : 'version';
    const detail = others && ` with ${noun} ${wanted ?? '(none)'}. It is with: ${others}`;
    throw new InputError(`${agent} is not ${kind} in ${environment}${detail}.`);
  }
  return ending;
}

export async function endPresence(
  broker: BrokerClient,
  kind: AnyKind,
  presence: Presence,
): Promise<Presence> {
  const change = { [PRESENCE_WORDS[kind].isLive]: false };
  return { ...presence, ...(await broker.request('PATCH', hrefOf(presence, 'self'), change)) };
}

/** Ends all of them or, if one is not there, none. Returns what ended. */
export async function endPresences(
  broker: BrokerClient,
  kind: PresenceKind,
  placements: readonly AgentPlacement[],
): Promise<Presence[]> {
  const ending = await Promise.all(placements.map((each) => requirePresences(broker, kind, each)));
  return Promise.all(ending.flat().map((presence) => endPresence(broker, kind, presence)));
}
