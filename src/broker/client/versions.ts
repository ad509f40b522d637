import { InputError } from '../../support/input-error.ts';
import { type Broker, path, type Resource } from './broker.ts';
import type { Build } from './build.ts';
import { EXTRA_RELATIONS, type VersionExtras } from '../protocol/extras.ts';

interface VersionResource extends Resource {
  number: string;
  buildUrl?: string;
  createdAt?: string;
  _embedded?: { branchVersions?: { name: string }[]; tags?: { name: string }[] };
}

export const versionPath = (agent: string, version: string): string =>
  path`/pacticipants/${agent}/versions/${version}`;

export const tagPath = (agent: string, version: string, tag: string): string =>
  path`/pacticipants/${agent}/versions/${version}/tags/${tag}`;

export function missingVersion(agent: string, version: string): never {
  throw new InputError(
    `The broker has no version ${version} of ${agent}. Add it with agent-pact publish or create-or-update-version.`,
  );
}

export async function requireVersion(
  broker: Broker,
  agent: string,
  version: string,
): Promise<VersionResource> {
  return (await broker.find(versionPath(agent, version))) ?? missingVersion(agent, version);
}

/** Puts a version on its branch and gives it its tags. Either creates the version. */
export async function labelVersion(
  broker: Broker,
  agent: string,
  { version, branch, tags = [] }: Build,
): Promise<void> {
  if (branch) {
    await broker.request(
      'PUT',
      path`/pacticipants/${agent}/branches/${branch}/versions/${version}`,
      {},
    );
  }
  for (const tag of tags) {
    await broker.request('PUT', tagPath(agent, version, tag), {});
  }
}

/** Creates a version, unless it is there, and labels it. */
export async function createVersion(broker: Broker, agent: string, build: Build): Promise<void> {
  const target = versionPath(agent, build.version);
  // A PUT would take an existing version's tags and build address away.
  if (!(await broker.find(target)))
    await broker.request('PUT', target, { buildUrl: build.buildUrl });
  await labelVersion(broker, agent, build);
}

export function findLatestVersion(
  broker: Broker,
  agent: string,
  tag?: string,
): Promise<VersionResource | undefined> {
  return broker.find(
    tag === undefined
      ? path`/pacticipants/${agent}/latest-version`
      : path`/pacticipants/${agent}/latest-version/${tag}`,
  );
}

/** Whether the broker keeps published schemas, samples and replay summaries, as a stock one does not. */
export async function hasExtras(broker: Broker): Promise<boolean> {
  return (
    (await broker.relation(EXTRA_RELATIONS.versionExtras, { pacticipant: '-', version: '-' })) !==
    undefined
  );
}

/** The published schemas and waivers of a version. A stock broker has none. */
export async function fetchVersionExtras(
  broker: Broker,
  pacticipant: string,
  version: string,
): Promise<VersionExtras> {
  const target = await broker.relation(EXTRA_RELATIONS.versionExtras, { pacticipant, version });
  return (target ? await broker.find<VersionExtras>(target) : undefined) ?? {};
}
