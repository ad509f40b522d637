// The short forms in which resources stand inside one another.

import type { StoredPact, Ref, Version, VersionName } from '../model.ts';
import { pacticipantPath, pactPath, refPath, versionPath } from '../paths.ts';
import { type Exchange, type Link, link } from './context.ts';

export const pactName = ({ content, versionNumber }: StoredPact): string =>
  `Pact between ${content.consumer} (${versionNumber}) and ${content.provider}`;

export const pactLink = (c: Exchange, pact: StoredPact): Link =>
  link(c, pactPath(pact.content, pact.versionNumber), pactName(pact), 'Pact');

export const pacticipantLink = (c: Exchange, name: string): Link =>
  link(c, pacticipantPath(name), name);

export const versionLink = (c: Exchange, version: VersionName): Link =>
  link(c, versionPath(version), version.number);

export const shortPacticipant = (c: Exchange, name: string): object => ({
  name,
  _links: { self: pacticipantLink(c, name) },
});

export const shortVersion = (c: Exchange, version: VersionName): object => ({
  number: version.number,
  _links: { self: versionLink(c, version) },
});

export function shortRefs(c: Exchange, version: Version, kind: Ref['kind']): { name: string }[] {
  return version.refs
    .filter((ref) => ref.kind === kind)
    .map((ref) => ({
      name: ref.name,
      latest: ref.isHead,
      _links: { self: link(c, refPath(version, ref), ref.name) },
    }));
}
