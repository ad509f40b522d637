import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { detectBuild, type Build } from '../../../broker/client/build.ts';
import { waiversOf } from '../../../broker/client/publish.ts';
import { hasExtras } from '../../../broker/client/versions.ts';
import { keepNumbers } from '../../../support/exact-json.ts';
import { readText } from '../../../support/files/read-document.ts';
import { InputError } from '../../../support/input-error.ts';
import type { JsonObject } from '../../../support/json.ts';
import { groupBy } from '../../../support/lists.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import { readPublishedFiles } from '../../../contracts/pact/published-files.ts';
import { readPacts } from '../../../contracts/pact/read-pacts.ts';
import type { ContractFlags } from '../../options.ts';
import { joinPacts } from '../../../broker/client/join-pacts.ts';
import { count } from '../../../support/text.ts';
import type { BrokerActionContext, BrokerAction } from './run.ts';
import {
  type AgentPublication,
  type PublishedAgent,
  publishAgent,
} from '../../../broker/client/publish-agent.ts';

interface PublishFlags extends ContractFlags {
  agent?: string[];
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
    const { findFiles } = await import('../../../support/files/glob.ts');
    const matches = await findFiles(path, resolve(), { expandDirectories: false });
    // What matches nothing is then reported as a missing file.
    return matches.length > 0 ? matches.toSorted() : [path];
  });
  return (await Promise.all(expanded)).flat().flatMap((path) => readPacts(path));
}

/** With its numbers as the file spells them: a verifier in another language tells 1.0 from 1. */
const asWritten = (pact: Pact): Pact => ({
  ...pact,
  document: keepNumbers(readText(pact.file!), pact.document) as JsonObject,
});

async function collect(
  flags: PublishFlags,
  { config, operands }: BrokerActionContext,
): Promise<AgentPublication[]> {
  const pacts =
    operands.length > 0
      ? await readPaths(operands)
      : readPacts(config.pacts, { optional: !flags.pacts });
  const files = (flags.agent ? [...new Set(flags.agent)] : [undefined]).map((agent) =>
    readPublishedFiles(config.schemas, { optional: !flags.schemas, agent }),
  );
  const schemas = (await Promise.all(files)).flat();
  // Naming pacts, as the stock command does, must not also make versions of unrelated agents.
  const isPactsOnly = operands.length > 0 && pacts.length > 0 && !flags.schemas && !flags.agent;
  const pactsOf = groupBy(pacts, ({ consumer }) => consumer);
  const schemasOf = groupBy(schemas, ({ published }) => published.agent);
  const found = new Set([...pactsOf.keys(), ...(isPactsOnly ? [] : schemasOf.keys())]);
  const agents = [...new Set(flags.agent ?? found)];
  // Conversation rules need no pact.
  const empty = config.conversations?.length
    ? undefined
    : agents.find((agent) => !found.has(agent));
  if (agents.length === 0 || empty !== undefined) {
    const owner = empty ? ` of ${empty}` : '';
    throw new InputError(
      `There is nothing to publish: no pact${owner} in ${operands.join(', ') || config.pacts}, and no published schema in ${config.schemas}. Run the contract tests first; create-or-update-version adds a bare version.`,
    );
  }
  return agents.map((agent) => ({
    agent,
    pacts: joinPacts((pactsOf.get(agent) ?? []).map(asWritten)),
    files: schemasOf.get(agent) ?? [],
    waivers: waiversOf(agent, config.waivers),
    conversations: config.conversations ?? [],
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

function linesOf(
  { agent, providers, schemas, waivers, conversations, notices }: PublishedAgent,
  { version, branch }: Build,
): string[] {
  const parts = [
    count(providers.length, 'pact'),
    schemas && count(schemas, 'schema'),
    waivers && count(waivers, 'waiver'),
    conversations && count(conversations, 'conversation rule'),
  ];
  return [
    `Published ${agent} ${version}${branch ? ` on ${branch}` : ''}: ${parts.filter(Boolean).join(', ')}.`,
    ...notices
      .filter(({ type }) => type === 'warning' || type === 'danger')
      .map(({ text }) => `  ${text}`),
  ];
}

export const publish: BrokerAction<PublishFlags> = async (flags, context) => {
  const { broker } = context;
  // Everything is read and checked before anything is sent.
  const publications = await collect(flags, context);
  const build = buildOf(flags);
  const keepsExtras = await hasExtras(broker);
  const published: PublishedAgent[] = [];
  for (const each of publications) {
    try {
      published.push(await publishAgent(broker, build, each));
    } catch (error) {
      if (!(error instanceof InputError) || publications.length === 1) throw error;
      const left = publications.slice(published.length).map(({ agent }) => agent);
      const lines = [
        error.message,
        ...published.flatMap((done) => linesOf(done, build)),
        `Not published: ${left.join(', ')}. To publish only some agents, name each with --agent.`,
      ];
      throw new InputError(lines.join('\n'), { cause: error });
    }
  }
  const lines = published.flatMap((each) => linesOf(each, build));
  const missingExtras = keepsExtras ? [] : ['published schemas', 'waivers'];
  if (!keepsExtras) {
    lines.push(
      'This broker keeps no published schemas or waivers, so it cannot prove compatibility.',
    );
  }
  return { json: { ok: true, ...build, published, missingExtras }, lines };
};
