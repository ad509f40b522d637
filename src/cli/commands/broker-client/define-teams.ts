import { type Command, Option } from 'commander';
import { positiveInteger } from '../../options.ts';
import { commandsOf, nonEmpty } from './define-command.ts';

const more = (value: string, earlier: string[] = []): string[] => [...earlier, nonEmpty(value)];

const withTerms = (command: Command): Command =>
  command
    .requiredOption('--team <name>', 'the team', nonEmpty)
    .requiredOption('-a, --agent <glob>', 'its agents, with * for any text; repeatable', more)
    .option('--contact <text>', 'how to reach the team, which a no shows', nonEmpty)
    .option('--description <text>', 'what it is for', nonEmpty)
    .option(
      '--expires <when>',
      'a time from now, such as 90d or 12h, or a date (default: never)',
      nonEmpty,
    );

export function defineTeamCommands(program: Command): void {
  const add = commandsOf(program, "A broker's teams:", () => import('./teams.ts'));
  withTerms(add('create-token', "make a token that writes only for a team's agents", 'create'));
  withTerms(add('trust-repository', "let a repository's CI write for a team, by OIDC", 'trust'))
    .addOption(new Option('--github <id>', "the repository's id on GitHub").conflicts('gitlab'))
    .option('--gitlab <id>', "the project's id on GitLab")
    .option('--ref <glob>', 'only jobs on this ref, such as refs/heads/main; repeatable', more)
    .option('--issuer <url>', 'the issuer of a GitHub or GitLab of your own', nonEmpty)
    .option('--audience <text>', "the tokens' audience (default: the broker's address)", nonEmpty);
  add('list-tokens', 'list the tokens and the trusted repositories', 'list').option(
    '--team <name>',
    "only this team's",
    nonEmpty,
  );
  add('revoke-token <id>', 'end a token, or the trust in a repository', 'revoke');
  add('audit', 'list who wrote what', 'audit')
    .option('-a, --agent <name>', 'only what concerns this agent', nonEmpty)
    .option('--limit <count>', 'the newest so many (default: 1000)', positiveInteger)
    .option('--before <id>', 'only events before this one', positiveInteger);
}
