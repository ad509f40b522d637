import { detectVersion } from '../../../broker-client/build.ts';
import {
  endPresence,
  type Placement,
  type PresenceKind,
  recordPresence,
} from '../../../broker-client/environments.ts';
import type { Work } from './client-command.ts';

interface PresenceFlags {
  pacticipant: string;
  version?: string;
  environment: string;
  applicationInstance?: string;
  target?: string;
}

function placementOf({
  pacticipant,
  version,
  environment,
  applicationInstance,
  target,
}: PresenceFlags): Placement {
  return {
    agent: pacticipant,
    version,
    environment,
    instance: applicationInstance || target || undefined,
  };
}

const placeOf = ({ environment, instance }: Placement): string =>
  instance ? `${environment} (instance ${instance})` : environment;

const record =
  (kind: PresenceKind): Work<PresenceFlags> =>
  async (flags, { broker }) => {
    const placement = { ...placementOf(flags), version: flags.version ?? detectVersion() };
    return {
      json: await recordPresence(broker, kind, placement),
      lines: [
        `Recorded that ${placement.agent} ${placement.version} is ${kind} in ${placeOf(placement)}.`,
      ],
    };
  };

const end =
  (kind: PresenceKind, state: string): Work<PresenceFlags> =>
  async (flags, { broker }) => {
    const placement = placementOf(flags);
    const ended = await endPresence(broker, kind, placement);
    return {
      json: ended,
      lines: ended.map(
        ({ _embedded: { version } }) =>
          `Recorded that ${placement.agent} ${version.number} is no longer ${state} in ${placeOf(placement)}.`,
      ),
    };
  };

export const recordDeployment = record('deployed');
export const recordRelease = record('released');
export const recordUndeployment = end('deployed', 'deployed');
export const recordSupportEnded = end('released', 'supported');
