import { InputError } from '../support/input-error.ts';
import { checkerOf } from '../schema/checker.ts';
import { warningsOn } from '../schema/diagnosis/diagnose.ts';
import type { MessageSchema } from '../schema/types.ts';
import { asWritten } from './as-written.ts';
import type { Message } from './types.ts';

export type Unversioned = Record<'accepted' | 'sent', () => MessageSchema> &
  Pick<Message, 'receive' | 'send'>;

/** A message with no versions, from its two schemas and its two checks. */
export function unversionedMessage(
  type: string,
  { accepted, sent, receive, send }: Unversioned,
): Message {
  const only = (schema: () => MessageSchema) => (version?: string) => {
    if (version === undefined) return schema();
    throw new InputError(`contract ${type} has no versions, so it has no version ${version}.`);
  };
  return {
    type,
    versions: [],
    accepted: only(accepted),
    sent: only(sent),
    versionOf: () => undefined,
    receive,
    send,
  };
}

/** A message that a JSON Schema alone describes. Throws an InputError when that is malformed. */
export function schemaMessage(type: string, schema: MessageSchema): Message {
  const checker = checkerOf(schema);
  const receive: Message['receive'] = (body, options) => {
    const findings = checker.check(body, options);
    return findings.length === 0 ? { ok: true, value: body } : { ok: false, findings };
  };
  const send: Message['send'] = (body, options) => receive(asWritten(body), options);
  return {
    ...unversionedMessage(type, { accepted: () => schema, sent: () => schema, receive, send }),
    warningsOn: (body) => warningsOn(checker.root, body),
  };
}
