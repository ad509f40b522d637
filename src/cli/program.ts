import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { defineInit } from './commands/init/define.ts';
import { defineExpect } from './commands/expect/define.ts';
import { defineSchema } from './commands/schema/define.ts';
import { defineCheck } from './commands/check/define.ts';
import { defineVerify } from './commands/verify/define.ts';
import { defineVerifyReceiver } from './commands/verify-receiver/define.ts';
import { defineProve } from './commands/prove/define.ts';
import { defineDiff } from './commands/diff/define.ts';
import { defineRecord } from './commands/record/define.ts';
import { defineReplay } from './commands/replay/define.ts';
import { defineLint } from './commands/lint/define.ts';
import { defineInfer } from './commands/infer/define.ts';
import { defineEvidence } from './commands/evidence/define.ts';
import { defineGenerate } from './commands/generate/define.ts';
import { defineBroker } from './commands/broker/define.ts';
import { defineReleaseCommands } from './commands/broker-client/define-release.ts';
import { defineEnvironmentCommands } from './commands/broker-client/define-environments.ts';
import { defineAgentCommands } from './commands/broker-client/define-agents.ts';
import { defineWebhookCommands } from './commands/broker-client/define-webhooks.ts';
import { defineTeamCommands } from './commands/broker-client/define-teams.ts';
import { StrictCommand } from './strict-command.ts';

/** Holds only flags and help, and loads its work when it runs, so start-up stays short. */
type CommandDefinition = (program: Command) => void;

const DEFINITIONS = new Map<string, CommandDefinition>([
  ['init', defineInit],
  ['expect', defineExpect],
  ['schema', defineSchema],
  ['check', defineCheck],
  ['verify', defineVerify],
  ['verify-receiver', defineVerifyReceiver],
  ['prove', defineProve],
  ['diff', defineDiff],
  ['record', defineRecord],
  ['replay', defineReplay],
  ['lint', defineLint],
  ['infer', defineInfer],
  ['evidence', defineEvidence],
  ['generate', defineGenerate],
  ['broker', defineBroker],
]);

const BROKER_CLIENT = [
  defineReleaseCommands,
  defineEnvironmentCommands,
  defineAgentCommands,
  defineWebhookCommands,
  defineTeamCommands,
];

function programOf(definitions: CommandDefinition[]): Command {
  const program = new StrictCommand('agent-pact')
    .description(manifest.description)
    .enablePositionalOptions()
    .version(manifest.version)
    .exitOverride();
  for (const define of definitions) define(program);
  return program.addHelpText(
    'after',
    '\nExit status: 0 holds, 1 broken, 2 could not run, 3 undecided.',
  );
}

/** Given the name of a command, it may hold few others: defining them all takes 10 ms. */
export function createProgram(asked?: string): Command {
  if (asked && !asked.startsWith('-')) {
    const program = programOf([DEFINITIONS.get(asked) ?? defineReleaseCommands]);
    if (program.commands.some((command) => command.name() === asked)) return program;
  }
  return programOf([...DEFINITIONS.values(), ...BROKER_CLIENT]);
}
