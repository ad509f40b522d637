import { InputError } from '../../support/input-error.ts';
import { listOf, members, nameAt, optional, type Shaped, textAt } from '../../support/shape.ts';
import { type BrokerClient, NAMED, path, segment } from './broker.ts';
import type { Build } from './build.ts';
import { VERSION_EXTRAS } from './extra-shapes.ts';
import { EXTRA_RELATIONS, type VersionExtras } from '../protocol/extras.ts';

const LABELS = optional(listOf(NAMED));

const VERSION = members({
  number: nameAt,
  createdAt: optional(textAt),
  _embedded: optional(members({ branchVersions: LABELS, tags: LABELS })),
});
type VersionResource = Shaped<typeof VERSION>;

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
  broker: BrokerClient,
  agent: string,
  version: string,
): Promise<VersionResource> {
  return (
    (await broker.expecting(VERSION).find(versionPath(agent, version))) ??
    missingVersion(agent, version)
  );
}

/** Puts a version on its branch and gives it its tags. Either creates the version. */
export async function labelVersion(
  broker: BrokerClient,
  agent: string,
  { version, branch, tags = [] }: Build,
): Promise<void> {
  if (branch) {
    const onBranch = path`/pacticipants/${agent}/branches/${branch}/versions/${version}`;
    await broker.request('PUT', onBranch, {});
  }
  for (const tag of tags) await broker.request('PUT', tagPath(agent, version, tag), {});
}

/** Creates a version, unless it is there, and labels it. */
export async function createVersion(
  broker: BrokerClient,
  agent: string,
  build: Build,
): Promise<void> {
  const target = versionPath(agent, build.version);
  // A PUT would take an existing version's tags and build address away.
  if (!(await broker.find(target)))
    await broker.request('PUT', target, { buildUrl: build.buildUrl });
  await labelVersion(broker, agent, build);
}

export function findLatestVersion(
  broker: BrokerClient,
  agent: string,
  tag?: string,
): Promise<VersionResource | undefined> {
  const latest = path`/pacticipants/${agent}/latest-version`;
  return broker.expecting(VERSION).find(tag === undefined ? latest : `${latest}/${segment(tag)}`);
}

/** Whether the broker keeps published schemas, samples and replay summaries, as a stock one does not. */
export const hasExtras = async (broker: BrokerClient): Promise<boolean> =>
  !!(await broker.relation(EXTRA_RELATIONS.versionExtras, { pacticipant: '-', version: '-' }));

/** The published schemas and waivers of a version. A stock broker has none. */
export async function fetchVersionExtras(
  broker: BrokerClient,
  pacticipant: string,
  version: string,
): Promise<VersionExtras> {
  const target = await broker.relation(EXTRA_RELATIONS.versionExtras, { pacticipant, version });
  return (target ? await broker.expecting(VERSION_EXTRAS).find(target) : undefined) ?? {};
}
