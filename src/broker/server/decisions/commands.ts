// The commands that would settle an unknown answer.

import { quoted } from '../../../support/shell.ts';
import type { Version } from '../model.ts';
import type { InteractionOutline } from './outline.ts';

/** For a sender that is not there. */
export function presenceCommand(sender: string, environment?: string): string {
  return environment
    ? `agent-pact record-deployment --agent ${quoted(sender)} --version VERSION --environment ${quoted(environment)}`
    : `agent-pact verify --sender ${quoted(sender)} --publish`;
}

export function verifyCommand(
  { pacticipant, number }: Version,
  pactUrl: string,
  outlines: readonly InteractionOutline[],
  needsContracts = false,
): string {
  const tools = new Set(outlines.flatMap(({ isMcpTool, route }) => (isMcpTool ? route.type : [])));
  const calls = [...tools].map((tool) => ` --call ${quoted(tool)}`).join('');
  const contracts = needsContracts ? ' --contracts MODULE' : '';
  return `agent-pact verify --sender ${quoted(pacticipant)} --provider-version ${quoted(number)} --pact-url ${quoted(pactUrl)}${calls}${contracts} --publish`;
}

export function validateCommand(receiver: Version, sender: Version): string {
  return `agent-pact verify-receiver --receiver ${quoted(receiver.pacticipant)} --receiver-version ${quoted(receiver.number)} --sender ${quoted(sender.pacticipant)} --sender-version ${quoted(sender.number)} --contracts MODULE --publish`;
}

/** `validator` is a receiver whose own code must judge too. */
export function replayCommand(environment = '', validator?: Version): string {
  const contracts = validator
    ? ` --contracts MODULE --receiver-version ${quoted(validator.number)}`
    : '';
  return `agent-pact replay traffic --pacts pacts --environment ${quoted(environment)}${contracts} --publish`;
}

/** For a version whose pacts or waivers the broker lacks. */
export function publishCommand({ pacticipant, number }: Version): string {
  return `agent-pact publish --agent ${quoted(pacticipant)} --version ${quoted(number)}`;
}
