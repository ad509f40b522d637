import type { Command } from 'commander';
import { defineAgentCommands } from './define-agents.ts';
import { defineEnvironmentCommands } from './define-environments.ts';
import { defineReleaseCommands } from './define-release.ts';
import { defineWebhookCommands } from './define-webhooks.ts';

export function defineBrokerClient(program: Command): void {
  defineReleaseCommands(program);
  defineEnvironmentCommands(program);
  defineAgentCommands(program);
  defineWebhookCommands(program);
}
