import { type Command, InvalidArgumentError, Option } from 'commander';
import { alias, OrderedOption, repeated, setting, withReportOptions } from '../../options.ts';
import { commandsOf, nonEmpty, tagOption, withAgentList } from './define-command.ts';
import type { ChoiceFlag } from './question.ts';

const GROUP = 'Releasing through a broker:';

function amount(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give a number from 0.');
  return Number(text);
}

/** Adds flags that are gathered, in their order, under `choices`. */
function withChoices(command: Command, options: OrderedOption[]): Command {
  const choices: ChoiceFlag[] = [];
  for (const option of options) {
    command
      .addOption(option.isBoolean() ? option : option.argParser(nonEmpty))
      .on(`option:${option.name()}`, (value?: string) =>
        choices.push([option.name(), value ?? undefined]),
      );
  }
  return withAgentList(command).setOptionValue('choices', choices);
}

const agentOption = (description: string): OrderedOption =>
  new OrderedOption('-a, --agent <name>', description).makeOptionMandatory();

const versionOption = (description = 'its version (default: the commit)'): OrderedOption =>
  new OrderedOption('-e, --version <version>', description);

function withQuestion(command: Command): Command {
  return withChoices(command, [
    agentOption('an agent to judge; the flags after it choose its version'),
    versionOption('this version (default: the commit)'),
    new OrderedOption('-l, --latest [tag]', 'the newest version, or the newest with this tag'),
    new OrderedOption('--branch <branch>', 'the newest version of this branch'),
    new OrderedOption('--main-branch', 'the newest version of the main branch'),
    new OrderedOption('--tag <tag>', 'the newest version with this tag'),
    new OrderedOption('--all <tag>', 'every version with this tag'),
    new OrderedOption(
      '--ignore <name>',
      'an agent to leave out; with --version after it, only that version',
    ),
  ])
    .option(
      '--retry-while-unknown <times>',
      'ask again this often while the answer is unknown',
      amount,
      0,
    )
    .option('--retry-interval <seconds>', 'pause between two tries', amount, 10)
    .option('--dry-run', 'show the answer, but exit with 0');
}

/** The flags of a command that says which agents are, or are no longer, in an environment. */
function withPlacements(command: Command, ...options: OrderedOption[]): Command {
  const agent = agentOption("an agent's name; may be repeated, each with its own flags after it");
  return withChoices(command, [agent, ...options]).requiredOption(
    '--environment <name>',
    "the environment's name",
    nonEmpty,
  );
}

const withInstance = (command: Command): Command =>
  command
    .option('--application-instance <name>', 'which one, where the agent runs there several times')
    .addOption(alias('--target <name>', 'applicationInstance'));

function definePublish(program: Command): void {
  const add = commandsOf(program, GROUP, () => import('./publish.ts'));
  const publish = add(
    'publish [paths...]',
    'publish pacts, published schemas and waivers',
    'publish',
  )
    .addOption(setting('--pacts <dir>', 'folder of pacts, when no path is given (default: pacts)'))
    .addOption(setting('--schemas <dir>', 'folder of published schemas (default: schemas)'))
    .option(
      '--agent <name>',
      'publish only this agent; may be repeated',
      (name, earlier?: string[]) => repeated(nonEmpty(name), earlier),
    );
  withAgentList(publish)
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
  const add = commandsOf(program, GROUP, () => import('./can-i-deploy.ts'), withReportOptions);
  const about = 'ask whether a version works with';
  withQuestion(add('can-i-deploy', `${about} what is live in an environment`, 'canIDeploy'))
    .option('--to-environment <name>', 'the environment to deploy to', nonEmpty)
    .addOption(
      new Option('--to <tag>', 'judge against the newest versions with this tag')
        .argParser(nonEmpty)
        .conflicts('toEnvironment'),
    )
    .option('--order <file>', 'write the agents there in a safe order; without one, fail', nonEmpty)
    .option('--reserve', 'make a yes count as live there, until it is recorded or lapses')
    .option(
      '--reserve-for <time>',
      'reserve for this long, such as 90s or 20m (default: 1h)',
      nonEmpty,
    );
  withQuestion(add('can-i-merge', `${about} its counterparts' main branches`, 'canIMerge'));
}

function defineRecords(program: Command): void {
  const add = commandsOf(program, GROUP, () => import('./presence.ts'));
  const deployment = add(
    'record-deployment',
    'record that a version has replaced the last one',
    'recordDeployment',
  );
  withInstance(withPlacements(deployment, versionOption()));
  const undeployment = add(
    'record-undeployment',
    'record that an agent has left an environment',
    'recordUndeployment',
  );
  withInstance(withPlacements(undeployment));
  withPlacements(
    add('record-release', 'record that a version is in use beside earlier ones', 'recordRelease'),
    versionOption(),
  );
  withPlacements(
    add(
      'record-support-ended',
      'record that a released version is no longer in use',
      'recordSupportEnded',
    ),
    versionOption('its version').makeOptionMandatory(),
  );
  withPlacements(
    add(
      'cancel-reservation',
      'give up what can-i-deploy --reserve holds, when a deployment has failed',
      'cancelReservation',
    ),
    versionOption(),
  );
}

export function defineReleaseCommands(program: Command): void {
  definePublish(program);
  defineQuestions(program);
  defineRecords(program);
}
