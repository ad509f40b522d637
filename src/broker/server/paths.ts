// The protocol's addresses, from the broker's root. Clients build them too, so they are fixed.

import type { Content, Integration, Ref, VersionName } from './model.ts';

const part = encodeURIComponent;

/** What a pact's address remembers for the result that is posted to it. */
export interface PactContext {
  wip?: boolean;
  consumerVersion?: string;
  /** Further versions that have the pact, and for whose sake it is verified. */
  alsoOf?: readonly string[];
}

export const pacticipantPath = (name: string): string => `/pacticipants/${part(name)}`;

export const versionPath = ({ pacticipant, number }: VersionName): string =>
  `${pacticipantPath(pacticipant)}/versions/${part(number)}`;

export const branchPath = (pacticipant: string, branch: string): string =>
  `${pacticipantPath(pacticipant)}/branches/${part(branch)}`;

export const refPath = (version: VersionName, { kind, name }: Ref): string =>
  kind === 'tag'
    ? `${versionPath(version)}/tags/${part(name)}`
    : `${branchPath(version.pacticipant, name)}/versions/${part(version.number)}`;

export const pairPath = ({ provider, consumer }: Integration): string =>
  `/pacts/provider/${part(provider)}/consumer/${part(consumer)}`;

export const pactPath = (pair: Integration, consumerVersion: string): string =>
  `${pairPath(pair)}/version/${part(consumerVersion)}`;

export function contentPath(content: Content, context?: PactContext): string {
  const path = `${pairPath(content)}/pact-version/${content.sha}`;
  if (!context) return path;
  const { wip, consumerVersion = '', alsoOf = [] } = context;
  const versions = [consumerVersion, ...alsoOf].map((number) => `cvn=${part(number)}`);
  const fields = `${wip ? 'wip=true&' : ''}${versions.join('&')}`;
  return `${path}/metadata/${Buffer.from(fields).toString('base64url')}`;
}

export function readPactContext(segment = ''): PactContext {
  const fields = new URLSearchParams(Buffer.from(segment, 'base64url').toString());
  const [first, ...alsoOf] = fields.getAll('cvn').map((number) => number.replaceAll('\0', ''));
  return { wip: fields.get('wip') === 'true', consumerVersion: first || undefined, alsoOf };
}

export const resultPath = (content: Content, id: number): string =>
  `${contentPath(content)}/verification-results/${id}`;
