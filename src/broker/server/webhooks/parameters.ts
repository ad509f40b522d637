import type { StoredPact, Ref, Result, Version } from '../model.ts';
import { contentPath, resultPath } from '../paths.ts';
import type { WebhookParameters } from './webhook.ts';

export interface EventParty {
  labels: readonly string[];
  version?: Version;
}

/** Something that happened to a pact. */
export interface Occasion {
  baseUrl: string;
  pact: StoredPact;
  consumer: EventParty;
  provider: EventParty;
  result?: Result & { details: { buildUrl?: string } };
  /** Why this provider version should verify the pact, such as "deployed in production". */
  providerVersionDescriptions?: readonly string[];
}

/** Each code host's words for pending, passed and failed. */
const STATUS_WORDS = {
  github: ['pending', 'success', 'failure'],
  gitlab: ['pending', 'success', 'failed'],
  bitbucket: ['INPROGRESS', 'SUCCESSFUL', 'FAILED'],
  azureDevOps: ['pending', 'succeeded', 'failed'],
} as const;

function describeParty(
  role: string,
  name: string,
  { labels, version }: EventParty,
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
  };
}

export function parametersOf(eventName: string, occasion: Occasion): WebhookParameters {
  const { baseUrl, pact, consumer, provider, result, providerVersionDescriptions = [] } = occasion;
  const { content, versionNumber } = pact;
  const status = result ? (result.success ? 1 : 2) : 0;
  const statuses = Object.entries(STATUS_WORDS).map(([host, words]) => [
    `${host}VerificationStatus`,
    words[status],
  ]);
  const isLive = (provider.version?.environments.length ?? 0) > 0;
  return {
    eventName,
    pactUrl: baseUrl + contentPath(content, { consumerVersion: versionNumber }),
    verificationResultUrl: result ? baseUrl + resultPath(content, result.id) : '',
    buildUrl:
      (eventName.startsWith('provider') ? result?.details.buildUrl : consumer.version?.buildUrl) ??
      '',
    ...describeParty('consumer', content.consumer, consumer),
    ...describeParty('provider', content.provider, provider),
    providerVersionDescriptions: providerVersionDescriptions.join(', '),
    currentlyDeployedProviderVersionNumber: (isLive && provider.version?.number) || '',
    ...(Object.fromEntries(statuses) as WebhookParameters),
  };
}
