// What the nodes of a graph may write to its state, and what a contract makes of it.

import { schemaMessage } from '../../contracts/schema-message.ts';
import type { Message } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import { asObject } from '../../protocols/fields.ts';
import { checkerOf } from '../../schema/checker.ts';
import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { mentionedFields, withInPlace } from '../../schema/nodes.ts';
import type { SchemaObject } from '../../schema/types.ts';
import { andThen } from '../../support/eventually.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { didYouMean, foldName } from '../../support/resemblance.ts';

const fieldsOf = (expected: Message): string[] =>
  mentionedFields(withInPlace([checkerOf(expected.accepted()).root]));

/**
 * LangGraph checks the values of the keys that it knows, and loses the other keys in silence. That
 * matters for a key that looks like a known one, and for one that the next node's contract expects.
 */
export function stateMessage(
  channels: object,
  readers: readonly Message[] = [],
  types: SchemaObject = {},
): Message {
  const keys = Object.keys(channels);
  const lost = [...new Set(readers.flatMap(fieldsOf))].filter((field) => !keys.includes(field));
  const typed = new Map(Object.entries(asObject(types.properties)));
  const properties = Object.fromEntries(
    [...keys, ...lost].map((key) => [key, typed.get(key) ?? true]),
  );
  const schema = { ...types, properties } as SchemaObject;
  if (lost.length === 0) return schemaMessage('', { schema });
  const message = schemaMessage('', {
    schema: { ...schema, propertyNames: { not: { enum: lost } } },
  });
  const reworded = (found: Finding): Finding =>
    found.code === 'invalid-key' && lost.some((key) => found.path === childPointer('', key))
      ? {
          ...found,
          message: 'is no key of the state, so the next node would not get it.',
          fix: 'Add it to the state.',
        }
      : found;
  return {
    ...message,
    receive: (...given) =>
      andThen(message.receive(...given), (parsed) =>
        parsed.ok ? parsed : { ...parsed, findings: parsed.findings.map(reworded) },
      ),
  };
}

/** The state is shared, so the keys that a closed contract leaves out belong to other nodes. */
export function partFor(expected: Message | undefined, state: unknown): unknown {
  if (!expected || !isObject(state)) return state;
  const findings = checkerOf(expected.accepted()).check(state);
  const fields = fieldsOf(expected);
  if (fields.length === 0) return state;
  const isRenamed = (key: string): boolean =>
    findings.some(
      ({ code, path }) =>
        code.match(/^(lookalike|renamed)-field$/) && path === childPointer('', key),
    );
  return Object.fromEntries(
    Object.entries(state).filter(([key]) => fields.includes(key) || isRenamed(key)),
  );
}

/** For a node that only plain edges reach, and that is therefore never handed more than the state. */
export function requireReadable(node: string, expected: Message, channels: object): void {
  const keys = Object.keys(channels);
  // A state that is a single value has this one channel.
  if (keys.includes('__root__')) return;
  const refuse = (reason: string): never => {
    throw new InputError(
      `The contract of ${node} can never apply: only plain edges reach that node, so it reads the state, and ${reason}`,
    );
  };
  const { types, required } = MergedSchema.NONE.and(checkerOf(expected.accepted()).root);
  if (!types.includes('object')) refuse('the contract describes no object.');
  // A key that only looks like the field is told when it is read, with its fix.
  const isAbsent = (field: string): boolean =>
    !keys.some((key) => foldName(key) === foldName(field));
  const fields = fieldsOf(expected);
  const absent = [...required].find(isAbsent) ?? (fields.every(isAbsent) ? fields[0] : undefined);
  if (absent !== undefined) refuse(`that has no ${absent}.${didYouMean(absent, keys)}`);
}
