import { path } from '../../../broker/client/broker.ts';
import { detectBranch, detectVersion } from '../../../broker/client/build.ts';
import {
  createVersion,
  findLatestVersion,
  labelVersion,
  requireVersion,
  tagPath,
} from '../../../broker/client/versions.ts';
import { InputError } from '../../../support/input-error.ts';
import { tableLines } from './table.ts';
import type { BrokerAction } from './run.ts';

interface VersionFlags {
  agent: string;
  version?: string;
  branch?: string;
  tag?: string[];
}

export const save: BrokerAction<VersionFlags> = async (flags, { broker }) => {
  const { agent, version = detectVersion(), branch, tag: tags } = flags;
  await createVersion(broker, agent, { version, branch, tags });
  return {
    json: await requireVersion(broker, agent, version),
    lines: [`Saved ${agent} ${version}.`],
  };
};

export const describe: BrokerAction<VersionFlags & { latest?: string | true }> = async (
  { agent, version, latest },
  { broker },
) => {
  const wanted = typeof latest === 'string' ? latest : undefined;
  const found = await (version
    ? requireVersion(broker, agent, version)
    : findLatestVersion(broker, agent, wanted));
  if (!found)
    throw new InputError(
      `The broker has no version of ${agent}${wanted ? ` tagged ${wanted}` : ''}.`,
    );
  const { branchVersions = [], tags = [] } = found._embedded ?? {};
  const labels = [branchVersions, tags].map((list) => list.map(({ name }) => name).join(', '));
  return {
    json: found,
    lines: tableLines(
      ['VERSION', 'BRANCHES', 'TAGS', 'CREATED'],
      [[found.number, ...labels, found.createdAt]],
    ),
  };
};

export const tag: BrokerAction<
  VersionFlags & { tagWithGitBranch?: true; autoCreateVersion?: true }
> = async (flags, { broker }) => {
  const { agent, version = detectVersion() } = flags;
  const branch = flags.tagWithGitBranch && detectBranch(version);
  if (flags.tagWithGitBranch && !branch) {
    throw new InputError('--tag-with-git-branch finds no branch. Set AGENT_PACT_BRANCH.');
  }
  const tags = [flags.tag ?? [], branch || []].flat();
  if (tags.length === 0) throw new InputError('Give --tag or --tag-with-git-branch.');
  if (!flags.autoCreateVersion) await requireVersion(broker, agent, version);
  await labelVersion(broker, agent, { version, tags });
  return {
    json: { pacticipant: agent, version, tags },
    lines: [`Tagged ${agent} ${version} with ${tags.join(', ')}.`],
  };
};

export const untag: BrokerAction<VersionFlags> = async (flags, { broker }) => {
  const { agent, version = detectVersion(), tag: tags = [] } = flags;
  for (const name of tags) await broker.request('DELETE', tagPath(agent, version, name));
  return {
    json: { pacticipant: agent, version, tags },
    lines: [`Took ${tags.join(', ')} off ${agent} ${version}.`],
  };
};

export const deleteBranch: BrokerAction<{
  agent: string;
  branch: string;
  errorWhenNotFound?: boolean;
}> = async ({ agent, branch, errorWhenNotFound }, { broker }) => {
  const deleted =
    (await broker.find(path`/pacticipants/${agent}/branches/${branch}`, 'DELETE')) !== undefined;
  const absent = `${agent} has no branch ${branch}.`;
  if (!deleted && errorWhenNotFound) throw new InputError(absent);
  return {
    json: { pacticipant: agent, branch, deleted },
    lines: [deleted ? `Deleted the branch ${branch} of ${agent}.` : absent],
  };
};
