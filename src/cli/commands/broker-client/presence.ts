import { detectVersion } from '../../../broker/client/build.ts';
import {
  endPresences,
  type AgentPlacement,
  type PresenceKind,
  recordPresences,
  type VersionPlacement,
} from '../../../broker/client/environments.ts';
import { cancelReservations } from '../../../broker/client/reservations.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import { InputError } from '../../../support/input-error.ts';
import { note } from '../../output.ts';
import { groupChoices, type ChoiceFlag } from './question.ts';
import type { BrokerAction } from './run.ts';
import { type BrokenPair, brokenPairs } from '../../../broker/client/broken-pairs.ts';

interface PresenceFlags {
  choices: ChoiceFlag[];
  environment: string;
  applicationInstance?: string;
}

function placementsOf({
  choices,
  environment,
  applicationInstance,
}: PresenceFlags): AgentPlacement[] {
  const instance = applicationInstance || undefined;
  const placements = groupChoices(choices).agent.map(({ pacticipant: agent, version }) => ({
    agent,
    version,
    environment,
    instance,
  }));
  return [...new Map(placements.map((each) => [JSON.stringify(each), each])).values()];
}

const withVersions = (flags: PresenceFlags): VersionPlacement[] =>
  placementsOf(flags).map((each) => ({ ...each, version: each.version ?? detectVersion() }));

const placeOf = ({ environment, applicationInstance: instance }: PresenceFlags): string =>
  instance ? `${environment} (instance ${instance})` : environment;

function brokenLine({ consumer, provider, reason }: BrokenPair): string {
  const pair = [consumer, provider].map(({ name, version }) =>
    version ? `${name} ${version.number}` : name,
  );
  return shortCommits(`✗ Now broken: ${pair.join(' with ')}. ${reason}`);
}

function refuseRivals(placements: readonly VersionPlacement[]): void {
  const twice = placements.find(({ agent, version }) =>
    placements.some((other) => other.agent === agent && other.version !== version),
  );
  if (!twice) return;
  throw new InputError(
    `Two versions of ${twice.agent} are given, and one would replace the other. Record each with its own --application-instance.`,
  );
}

const record =
  (kind: PresenceKind): BrokerAction<PresenceFlags> =>
  async (flags, { broker }) => {
    const placements = withVersions(flags);
    if (kind === 'deployed') refuseRivals(placements);
    const recorded = await recordPresences(broker, kind, placements);
    // The record stands, so a pipeline must not take it for failed.
    const broken = await brokenPairs(broker, placements).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      note(`It is not known which pairs are now broken: ${error.message}`);
      return undefined;
    });
    return {
      json: { ...(recorded.length === 1 && recorded[0]), recorded, broken },
      lines: [
        ...placements.map(
          ({ agent, version }) =>
            `Recorded that ${agent} ${version} is ${kind} in ${placeOf(flags)}.`,
        ),
        ...(broken ?? []).map(brokenLine),
      ],
    };
  };

const end =
  (kind: PresenceKind, state: string): BrokerAction<PresenceFlags> =>
  async (flags, { broker }) => {
    const placements = placementsOf(flags);
    const bare = kind === 'released' && placements.find(({ version }) => version === undefined);
    if (bare)
      throw new InputError(`Give the version of ${bare.agent}, with --version after its name.`);
    const ended = await endPresences(broker, kind, placements);
    return {
      json: ended,
      lines: ended.map(
        ({ _embedded: { pacticipant, version } }) =>
          `Recorded that ${pacticipant.name} ${version.number} is no longer ${state} in ${placeOf(flags)}.`,
      ),
    };
  };

export const recordDeployment = record('deployed');
export const recordRelease = record('released');
export const recordUndeployment = end('deployed', 'deployed');
export const recordSupportEnded = end('released', 'supported');

export const cancelReservation: BrokerAction<PresenceFlags> = async (flags, { broker }) => {
  const placements = withVersions(flags);
  const cancelled = await cancelReservations(broker, placements);
  return {
    json: { ok: true, cancelled },
    lines: placements.map((placement) => {
      const { agent, version, environment } = placement;
      return cancelled.includes(placement)
        ? `Cancelled the reservation of ${agent} ${version} in ${environment}.`
        : `${agent} ${version} has no reservation in ${environment}.`;
    }),
  };
};
