// Commands that run as they are copied from a page, in a shell that knows nothing of this broker.

import { html } from 'hono/html';
import { quoted } from '../../../support/shell.ts';
import { type Markup, emptyState } from './parts.ts';
import type { PageRequest } from './page-request.ts';

/** The gate's commands have blanks. Without these flags, the commit and the configuration fill them. */
const BLANKS = / --version VERSION| --contracts MODULE/g;

const NEEDS: [sign: RegExp, need: string][] = [
  [
    /^agent-pact verify /,
    "Run it in the sender's repository, at that version. Unless agent-pact.yaml has the sender under senders, add --command or --url.",
  ],
  [/^agent-pact (verify-receiver|publish) /, "Run it in that agent's repository, at that version."],
  [
    /^agent-pact replay /,
    "Run it in the receiver's repository, with its pacts in the folder pacts and a recording in the folder traffic.",
  ],
  [/ --version VERSION/, 'Run it at the commit that is deployed, or add --version.'],
  [
    / --contracts MODULE/,
    "Unless agent-pact.yaml names the module with the receiver's contracts, add it with --contracts.",
  ],
];

export const atBroker = ({ broker }: PageRequest, command: string): string =>
  `${command.replace(BLANKS, '')} --broker-base-url ${quoted(broker.baseUrl)}`;

export function settlement(request: PageRequest, command: string): Markup {
  const needs = NEEDS.filter(([sign]) => sign.test(command)).map(([, need]) => need);
  if (request.actor.name !== 'anonymous' || request.actor.role === 'stranger')
    needs.push("It needs your team's token in PACT_BROKER_TOKEN.");
  return html`<h3>To settle it</h3>
    <pre class="command">${atBroker(request, command)}</pre>
    <p class="soft">${needs.join(' ')}</p>`;
}

export const noPactYet = (request: PageRequest): Markup =>
  emptyState(
    'No pact has been published. After the contract tests, run:',
    atBroker(request, 'agent-pact publish'),
  );
