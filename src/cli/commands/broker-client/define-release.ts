import { type Command, InvalidArgumentError, Option } from 'commander';
import { setting } from '../../options.ts';
import { commandsOf, nonEmpty, tagOption, withAgent, withVersion } from './client-command.ts';

const GROUP = 'Releasing through a broker:';

/** A flag that chooses versions. Each belongs to the `--pacticipant` or `--ignore` before it. */
export type ChoiceFlag = [name: string, value?: string];

function amount(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give a number from 0.');
  return Number(text);
}

function withQuestion(command: Command): Command {
  const choices: ChoiceFlag[] = [];
  for (const option of [
    new Option(
      '-a, --pacticipant <name>',
      'an agent to judge; the flags after it choose its version',
    ).makeOptionMandatory(),
    new Option('-e, --version <version>', 'this version (default: the commit)'),
    new Option('-l, --latest [tag]', 'the newest version, or the newest with this tag'),
    new Option('--branch <branch>', 'the newest version of this branch'),
    new Option('--main-branch', 'the newest version of the main branch'),
    new Option('--tag <tag>', 'the newest version with this tag'),
    new Option('--all <tag>', 'every version with this tag'),
    new Option(
      '--ignore <name>',
      'an agent to leave out; with --version after it, only that version',
    ),
  ]) {
    command
      .addOption(option.isBoolean() ? option : option.argParser(nonEmpty))
      .on(`option:${option.name()}`, (value?: string) =>
        choices.push([option.name(), value ?? undefined]),
      );
  }
  return command
    .setOptionValue('choices', choices)
    .option(
      '--retry-while-unknown <times>',
      'ask again this often while the answer is unknown',
      amount,
      0,
    )
    .option('--retry-interval <seconds>', 'pause between two tries', amount, 10)
    .option('--dry-run', 'show the answer, but exit with 0');
}

const withEnvironment = (command: Command): Command =>
  command.requiredOption('--environment <name>', "the environment's name", nonEmpty);

const withInstance = (command: Command): Command =>
  withEnvironment(command)
    .option('--application-instance <name>', 'which one, where the agent runs there several times')
    .addOption(new Option('--target <name>').hideHelp());

function definePublish(program: Command): void {
  const add = commandsOf(program, GROUP, () => import('./publish.ts'));
  add(
    'publish [paths...]',
    'publish pacts, published schemas and waivers',
    (works) => works.publish,
  )
    .addOption(setting('--pacts <dir>', 'folder of pacts, when no path is given (default: pacts)'))
    .addOption(setting('--schemas <dir>', 'folder of published schemas (default: schemas)'))
    .option('--pacticipant <name>', 'publish only this agent', nonEmpty)
    .option('-a, --consumer-app-version <version>', 'the version (default: the commit)', nonEmpty)
    .addOption(
      new Option('-e, --version <version>', 'the same as --consumer-app-version')
        .argParser(nonEmpty)
        // Elsewhere -a names the agent, so `-a billing -e 1` is an easy slip.
        .conflicts('consumerAppVersion'),
    )
    .option('--branch <branch>', 'the branch (default: the current one; "" for none)')
    .addOption(tagOption())
    .option('-g, --tag-with-git-branch', "also tag the version with the branch's name")
    .option('--build-url <url>', "the build's address (default: the CI run's)")
    .option('--merge', 'ask the broker to add to a pact that this version already has')
    // These stock flags ask for what is always done.
    .addOption(new Option('-r, --auto-detect-version-properties').hideHelp())
    .addOption(new Option('--validate').hideHelp())
    .addOption(new Option('--strict').hideHelp());
}

function defineQuestions(program: Command): void {
  const add = commandsOf(program, GROUP, () => import('./can-i-deploy.ts'));
  withQuestion(
    add(
      'can-i-deploy',
      'ask whether a version works with what is live in an environment',
      (works) => works.canIDeploy,
    ),
  )
    .option('--to-environment <name>', 'the environment to deploy to', nonEmpty)
    .addOption(
      new Option('--to <tag>', 'judge against the newest versions with this tag')
        .argParser(nonEmpty)
        .conflicts('toEnvironment'),
    );

  withQuestion(
    add(
      'can-i-merge',
      "ask whether a version works with its counterparts' main branches",
      (works) => works.canIMerge,
    ),
  );
}

function defineRecords(program: Command): void {
  const add = commandsOf(program, GROUP, () => import('./presence.ts'));
  withInstance(
    withVersion(
      add(
        'record-deployment',
        'record that a version has replaced the last one',
        (works) => works.recordDeployment,
      ),
    ),
  );
  withInstance(
    withAgent(
      add(
        'record-undeployment',
        'record that an agent has left an environment',
        (works) => works.recordUndeployment,
      ),
    ),
  );
  withEnvironment(
    withVersion(
      add(
        'record-release',
        'record that a version is in use beside earlier ones',
        (works) => works.recordRelease,
      ),
    ),
  );
  withEnvironment(
    withAgent(
      add(
        'record-support-ended',
        'record that a released version is no longer in use',
        (works) => works.recordSupportEnded,
      ),
    ),
  ).requiredOption('-e, --version <version>', 'its version', nonEmpty);
}

export function defineReleaseCommands(program: Command): void {
  definePublish(program);
  defineQuestions(program);
  defineRecords(program);
}
