import { atRoot } from '../model/finding.ts';
import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { didYouMean } from '../support/resemblance.ts';
import { type CheckOptions, createChecker } from '../schema/checker.ts';
import { schemaNotes } from '../schema/extension.ts';
import { unlistedValue } from '../schema/diagnosis/constraints.ts';
import { describeValues, show } from '../schema/diagnosis/fault.ts';
import type { MessageSchema } from '../schema/types.ts';
import { andThen, once, type Eventually } from '../support/eventually.ts';
import type { Message, Parsed, Refused } from './types.ts';
import {
  listedTags,
  rulesOfVersions,
  taggedSchema,
  unionOfVersions,
  UPGRADE,
  upgradeFailed,
  type VersionTag,
} from './version-schemas.ts';

type Upgrade = (old: unknown) => unknown;

export interface Versioning {
  versions: ReadonlyMap<string, Message>;
  current?: string | number;
  discriminator?: string;
  unversioned?: string | number;
  upgrade?: Record<string, Upgrade>;
}

interface MessageVersion {
  name: string;
  message: Message;
  tag: VersionTag;
  declaresTag: boolean;
  /** Absent for the current version. */
  upgrade?: Upgrade;
  accepted(): MessageSchema;
  sent(): MessageSchema;
}

function noSuchVersion(name: unknown, names: string[]): string {
  const hint = didYouMean(String(name), names) || ` It has ${names.join(', ') || 'none'}.`;
  return `has no version ${String(name)}.${hint}`;
}

function readVersions(given: Versioning, key: string): MessageVersion[] {
  const names = [...given.versions.keys()];
  if (given.current === undefined)
    throw new InputError(`needs current: one of ${names.join(', ')}.`);
  for (const name of [given.current, given.unversioned, ...Object.keys(given.upgrade ?? {})]) {
    const isKnown = name === undefined || names.includes(String(name));
    if (!isKnown) throw new InputError(noSuchVersion(name, names));
  }
  return [...given.versions].map(([name, message]) => {
    const upgrade = name === String(given.current) ? undefined : given.upgrade?.[name];
    if (name !== String(given.current) && typeof upgrade !== 'function') {
      throw new InputError(
        `needs upgrade.${name}: a function from ${name} to ${String(given.current)}.`,
      );
    }
    const isDefault = given.unversioned !== undefined && name === String(given.unversioned);
    const listed = listedTags(message.accepted().schema, key);
    if (!listed && !isDefault) {
      throw new InputError(
        `cannot recognise version ${name}, whose schema has no field ${key}. Declare that field, name another as the discriminator, or set unversioned to ${name}.`,
      );
    }
    const tag = { key, values: listed?.length ? listed : [name], isDefault };
    const accepted = once(() => taggedSchema(message.accepted(), tag));
    const sent = once(() => (isDefault ? message.sent() : taggedSchema(message.sent(), tag)));
    return { name, message, tag, declaresTag: !!listed, upgrade, accepted, sent };
  });
}

function indexByTag(versions: MessageVersion[]): Map<unknown, MessageVersion> {
  const byTag = new Map<unknown, MessageVersion>();
  for (const version of versions) {
    const { key, values, isDefault } = version.tag;
    for (const value of isDefault ? [...values, undefined] : values) {
      const rival = byTag.get(value)?.name;
      if (rival !== undefined) {
        throw new InputError(
          `cannot tell ${rival} from ${version.name}: both allow ${show(value)} as their ${key}.`,
        );
      }
      byTag.set(value, version);
    }
  }
  return byTag;
}

/** What an upgrade gives must pass the current version, so that version's lost rules apply to it too. */
function acceptedWithUpgrade(version: MessageVersion, current: MessageVersion): MessageSchema {
  const accepted = version.accepted();
  const { losses, rules = [] } = current.accepted();
  const lacksRule = rules.some(({ rule }) => !accepted.rules?.some((own) => own.rule === rule));
  if (version === current || !(losses || lacksRule)) return accepted;
  return { ...accepted, losses: [...(accepted.losses ?? []), UPGRADE] };
}

