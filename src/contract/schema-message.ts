import { InputError } from '../finding/input-error.ts';
import { createChecker } from '../schema/checker.ts';
import type { MessageSchema } from '../schema/types.ts';
import { asWritten } from './as-written.ts';
import type { Message } from './types.ts';

/** A message with no versions, from its two schemas and its one way of parsing. */
export function unversionedMessage(
  type: string,
  schemas: Record<'accepted' | 'sent', () => MessageSchema>,
  parse: Message['receive'],
): Message {
  const only = (schema: () => MessageSchema) => (version?: string) => {
    if (version === undefined) return schema();
    throw new InputError(`contract ${type} has no versions, so it has no version ${version}.`);
  };
  return {
    type,
    versions: [],
    accepted: only(schemas.accepted),
    sent: only(schemas.sent),
    versionOf: () => undefined,
    receive: parse,
    send: parse,
  };
}

/** A message that a JSON Schema alone describes. Throws an InputError when that is malformed. */
export function schemaMessage(type: string, schema: MessageSchema): Message {
  const checker = createChecker(schema);
  const parse: Message['receive'] = (body, options) => {
    const findings = checker.check(body, options);
    return findings.length === 0 ? { ok: true, value: body } : { ok: false, findings };
  };
  return {
    ...unversionedMessage(type, { accepted: () => schema, sent: () => schema }, parse),
    send: (body, options) => parse(asWritten(body), options),
  };
}
