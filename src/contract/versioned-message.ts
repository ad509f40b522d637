import { InputError } from '../finding/input-error.ts';
import { isObject } from '../finding/json.ts';
import { createChecker } from '../schema/checker.ts';
import { resolveSchema } from '../schema/resolve.ts';
import { andThen } from './eventually.ts';
import { singleMessage } from './single-message.ts';
import type { Message, Parsed } from './types.ts';
import { fieldNodes, listedTags, unionOfVersions } from './version-schemas.ts';

export interface Versioning {
  versions: Record<string, unknown>;
  current: string;
  discriminator?: string;
  unversioned?: string;
  upgrade?: Record<string, (old: unknown) => unknown>;
}

export function versionedMessage(
  type: string,
  given: Versioning,
  allow: readonly string[],
): Message {
  const { current, discriminator = 'version', unversioned, upgrade } = given;
  const all = new Map(
    Object.entries(given.versions).map(([name, each]) => [name, singleMessage(type, each, allow)]),
  );
  const byTag = new Map<unknown, string | undefined>([[undefined, unversioned]]);
  for (const [name, message] of all) {
    const fields = fieldNodes(resolveSchema(message.accepted().schema), discriminator);
    for (const tag of [name, ...listedTags(fields)]) byTag.set(tag, name);
  }
  function named(version: string): Message {
    const message = all.get(version);
    if (message) return message;
    throw new InputError(`contract ${type} has no version ${version}.`);
  }
  const accepted = unionOfVersions([...all.values()].map((each) => each.accepted()));
  const sent = unionOfVersions([...all.values()].map((each) => each.sent()));
  const versionOf = (body: unknown): string | undefined =>
    isObject(body) ? byTag.get(body[discriminator]) : undefined;
  const unknown = (body: unknown): Parsed => ({
    ok: false,
    findings: createChecker(accepted).check(body),
  });
  return {
    type,
    versions: [...all.keys()],
    current,
    discriminator,
    accepted: (version) => (version === undefined ? accepted : named(version).accepted()),
    sent: (version) => (version === undefined ? sent : named(version).sent()),
    versionOf,
    receive(body, options) {
      const version = versionOf(body);
      if (version === undefined) return unknown(body);
      return andThen(named(version).receive(body, options), (parsed) =>
        parsed.ok && version !== current
          ? named(current).receive(upgrade?.[version]?.(parsed.value), options)
          : parsed,
      );
    },
    send(body, options) {
      const version = options?.version ?? versionOf(body);
      return version === undefined ? unknown(body) : named(version).send(body, options);
    },
  };
}
