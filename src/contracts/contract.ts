import { InputError, within } from '../support/input-error.ts';
import { refuseUnknownOptions, requireList } from '../support/options.ts';
import { once } from '../support/eventually.ts';
import { type ShiftKind, shiftKindsAt } from '../model/shift.ts';
import { hashOf } from './hash.ts';
import { failingOnShift } from './fail-on-shift.ts';
import { type GivenRules, placeRules } from './place-rules.ts';
import { readDefinition } from './read-definition.ts';
import type {
  CallContract,
  Contract,
  MessageContract,
  Schema,
  SchemaTypes,
  VersionedDefinition,
  VersionedTypes,
  Versions,
} from './types.ts';
import { withUnpairedWarning } from './unpaired.ts';

export interface ContractOptions {
  /** Keys that are not look-alikes: a bare key anywhere, or a JSON Pointer with `*` for any key. */
  allow?: readonly string[];
  /** What a message must meet beyond its schema, in CEL: `self.orderId == request.orderId`. */
  rules?: GivenRules;
  /** The kinds of shift that this receiver takes as errors, or true for all. */
  failOnShift?: boolean | readonly ShiftKind[];
}

/** A request or a response: a schema, or a one-way contract, which may have versions. */
type CallPart = Schema | MessageContract;

type PartTypes<Given> = Given extends MessageContract<infer Types> ? Types : SchemaTypes<Given>;

/** Keeps a faulty versioned or call definition from passing as a JSON Schema. */
type OnlySchema<Source> = Source extends { versions: unknown } | { request: unknown }
  ? never
  : Source;

/** A one-way message with several versions. A receiver gets each upgraded to the current one. */
export function contract<const All extends Versions, const Current extends keyof All>(
  type: string,
  definition: VersionedDefinition<All, Current>,
  options?: ContractOptions,
): MessageContract<VersionedTypes<All, Current>>;
/** A call: a request and its response. */
export function contract<const Request extends CallPart, const Response extends CallPart>(
  type: string,
  definition: { request: Request; response: Response },
  options?: ContractOptions,
): CallContract<PartTypes<Request>, PartTypes<Response>>;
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
  refuseUnknownOptions('contract', options ?? {}, ['allow', 'rules', 'failOnShift']);
  const { allow = [], rules } = options ?? {};
  requireList(`contract ${type}: allow`, allow);
  const parts = failingOnShift(
    within(`contract ${type}`, () => placeRules(readDefinition(type, definition, allow), rules)),
    shiftKindsAt(options?.failOnShift, `contract ${type}: failOnShift`),
  );
  const hash = once(() => hashOf([parts.message, parts.response ?? []].flat()));
  return Object.freeze({
    '~agentPact': 1,
    type,
    ...(parts.response
      ? { ...parts, response: withUnpairedWarning(parts.response) }
      : { ...parts, message: withUnpairedWarning(parts.message) }),
    get hash() {
      return hash();
    },
  });
}
