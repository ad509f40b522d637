// Who may do what. A route that is not here is refused to everyone.

import {
  BRANCH,
  ENVIRONMENT,
  HEARTBEAT,
  PACTICIPANT,
  PAIR,
  PROVIDER,
  VERSION,
  CONTENT,
  LABEL,
  RECEIVERS,
  TOKENS,
  WEBHOOK_LISTS,
} from '../http/patterns.ts';
import * as about from './subjects.ts';

export interface AccessRule {
  /** The least that a caller must be. For `public` and `badge`, the settings say whether a reader. */
  who: 'anyone' | 'badge' | 'public' | 'reader' | 'team' | 'administrator';
  subject?: about.SubjectOf;
  /** What the audit calls it. Every write has one. */
  action?: string;
}

export const READING: AccessRule = { who: 'public' };

const owner = (action: string, subject: about.SubjectOf): AccessRule => ({
  who: 'team',
  action,
  subject,
});

const administrator = (action: string, subject: about.SubjectOf): AccessRule => ({
  who: 'administrator',
  action,
  subject,
});

const STORED_WEBHOOK = about.webhook('stored');
const GIVEN_WEBHOOK = about.webhook('in the body');

/** Methods, the patterns of routes, and their rule. */
const TABLE: [methods: string, patterns: string | string[], rule: AccessRule][] = [
  ['GET', HEARTBEAT, { who: 'anyone' }],
  ['GET', [`${ENVIRONMENT}/live-contracts`, `${ENVIRONMENT}/replay-summaries`], READING],
  ['POST', `${PROVIDER}/for-verification`, READING],
  ['GET', ['/agent-pact/audit', '/agent-pact/actor', '/ui/audit'], { who: 'reader' }],
  ['GET', '/ui/samples', { who: 'team' }],
  ['GET', `${RECEIVERS}/:receiver/kept-samples`, { who: 'team', subject: about.samples }],
  ['GET', '/agent-pact/senders/:pacticipant/samples', { who: 'team', subject: about.addressed() }],

  ['POST', '/contracts/publish', owner('publish', about.publication)],
  ['PUT PATCH', `${PAIR}/version/:version`, owner('publish', about.pact)],
  ['PUT', `${VERSION}/agent-pact`, owner('publish', about.extras)],
  [
    'POST',
    [`${CONTENT}/verification-results`, `${CONTENT}/metadata/:metadata/verification-results`],
    owner('publish-result', about.result),
  ],
  [
    'POST',
    `${RECEIVERS}/:pacticipant/versions/:version/validations`,
    owner('publish-validations', about.addressed()),
  ],
  ['POST', `${ENVIRONMENT}/replay-summaries`, owner('publish-replay', about.summaries)],

  [
    'POST',
    `${VERSION}/deployed-versions/environment/:uuid`,
    owner('record-deployment', about.newPlacement),
  ],
  [
    'POST',
    `${VERSION}/released-versions/environment/:uuid`,
    owner('record-release', about.newPlacement),
  ],
  ['POST', '/agent-pact/reservations', owner('reserve', about.reservation)],
  ['PATCH', '/deployed-versions/:uuid', owner('record-undeployment', about.placement)],
  ['PATCH', '/released-versions/:uuid', owner('record-support-ended', about.placement)],
  ['PATCH', '/reserved-versions/:uuid', owner('cancel-reservation', about.placement)],

  ['POST', '/pacticipants', owner('save-agent', about.agent)],
  ['PUT PATCH', PACTICIPANT, owner('save-agent', about.agent)],
  ['PUT PATCH', VERSION, owner('save-version', about.version)],
  ['PUT', `${VERSION}/tags/:name`, owner('add-tag', about.addressed('tag'))],
  ['DELETE', `${VERSION}/tags/:name`, owner('remove-tag', about.addressed('tag'))],
  ['PUT', `${BRANCH}/versions/:version`, owner('add-to-branch', about.addressed('branch'))],
  ['DELETE', `${BRANCH}/versions/:version`, owner('remove-from-branch', about.addressed('branch'))],
  ['DELETE', BRANCH, owner('delete-branch', about.addressed('branch'))],
  ['PUT', LABEL, owner('add-label', about.addressed('label'))],
  ['DELETE', LABEL, owner('remove-label', about.addressed('label'))],

  ['DELETE', `${PAIR}/version/:version`, owner('delete-pact', about.deletedPact)],
  [
    'DELETE',
    '/integrations/provider/:provider/consumer/:consumer',
    owner('delete-integration', about.deletedPact),
  ],
  ['DELETE', VERSION, owner('delete-version', about.deletedVersion)],
  ['DELETE', PACTICIPANT, owner('delete-agent', about.deletedAgent)],

  ['GET', WEBHOOK_LISTS, { who: 'team' }],
  [
    'GET',
    ['/webhooks/:uuid', '/webhooks/:uuid/deliveries'],
    { who: 'team', subject: STORED_WEBHOOK },
  ],
  ['POST', WEBHOOK_LISTS, owner('save-webhook', GIVEN_WEBHOOK)],
  ['PUT', '/webhooks/:uuid', owner('save-webhook', GIVEN_WEBHOOK)],
  ['DELETE', '/webhooks/:uuid', owner('delete-webhook', STORED_WEBHOOK)],
  ['POST', '/webhooks/execute', owner('test-webhook', GIVEN_WEBHOOK)],
  ['POST', '/webhooks/:uuid/execute', owner('test-webhook', STORED_WEBHOOK)],

  // Renaming or deleting an environment takes every team's versions out of it.
  ['POST', '/environments', administrator('create-environment', about.environment)],
  ['PUT', '/environments/:uuid', administrator('update-environment', about.environment)],
  ['DELETE', '/environments/:uuid', administrator('delete-environment', about.environment)],

  ['GET', TOKENS, { who: 'administrator' }],
  ['POST', TOKENS, administrator('create-token', about.grant)],
  ['DELETE', `${TOKENS}/:id`, administrator('revoke-token', about.grant)],
];

/** The first steps of the paths below which every GET is plain reading. */
const READABLE = new Set([
  '',
  'ui',
  'metrics',
  'pacts',
  'pacticipants',
  'integrations',
  'matrix',
  'can-i-deploy',
  'environments',
  'deployed-versions',
  'released-versions',
  'reserved-versions',
]);

export const isBadge = (pattern: string): boolean => /\/badge(\.svg)?$/.test(pattern);

const RULES = new Map<string, AccessRule>();
for (const [methods, patterns, rule] of TABLE)
  for (const method of methods.split(' '))
    for (const pattern of [patterns].flat()) RULES.set(`${method} ${pattern}`, rule);

export function ruleFor(method: string, pattern: string): AccessRule | undefined {
  const listed = RULES.get(`${method} ${pattern}`);
  if (listed) return listed;
  if (method !== 'GET' || !READABLE.has(pattern.split('/')[1]!)) return undefined;
  return isBadge(pattern) ? { who: 'badge' } : READING;
}
