import { InputError, within } from '../support/input-error.ts';
import { isObject, MAX_NESTING, nestsDeeperThan } from '../support/json.ts';
import { refuseUnknownOptions } from '../support/options.ts';
import { fromSchemaDocument, NOTES_KEYWORD, schemaNotes } from '../schema/extension.ts';
import { resolveSchema } from '../schema/resolve.ts';
import { compileRules } from '../schema/rules/rules.ts';
import type { JsonSchema } from '../schema/types.ts';
import { compileZod } from './compile-zod.ts';
import { isContract } from './is-contract.ts';
import { libraryMessage } from './library-message.ts';
import { isStandardSchema } from './library.ts';
import { plainSchema } from './plain-schema.ts';
import { schemaMessage } from './schema-message.ts';
import type { Message } from './types.ts';
import { versionedMessage, type Versioning } from './versioned-message.ts';
import { resultType } from '../model/route.ts';
import { withDigits } from '../schema/digits.ts';

export type Parts =
  | { kind: 'message'; message: Message; response?: undefined }
  | { kind: 'call'; message: Message; response: Message };

const VERSIONED_KEYS = ['versions', 'current', 'discriminator', 'unversioned', 'upgrade'];
const CALL_KEYS = ['request', 'response'];

function hasAny(definition: unknown, keys: string[]): definition is Record<string, unknown> {
  const isPlain = isObject(definition) && !isStandardSchema(definition) && !isContract(definition);
  return isPlain && keys.some((key) => Object.hasOwn(definition, key));
}

/** A contract does not change when its caller goes on to change the schema. */
const snapshot = (schema: JsonSchema): JsonSchema =>
  nestsDeeperThan(schema, MAX_NESTING)
    ? schema
    : (JSON.parse(JSON.stringify(withDigits(schema))) as JsonSchema);

function readSchema(type: string, source: unknown, allow: readonly string[]): Message {
  if (isStandardSchema(source)) {
    const message = libraryMessage(type, source, allow, compileZod);
    // Another library's own export may leave out a check without saying so.
    return { ...message, isExact: () => '_zod' in source && !message.accepted().losses?.length };
  }
  const {
    schema,
    allow: listed = [],
    ...notes
  } = fromSchemaDocument(snapshot(plainSchema(source)));
  const expected = { schema, ...schemaNotes({ ...notes, allow: [...listed, ...allow] }) };
  return { ...schemaMessage(type, expected), isExact: () => true };
}

function readMessage(type: string, definition: unknown, allow: readonly string[]): Message {
  if (isContract(definition)) {
    if (definition.kind === 'message') return { ...definition.message, type };
    throw new InputError(`is the call ${definition.type}. Give a schema or a one-way contract.`);
  }
  if (!hasAny(definition, ['versions', 'current', 'upgrade']))
    return readSchema(type, definition, allow);
  refuseUnknownOptions('its definition', definition, VERSIONED_KEYS);
  if (!isObject(definition.versions))
    throw new InputError('needs versions: a schema under each name.');
  const versions = Object.entries(definition.versions).map(([name, source]): [string, Message] => [
    name,
    within(`version ${name}`, () => readSchema(type, source, allow)),
  ]);
  return versionedMessage(type, {
    ...definition,
    versions: new Map(versions),
  } as unknown as Versioning);
}

/** Throws an InputError that says what is wrong with a definition. */
export function readDefinition(type: string, definition: unknown, allow: readonly string[]): Parts {
  if (!hasAny(definition, CALL_KEYS)) {
    return { kind: 'message', message: readMessage(type, definition, allow) };
  }
  refuseUnknownOptions('its definition', definition, CALL_KEYS);
  const message = within('request', () => readMessage(type, definition.request, allow));
  const response = within('response', () =>
    readMessage(resultType(type), definition.response, allow),
  );
  // The rules in a response's own schema meet the schema of their request only here.
  if (hasAny(definition.response, [NOTES_KEYWORD])) {
    const { schema, rules = [] } = response.accepted();
    compileRules(rules, resolveSchema(schema), resolveSchema(message.accepted().schema));
  }
  return { kind: 'call', message, response };
}
