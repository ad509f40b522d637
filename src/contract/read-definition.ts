import { resultType } from '../finding/finding.ts';
import { InputError, within } from '../finding/input-error.ts';
import { isObject } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { didYouMean } from '../finding/resemblance.ts';
import { fromSchemaDocument, schemaNotes } from '../schema/extension.ts';
import { forEachSubschema, isSchema } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { isContract } from './is-contract.ts';
import { libraryMessage } from './library-message.ts';
import { isStandardSchema } from './library.ts';
import { schemaMessage } from './schema-message.ts';
import type { Message } from './types.ts';
import { versionedMessage, type Versioning } from './versioned-message.ts';

type Parts =
  | { kind: 'message'; message: Message; response?: undefined }
  | { kind: 'call'; message: Message; response: Message };

const VERSIONED_KEYS = ['versions', 'current', 'discriminator', 'unversioned', 'upgrade'];
const CALL_KEYS = ['request', 'response'];

function hasAny(definition: unknown, keys: string[]): definition is Record<string, unknown> {
  const isPlain = isObject(definition) && !isStandardSchema(definition) && !isContract(definition);
  return isPlain && keys.some((key) => Object.hasOwn(definition, key));
}

function refuseOtherKeys(definition: object, keys: string[]): void {
  const stray = Object.keys(definition).find((key) => !keys.includes(key));
  if (stray === undefined) return;
  const hint = didYouMean(stray, keys) || ` Its keys are ${keys.join(', ')}.`;
  throw new InputError(`has the unknown key ${stray}.${hint}`);
}

/** Inside a JSON Schema, a library's schema would check little or nothing. */
function refuseLibrarySchemas(schema: JsonSchema, pointer: string): void {
  if (!isObject(schema)) return;
  const [key] = Object.entries(schema).find(([, value]) => isStandardSchema(value)) ?? [];
  const at = isStandardSchema(schema) ? pointer : key && childPointer(pointer, key);
  if (at)
    throw new InputError(
      `is a plain object with a library's schema at ${at}. Wrap the fields in z.object().`,
    );
  forEachSubschema(schema, pointer, refuseLibrarySchemas);
}

function readSchema(type: string, source: unknown, allow: readonly string[]): Message {
  if (isStandardSchema(source)) return libraryMessage(type, source, allow);
  if (source instanceof Promise)
    throw new InputError('has a promise for a schema. Await it first.');
  if (!isSchema(source)) {
    const fix = typeof source === 'string' ? ' Read a file with await loadSchema(file).' : '';
    throw new InputError(`needs a Zod schema, a Standard Schema or a JSON Schema.${fix}`);
  }
  const { schema, losses, allow: listed = [] } = fromSchemaDocument(source);
  const notes = schemaNotes({ losses, allow: [...listed, ...allow] });
  const message = schemaMessage(type, { schema, ...notes });
  refuseLibrarySchemas(schema, '');
  return message;
}

function readMessage(type: string, definition: unknown, allow: readonly string[]): Message {
  if (isContract(definition)) return { ...definition.message, type };
  if (!hasAny(definition, ['versions', 'current', 'upgrade']))
    return readSchema(type, definition, allow);
  refuseOtherKeys(definition, VERSIONED_KEYS);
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
  refuseOtherKeys(definition, CALL_KEYS);
  return {
    kind: 'call',
    message: within('request', () => readMessage(type, definition.request, allow)),
    response: within('response', () => readMessage(resultType(type), definition.response, allow)),
  };
}
