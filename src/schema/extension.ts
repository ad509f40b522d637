import { shiftKindsAt } from '../model/shift.ts';
import type { Rule } from '../model/rule.ts';
import { isObject, type Json, type JsonObject } from '../support/json.ts';
import { refuseUnknownOptions } from '../support/options.ts';
import { listAt, nameAt, objectAt, wrongShape } from '../support/shape.ts';
import { isSchema, malformed, refuseNonSchema } from './keywords.ts';
import type { JsonSchema, Loss, MessageSchema, SchemaObject } from './types.ts';
import { withDigits } from './digits.ts';

export const NOTES_KEYWORD = 'x-agent-pact';

function lossAt(value: Json, pointer: string): Loss {
  const { path, kind, direction } = objectAt(value, pointer);
  if (typeof path !== 'string') throw wrongShape(`${pointer}/path`, 'a JSON Pointer');
  if (direction !== 'accepts-more' && direction !== 'accepts-less') {
    throw wrongShape(`${pointer}/direction`, 'accepts-more or accepts-less');
  }
  return { path, kind: nameAt(kind, `${pointer}/kind`), direction };
}

function ruleAt(value: unknown, pointer: string): Rule {
  if (typeof value === 'string') return { rule: nameAt(value, pointer) };
  if (!isObject(value)) throw wrongShape(pointer, 'a rule in CEL, or { rule, message, fix }');
  refuseUnknownOptions(pointer, value, ['rule', 'message', 'fix']);
  const { rule, message, fix } = value;
  return {
    rule: nameAt(rule, `${pointer}/rule`),
    ...(message !== undefined && { message: nameAt(message, `${pointer}/message`) }),
    ...(fix !== undefined && { fix: nameAt(fix, `${pointer}/fix`) }),
  };
}

/** A list of rules, each of which may be written as its expression alone. */
export const rulesAt = (value: unknown, pointer: string): Rule[] =>
  listAt(value, pointer).map((rule, index) => ruleAt(rule, `${pointer}/${index}`));

/** The export losses, allowed look-alikes and rules that `holder` keeps for a schema. */
export function schemaNotesAt(holder: JsonObject, pointer: string): Omit<MessageSchema, 'schema'> {
  const losses = listAt(holder.losses, `${pointer}/losses`).map((loss, index) =>
    lossAt(loss, `${pointer}/losses/${index}`),
  );
  const allow = listAt(holder.allow, `${pointer}/allow`).map((key, index) =>
    nameAt(key, `${pointer}/allow/${index}`),
  );
  const failOnShift = shiftKindsAt(holder.failOnShift, `${pointer}/failOnShift`);
  const rules = rulesAt(holder.rules, `${pointer}/rules`);
  return schemaNotes({ losses, allow, failOnShift, rules });
}

/** The losses, allowed look-alikes and rules of a schema, without empty lists. */
export function schemaNotes({
  losses,
  allow,
  failOnShift,
  rules,
}: Omit<MessageSchema, 'schema'>): Omit<MessageSchema, 'schema'> {
  return {
    ...(losses?.length ? { losses } : {}),
    ...(allow?.length ? { allow } : {}),
    ...(failOnShift?.length ? { failOnShift } : {}),
    ...(rules?.length ? { rules } : {}),
  };
}

/** Only the root's rules are read, and one further down must not go unchecked in silence. */
export function refuseInnerRules({ [NOTES_KEYWORD]: notes }: SchemaObject, pointer: string): void {
  if (!isObject(notes) || notes.rules === undefined) return;
  throw malformed(
    `${pointer}/${NOTES_KEYWORD}`,
    'has rules. Move them to the root of the schema, where self is the whole message.',
  );
}

/** Splits a schema document into the schema and what its `x-agent-pact` keyword holds. */
export function fromSchemaDocument(given: unknown): MessageSchema {
  if (!isSchema(given)) throw wrongShape('a schema', 'an object, true or false');
  const document = withDigits(given);
  if (typeof document === 'boolean') return { schema: document };
  refuseNonSchema(document);
  if (!(NOTES_KEYWORD in document)) return { schema: document };
  const { [NOTES_KEYWORD]: notes, ...schema } = document;
  const pointer = `/${NOTES_KEYWORD}`;
  return { schema, ...schemaNotesAt(objectAt(notes, pointer), pointer) };
}

export function toSchemaDocument({ schema, ...rest }: MessageSchema): JsonSchema {
  const notes = schemaNotes(rest);
  if (schema === false || Object.keys(notes).length === 0) return schema;
  return { ...(schema === true ? {} : schema), [NOTES_KEYWORD]: notes };
}
