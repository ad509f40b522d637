import type { Command } from 'commander';
import { commandsOf, nonEmpty, tagOption, withAgent, withVersion } from './client-command.ts';

const NAME = ['--name <name>', "the agent's name", nonEmpty] as const;

export function defineAgentCommands(program: Command): void {
  const add = commandsOf(program, "A broker's agents and versions:");
  const agents = (): Promise<typeof import('./agents.ts')> => import('./agents.ts');
  const versions = (): Promise<typeof import('./versions.ts')> => import('./versions.ts');

  add('create-or-update-pacticipant', 'add or change an agent', async () => (await agents()).save)
    .requiredOption(...NAME)
    .option('--display-name <name>', 'its name for people')
    .option('--main-branch <branch>', 'its main branch')
    .option('--repository-url <url>', 'where its code is');
  add(
    'describe-pacticipant',
    'show an agent',
    async () => (await agents()).describe,
  ).requiredOption(...NAME);
  add('list-pacticipants', 'list the agents', async () => (await agents()).list);
  add(
    'list-latest-pact-versions',
    'list the newest pact between each two agents',
    async () => (await agents()).listPacts,
  );

  withVersion(
    add(
      'create-or-update-version',
      'add a version, or give it a branch or tags',
      async () => (await versions()).save,
    ),
  )
    .option('--branch <branch>', 'its branch', nonEmpty)
    .addOption(tagOption());
  withAgent(add('describe-version', 'show a version', async () => (await versions()).describe))
    .option('-e, --version <version>', 'this version (default: the newest)', nonEmpty)
    .option('-l, --latest [tag]', 'the newest version, or the newest with this tag');
  withVersion(add('create-version-tag', 'tag a version', async () => (await versions()).tag))
    .addOption(tagOption())
    .option('-g, --tag-with-git-branch', "tag it with the current branch's name")
    .option('--auto-create-version', 'add the version if the broker does not have it');
  withVersion(
    add('delete-version-tag', 'take tags off a version', async () => (await versions()).untag),
  ).addOption(tagOption().makeOptionMandatory());
  withAgent(
    add(
      'delete-branch',
      'remove a branch, and keep its versions',
      async () => (await versions()).deleteBranch,
    ),
  )
    .requiredOption('--branch <branch>', 'the branch', nonEmpty)
    .option('--error-when-not-found', 'fail if there is no such branch')
    .option('--no-error-when-not-found', 'do not (the default)');
}
