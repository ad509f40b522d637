import { resultType } from '../finding/finding.ts';
import { InputError, within } from '../finding/input-error.ts';
import { isObject } from '../finding/json.ts';
import { canonicalHash } from '../schema/canonical.ts';
import { once } from './eventually.ts';
import { isStandardSchema } from './library.ts';
import { singleMessage } from './single-message.ts';
import type {
  CallContract,
  Contract,
  Message,
  MessageContract,
  Schema,
  SchemaTypes,
  VersionedDefinition,
  VersionedTypes,
  Versions,
} from './types.ts';
import { versionedMessage, type Versioning } from './versioned-message.ts';

export interface ContractOptions {
  /** Keys that are not look-alikes: a bare key anywhere, or a JSON Pointer with `*` for any key. */
  allow?: readonly string[];
}

/** Keeps a faulty versioned or call definition from passing as a JSON Schema. */
type OnlySchema<Source> = Source extends { versions: unknown } | { request: unknown }
  ? never
  : Source;

const has = (definition: unknown, key: string): definition is Record<string, unknown> =>
  isObject(definition) && !isStandardSchema(definition) && key in definition;

function messageOf(type: string, definition: unknown, allow: readonly string[]): Message {
  return has(definition, 'versions')
    ? versionedMessage(type, definition as unknown as Versioning, allow)
    : singleMessage(type, definition, allow);
}

/** A one-way message with several versions. A receiver gets each upgraded to the current one. */
export function contract<const All extends Versions, const Current extends keyof All>(
  type: string,
  definition: VersionedDefinition<All, Current>,
  options?: ContractOptions,
): MessageContract<VersionedTypes<All, Current>>;
/** A call: a request and its response. */
export function contract<const Request extends Schema, const Response extends Schema>(
  type: string,
  definition: { request: Request; response: Response },
  options?: ContractOptions,
): CallContract<SchemaTypes<Request>, SchemaTypes<Response>>;
/** A one-way message. */
export function contract<const Source extends Schema>(
  type: string,
  schema: Source & OnlySchema<Source>,
  options?: ContractOptions,
): MessageContract<SchemaTypes<Source>>;
export function contract(type: string, definition: unknown, options?: ContractOptions): Contract {
  if (typeof type !== 'string' || type === '') {
    throw new InputError("A contract's first argument is its type, such as 'billing.request'.");
  }
  const allow = options?.allow ?? [];
  const parts = within(`contract ${type}`, () =>
    has(definition, 'request')
      ? {
          kind: 'call' as const,
          message: messageOf(type, definition.request, allow),
          response: messageOf(resultType(type), definition.response, allow),
        }
      : { kind: 'message' as const, message: messageOf(type, definition, allow) },
  );
  const hash = once(() =>
    canonicalHash([
      type,
      ...[parts.message, parts.response].map((m) => [m?.accepted(), m?.sent()]),
    ]),
  );
  return Object.freeze({
    '~agentPact': 1,
    type,
    ...parts,
    get hash() {
      return hash();
    },
  });
}