/** A message with several versions, each of which is a message of its own. */
export function versionedMessage(type: string, given: Versioning): Message {
  const { discriminator: key = 'version' } = given;
  const versions = readVersions(given, key);
  const names = versions.map(({ name }) => name);
  const byName = new Map(versions.map((version) => [version.name, version]));
  const byTag = indexByTag(versions);
  const current = named(String(given.current));
  const union = (schemaOf: (version: MessageVersion) => MessageSchema): MessageSchema => ({
    ...unionOfVersions(versions.map(schemaOf)),
    ...schemaNotes({ rules: rulesOfVersions(message, (name) => schemaOf(named(name))) }),
  });
  const accepted = once(() => union((version) => acceptedWithUpgrade(version, current)));
  const sent = once(() => union((version) => version.sent()));
  const tags = [...byTag.keys()].filter((tag) => tag !== undefined);
  const tagChecker = once(() =>
    createChecker({
      schema: { type: 'object', properties: { [key]: { enum: tags } }, required: [key] },
    }),
  );

  function named(name: string): MessageVersion {
    const version = byName.get(String(name));
    if (!version) throw new InputError(`contract ${type} ${noSuchVersion(name, names)}`);
    return version;
  }

  const claimedBy = (body: unknown): MessageVersion | undefined =>
    isObject(body) ? byTag.get(body[key]) : undefined;

  function unrecognised(body: unknown, options?: CheckOptions): Refused {
    const findings = tagChecker().check(body, options);
    if (!isObject(body) || body[key] === undefined) return { ok: false, findings };
    const unknown = unlistedValue(
      tags,
      body[key],
      'version',
      `${options?.reader ?? 'the receiver'} reads`,
    );
    return { ok: false, findings: findings.map((finding) => ({ ...finding, ...unknown })) };
  }

  function upgraded(
    { name, upgrade }: MessageVersion,
    old: Parsed,
    options?: CheckOptions,
  ): Eventually<Parsed> {
    if (!upgrade || !('value' in old)) return old;
    const earlier = old.ok ? [] : old.findings;
    let candidate: unknown;
    try {
      candidate = upgrade(old.value);
    } catch (cause) {
      return { ok: false, findings: [...earlier, upgradeFailed(name, 'threw.')], cause };
    }
    return andThen(current.message.receive(candidate, options), (parsed): Parsed => {
      if (parsed.ok) return old.ok ? parsed : { ...old, value: parsed.value };
      const failures = parsed.findings.map(({ path, message: what }) =>
        upgradeFailed(
          name,
          `gives a ${current.name} message in which ${path || 'the whole'} ${what}`,
        ),
      );
      return { ok: false, findings: [...earlier, ...failures], cause: parsed.cause };
    });
  }

  function otherThanNamed({ name, tag }: MessageVersion): Refused {
    const what = `is not ${name}, the version that the sender names.`;
    const fix = `Send ${describeValues(tag.values)}, or name the other version in the sender.`;
    const finding = { ...atRoot('wrong-version', what, fix), path: childPointer('', key) };
    return { ok: false, findings: [finding] };
  }

  const message: Message = {
    type,
    versions: names,
    current: current.name,
    discriminator: key,
    accepted: (name) => (name === undefined ? accepted() : named(name).accepted()),
    sent: (name) => (name === undefined ? sent() : named(name).sent()),
    versionOf: (body) => claimedBy(body)?.name,
    warningsOn: (body) => claimedBy(body)?.message.warningsOn?.(body) ?? [],
    receive(body, options) {
      const version = claimedBy(body);
      if (!version) return unrecognised(body, options);
      // A version that requires its field still reads the messages from before there was one.
      const fields = body as Record<string, unknown>;
      const lacksTag = fields[key] === undefined && version.declaresTag;
      const tagged = lacksTag ? { ...fields, [key]: version.tag.values[0] } : body;
      const parsed = version.message.receive(tagged, options);
      return version === current
        ? parsed
        : andThen(parsed, (old) => upgraded(version, old, options));
    },
    send(body, options) {
      const claimed = claimedBy(body);
      const version = options?.version === undefined ? claimed : named(options.version);
      if (!version) return unrecognised(body, options);
      const isMislabelled = claimed !== version && isObject(body) && body[key] !== undefined;
      if (isMislabelled) return otherThanNamed(version);
      const parsed = version.message.send(body, options);
      if (claimed === version) return parsed;
      // The field was left out: unless a default fills it, receivers would read another version.
      return andThen(parsed, (filled) =>
        filled.ok && claimedBy(filled.value) !== version ? otherThanNamed(version) : filled,
      );
    },
  };
  return message;
}
