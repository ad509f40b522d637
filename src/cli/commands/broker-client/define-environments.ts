import type { Command } from 'commander';
import { commandsOf, nonEmpty } from './define-command.ts';

const NAME = ['--name <name>', "the environment's name", nonEmpty] as const;

const withIdentity = (command: Command): Command =>
  command.option(...NAME).option('--uuid <uuid>', 'its identifier, in place of --name', nonEmpty);

const withDetails = (command: Command): Command =>
  command
    .option('--display-name <name>', 'its name for people')
    .option('--production', 'it is a production environment')
    .option('--no-production', 'it is not')
    .option('--contact-name <name>', 'who looks after it')
    .option('--contact-email-address <address>', 'their address');

export function defineEnvironmentCommands(program: Command): void {
  const add = commandsOf(program, "A broker's environments:", () => import('./environments.ts'));
  withDetails(add('create-environment', 'add an environment', 'create').requiredOption(...NAME));
  withDetails(withIdentity(add('update-environment', 'change an environment', 'update')));
  withIdentity(
    add('describe-environment', 'show an environment and what is live in it', 'describe'),
  );
  withIdentity(add('delete-environment', 'remove an environment and its records', 'remove'));
  add('list-environments', 'list the environments', 'list');
}
