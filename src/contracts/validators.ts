import type { Contract, Message } from './types.ts';
import { canonicalJson } from '../support/canonical.ts';
import { toSchemaDocument } from '../schema/extension.ts';
import type { MessageSchema } from '../schema/types.ts';

const textOf = (schema: MessageSchema): string => canonicalJson(toSchemaDocument(schema));

/** The directions of these contracts that have this type, as a message, a request or a reply. */
export function messagesOfType(contracts: readonly Contract[], type: string): Message[] {
  return contracts
    .flatMap(({ message, response }) => (response ? [message, response] : [message]))
    .filter((each) => each.type === type);
}

/**
 * Those that export exactly this schema. Any other belongs to another receiver or to another
 * version of this one, and says nothing of its code.
 */
export function validatorsOf(messages: readonly Message[], expected?: MessageSchema): Message[] {
  return expected ? messages.filter((each) => textOf(each.accepted()) === textOf(expected)) : [];
}
