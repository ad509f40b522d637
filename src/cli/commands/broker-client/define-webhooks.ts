import type { Command } from 'commander';
import { WEBHOOK_EVENTS } from '../../../broker/protocol/webhook-events.ts';
import { commandsOf, nonEmpty } from './define-command.ts';

const UUID = ['--uuid <uuid>', "the webhook's identifier", nonEmpty] as const;

function withWebhook(command: Command): Command {
  command
    .option('-X, --request <method>', 'the HTTP method', 'POST')
    .option('-H, --header <headers...>', "headers, each as 'Name: value'")
    .option('-d, --data <body>', 'the body, or @file')
    .option('--user <user:password>', 'basic auth for the request')
    .option('--description <text>', 'what it is for');
  for (const end of ['consumer', 'provider']) {
    command
      .option(`--${end} <name>`, `only for this ${end}`, nonEmpty)
      .option(`--${end}-label <label>`, `only for ${end}s with this label`, nonEmpty);
  }
  for (const [event, when] of Object.entries(WEBHOOK_EVENTS)) {
    command.option(`--${event.replaceAll('_', '-')}`, `fire when ${when}`);
  }
  return command;
}

export function defineWebhookCommands(program: Command): void {
  const add = commandsOf(program, "A broker's webhooks:", () => import('./webhooks.ts'));
  withWebhook(add('create-webhook <url>', 'add a webhook', 'save'));
  withWebhook(
    add(
      'create-or-update-webhook <url>',
      'add or replace the webhook with this identifier',
      'save',
    ),
  ).requiredOption(...UUID);
  add('test-webhook', 'fire a webhook now', 'fire').requiredOption(...UUID);
  add('delete-webhook', 'remove a webhook', 'remove').requiredOption(...UUID);
}
