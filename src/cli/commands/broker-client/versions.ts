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
import type { Work } from './client-command.ts';
import { tableLines } from './table.ts';

interface VersionFlags {
  pacticipant: string;
  version?: string;
  branch?: string;
  tag?: string[];
}

export const save: Work<VersionFlags> = async (flags, { broker }) => {
  const { pacticipant, version = detectVersion(), branch, tag: tags } = flags;
  await createVersion(broker, pacticipant, { version, branch, tags });
  return {
    json: await requireVersion(broker, pacticipant, version),
    lines: [`Saved ${pacticipant} ${version}.`],
  };
};

export const describe: Work<VersionFlags & { latest?: string | true }> = async (
  { pacticipant, version, latest },
  { broker },
) => {
  const wanted = typeof latest === 'string' ? latest : undefined;
  const found = await (version
    ? requireVersion(broker, pacticipant, version)
    : findLatestVersion(broker, pacticipant, wanted));
  if (!found)
    throw new InputError(
      `The broker has no version of ${pacticipant}${wanted ? ` tagged ${wanted}` : ''}.`,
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

export const tag: Work<
  VersionFlags & { tagWithGitBranch?: true; autoCreateVersion?: true }
> = async (flags, { broker }) => {
  const { pacticipant, version = detectVersion() } = flags;
  const branch = flags.tagWithGitBranch && detectBranch(version);
  if (flags.tagWithGitBranch && !branch) {
    throw new InputError('--tag-with-git-branch finds no branch. Set AGENT_PACT_BRANCH.');
  }
  const tags = [flags.tag ?? [], branch || []].flat();
  if (tags.length === 0) throw new InputError('Give --tag or --tag-with-git-branch.');
  if (!flags.autoCreateVersion) await requireVersion(broker, pacticipant, version);
  await labelVersion(broker, pacticipant, { version, tags });
  return {
    json: { pacticipant, version, tags },
    lines: [`Tagged ${pacticipant} ${version} with ${tags.join(', ')}.`],
  };
};

export const untag: Work<VersionFlags> = async (flags, { broker }) => {
  const { pacticipant, version = detectVersion(), tag: tags = [] } = flags;
  for (const name of tags) await broker.request('DELETE', tagPath(pacticipant, version, name));
  return {
    json: { pacticipant, version, tags },
    lines: [`Took ${tags.join(', ')} off ${pacticipant} ${version}.`],
  };
};

export const deleteBranch: Work<{
  pacticipant: string;
  branch: string;
  errorWhenNotFound?: boolean;
}> = async ({ pacticipant, branch, errorWhenNotFound }, { broker }) => {
  const deleted =
    (await broker.find(path`/pacticipants/${pacticipant}/branches/${branch}`, 'DELETE')) !==
    undefined;
  const absent = `${pacticipant} has no branch ${branch}.`;
  if (!deleted && errorWhenNotFound) throw new InputError(absent);
  return {
    json: { pacticipant, branch, deleted },
    lines: [deleted ? `Deleted the branch ${branch} of ${pacticipant}.` : absent],
  };
};
