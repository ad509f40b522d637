import { InputError, within } from '../finding/input-error.ts';
import { type CheckOptions, createChecker } from '../schema/checker.ts';
import type { MessageSchema } from '../schema/types.ts';
import { andThen, once } from './eventually.ts';
import { libraryOf, type Side } from './library.ts';
import type { Eventually, Message, Parsed } from './types.ts';

/** A message with one schema. */
export function singleMessage(type: string, schema: unknown, allow: readonly string[]): Message {
  const library = libraryOf(schema);
  const exported = (side: Side): (() => MessageSchema) =>
    once(() => ({ ...library.export(side), ...(allow.length > 0 && { allow }) }));
  const [accepted, sent] = [exported('input'), exported('output')];
  const checker = once(() => within(`contract ${type}`, () => createChecker(accepted())));

  function parse(body: unknown, options?: CheckOptions): Eventually<Parsed> {
    return andThen(library.validate?.(body) ?? { value: body }, (result): Parsed => {
      const isTrusted = library.validate && !result.issues;
      const findings = checker()[isTrusted ? 'lookalikes' : 'check'](body, options);
      if (result.issues || findings.length > 0) return { ok: false, findings };
      return { ok: true, value: result.value };
    });
  }

  function refuseVersion(version: string | undefined): void {
    if (version === undefined) return;
    throw new InputError(`contract ${type} has no versions, so it has no version ${version}.`);
  }

  return {
    type,
    versions: [],
    accepted: (version) => (refuseVersion(version), accepted()),
    sent: (version) => (refuseVersion(version), sent()),
    versionOf: () => undefined,
    receive: parse,
    send: parse,
  };
}
