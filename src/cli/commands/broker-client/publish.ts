import { existsSync } from 'node:fs';
import { detectBuild, type Build } from '../../../broker-client/build.ts';
import {
  type Publication,
  publishVersion,
  toVersionSchemas,
  waiversOf,
} from '../../../broker-client/publish.ts';
import { hasExtras } from '../../../broker-client/versions.ts';
import { contractFolders } from '../../../config/load-config.ts';
import { count } from '../../../finding/format.ts';
import { InputError } from '../../../finding/input-error.ts';
import type { Pact } from '../../../pact/model.ts';
import { readPublished } from '../../../pact/published-files.ts';
import { readPacts } from '../../../pact/read-pacts.ts';
import type { ContractFlags } from '../../options.ts';
import type { Context, Work } from './client-command.ts';
import { joinPacts } from './join-pacts.ts';

interface PublishFlags extends ContractFlags {
  pacticipant?: string;
  consumerAppVersion?: string;
  version?: string;
  branch?: string;
  tag?: string[];
  tagWithGitBranch?: boolean;
  buildUrl?: string;
  merge?: boolean;
}

async function readPaths(paths: string[]): Promise<Pact[]> {
  const expanded = paths.map(async (path) => {
    if (existsSync(path)) return [path];
    const matches = await (await import('tinyglobby')).glob(path, { expandDirectories: false });
    // What matches nothing is then reported as a missing file.
    return matches.length > 0 ? matches.toSorted() : [path];
  });
  return (await Promise.all(expanded)).flat().flatMap((path) => readPacts(path));
}

async function collect(flags: PublishFlags, { config, operands }: Context): Promise<Publication[]> {
  const folders = contractFolders(flags, config);
  const pacts =
    operands.length > 0
      ? await readPaths(operands)
      : readPacts(folders.pacts, { optional: !flags.pacts });
  const schemas = await readPublished(folders.schemas, {
    optional: !flags.schemas,
    agent: flags.pacticipant,
  });
  // Naming pacts, as the stock command does, must not also make versions of unrelated agents.
  const isPactsOnly =
    operands.length > 0 && pacts.length > 0 && !flags.schemas && !flags.pacticipant;
  const found = new Set([
    ...pacts.map(({ consumer }) => consumer),
    ...(isPactsOnly ? [] : schemas.map(({ agent }) => agent)),
  ]);
  const agents = [...found].filter((agent) => agent === (flags.pacticipant ?? agent));
  if (agents.length === 0) {
    const owner = flags.pacticipant ? ` of ${flags.pacticipant}` : '';
    throw new InputError(
      `There is nothing to publish: no pact${owner} in ${operands.join(', ') || folders.pacts}, and no published schema in ${folders.schemas}. Run the contract tests first; create-or-update-version adds a bare version.`,
    );
  }
  return agents.map((agent) => ({
    agent,
    pacts: joinPacts(pacts.filter(({ consumer }) => consumer === agent)),
    schemas: toVersionSchemas(schemas.filter((schema) => schema.agent === agent)),
    waivers: waiversOf(agent, config.waivers),
    declaredOnly: config.senders?.[agent]?.declaredOnly,
    merge: flags.merge,
  }));
}

function buildOf({
  consumerAppVersion,
  version = consumerAppVersion,
  branch,
  buildUrl,
  tag = [],
  tagWithGitBranch,
}: PublishFlags): Build {
  const build = detectBuild({ version, branch, buildUrl, tags: tag });
  if (!tagWithGitBranch) return build;
  if (!build.branch) throw new InputError('--tag-with-git-branch finds no branch. Give --branch.');
  return { ...build, tags: [...tag, build.branch] };
}

export const publish: Work<PublishFlags> = async (flags, context) => {
  const { broker } = context;
  // Everything is read and checked before anything is sent.
  const publications = await collect(flags, context);
  const build = buildOf(flags);
  const keepsExtras = await hasExtras(broker);
  const lines: string[] = [];
  const published: object[] = [];
  for (const publication of publications) {
    const { agent, pacts } = publication;
    const { notices = [] } = await publishVersion(broker, build, publication);
    const [schemas, waivers] = keepsExtras
      ? [publication.schemas.length, publication.waivers.length]
      : [0, 0];
    published.push({
      agent,
      providers: pacts.map(({ provider }) => provider),
      schemas,
      waivers,
      notices,
    });
    const parts = [
      count(pacts.length, 'pact'),
      schemas && count(schemas, 'schema'),
      waivers && count(waivers, 'waiver'),
    ];
    lines.push(
      `Published ${agent} ${build.version}${build.branch ? ` on ${build.branch}` : ''}: ${parts.filter(Boolean).join(', ')}.`,
      ...notices
        .filter(({ type }) => type === 'warning' || type === 'danger')
        .map(({ text }) => `  ${text}`),
    );
  }
  const missingExtras = keepsExtras ? [] : ['published schemas', 'waivers'];
  if (!keepsExtras)
    lines.push(
      'This broker keeps no published schemas or waivers, so it cannot prove compatibility.',
    );
  return { json: { ok: true, ...build, published, missingExtras }, lines };
};
