import { type Command, Option } from 'commander';
import { commandsOf, nonEmpty, tagOption, withAgent, withVersion } from './define-command.ts';

const NAME = ['--name <name>', "the agent's name", nonEmpty] as const;

export function defineAgentCommands(program: Command): void {
  const group = "A broker's agents and versions:";
  const addForAgents = commandsOf(program, group, () => import('./agents.ts'));
  const addForVersions = commandsOf(program, group, () => import('./versions.ts'));

  addForAgents('create-or-update-pacticipant', 'add or change an agent', 'save')
    .requiredOption(...NAME)
    .option('--display-name <name>', 'its name for people')
    .option('--main-branch <branch>', 'its main branch')
    .option('--repository-url <url>', 'where its code is')
    .option(
      '--owner <team>',
      'the team that a no names (default: the one whose token covers it)',
      nonEmpty,
    )
    .option('--contact <text>', "how to reach its owner (default: that team's contact)", nonEmpty);
  addForAgents('describe-pacticipant', 'show an agent', 'describe').requiredOption(...NAME);
  addForAgents('list-pacticipants', 'list the agents', 'list');
  addForAgents(
    'list-latest-pact-versions',
    'list the newest pact between each two agents',
    'listPacts',
  );

  withVersion(
    addForVersions(
      'create-or-update-version',
      'add a version, or give it a branch or tags',
      'save',
    ),
  )
    .option('--branch <branch>', 'its branch', nonEmpty)
    .addOption(tagOption());
  withAgent(addForVersions('describe-version', 'show a version', 'describe'))
    .option('-e, --version <version>', 'this version (default: the newest)', nonEmpty)
    .addOption(
      new Option('-l, --latest [tag]', 'the newest version, or the newest with this tag').conflicts(
        'version',
      ),
    );
  withVersion(addForVersions('create-version-tag', 'tag a version', 'tag'))
    .addOption(tagOption())
    .option('-g, --tag-with-git-branch', "tag it with the current branch's name")
    .option('--auto-create-version', 'add the version if the broker does not have it');
  withVersion(addForVersions('delete-version-tag', 'take tags off a version', 'untag')).addOption(
    tagOption().makeOptionMandatory(),
  );
  withAgent(
    addForVersions('delete-branch', 'remove a branch, and keep its versions', 'deleteBranch'),
  )
    .requiredOption('--branch <branch>', 'the branch', nonEmpty)
    .option('--error-when-not-found', 'fail if there is no such branch')
    .option('--no-error-when-not-found', 'do not (the default)');
}
