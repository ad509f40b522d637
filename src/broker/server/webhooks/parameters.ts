import type { AgentOwner } from '../../protocol/teams.ts';
import type { EventName } from '../../protocol/webhook-events.ts';
import type { Answer } from '../../../model/outcome.ts';
import type { StoredPact, Ref, Result, Version } from '../model.ts';
import { contentPath, resultPath } from '../paths.ts';
import type { WebhookParameters } from './webhook.ts';

export interface EventParty {
  name: string;
  labels: readonly string[];
  owner?: AgentOwner;
  version?: Version;
}

/** Something that happened between two agents. */
export interface EventContext {
  baseUrl: string;
  pact?: StoredPact;
  consumer: EventParty;
  provider: EventParty;
  result?: Pick<Result, 'id' | 'success'> & { buildUrl?: string };
  /** What the gate says of the two versions. A result's own word is never passed on. */
  answer?: Answer;
  environment?: string;
  messageType?: string;
  /** What happened, as a sentence for a person. */
  summary?: string;
  /** Why this provider version should verify the pact, such as "deployed in production". */
  providerVersionDescriptions?: readonly string[];
}

/** An event that waits for the gate's answer. */
export type UnjudgedEvent =
  | { kind: 'result'; events: EventName[]; context: EventContext }
  | {
      kind: 'deployment';
      placement: string;
      agent: string;
      version: string;
      environment: string;
      baseUrl: string;
    };

/** Each with its uuid. They are judged once their write is committed. */
export type StoredEvents = [string, UnjudgedEvent][];

/** Each code host's words for pending, passed and failed. */
const STATUS_WORDS = {
  github: ['pending', 'success', 'failure'],
  gitlab: ['pending', 'success', 'failed'],
  bitbucket: ['INPROGRESS', 'SUCCESSFUL', 'FAILED'],
  azureDevOps: ['pending', 'succeeded', 'failed'],
} as const;

function describeParty(
  role: string,
  { name, labels, owner, version }: EventParty,
): WebhookParameters {
  const refs = (kind: Ref['kind']): Version['refs'] =>
    version?.refs.filter((ref) => ref.kind === kind) ?? [];
  const branch = refs('branch').findLast(({ isHead }) => isHead) ?? refs('branch').at(-1);
  return {
    [`${role}Name`]: name,
    [`${role}VersionNumber`]: version?.number ?? '',
    [`${role}VersionBranch`]: branch?.name ?? '',
    [`${role}VersionTags`]: refs('tag')
      .map((tag) => tag.name)
      .join(', '),
    [`${role}Labels`]: labels.join(', '),
    [`${role}Owner`]: owner?.team ?? '',
    [`${role}Contact`]: owner?.contact ?? '',
  };
}

export function parametersOf(eventName: string, context: EventContext): WebhookParameters {
  const { baseUrl, pact, consumer, provider, result, providerVersionDescriptions = [] } = context;
  const { answer = 'unknown', environment = '', messageType = '', summary = '' } = context;
  const status = { unknown: 0, yes: 1, no: 2 }[answer];
  const statuses = Object.entries(STATUS_WORDS).map(([host, words]) => [
    `${host}VerificationStatus`,
    words[status],
  ]);
  const isLive = (provider.version?.environments.length ?? 0) > 0;
  return {
    eventName,
    environment,
    messageType,
    summary,
    pactUrl: pact
      ? baseUrl + contentPath(pact.content, { consumerVersion: pact.versionNumber })
      : '',
    verificationResultUrl: pact && result ? baseUrl + resultPath(pact.content, result.id) : '',
    buildUrl:
      (eventName.startsWith('provider') ? result?.buildUrl : consumer.version?.buildUrl) ?? '',
    ...describeParty('consumer', consumer),
    ...describeParty('provider', provider),
    providerVersionDescriptions: providerVersionDescriptions.join(', '),
    currentlyDeployedProviderVersionNumber: (isLive && provider.version?.number) || '',
    ...(Object.fromEntries(statuses) as WebhookParameters),
  };
}
