import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { XStatic } from 'typebox/schema';
import type { Finding } from '../model/finding.ts';
import type { CheckOptions } from '../schema/checker.ts';
import type { JsonSchema, MessageSchema } from '../schema/types.ts';
import type { Eventually } from '../support/eventually.ts';

export interface Refused {
  ok: false;
  findings: Finding[];
  /** What a refinement, a transform or an upgrade threw. */
  cause?: unknown;
  /** The parsed message, where its own library took it. */
  value?: unknown;
}

export type Parsed<Value = unknown> = { ok: true; value: Value } | Refused;

interface SendOptions extends CheckOptions {
  /** The version to send. Without it, the body's own version field decides. */
  version?: string;
}

/** One direction of a contract: a one-way message, or the request or the response of a call. */
export interface Message<Received = unknown> {
  /** The contract's type, with `.result` after it for a response. */
  readonly type: string;
  /** Empty when the message has no versions. */
  readonly versions: readonly string[];
  readonly current?: string;
  /** The field that tells the versions apart. */
  readonly discriminator?: string;
  /** What a receiver accepts: the input side, of every version or of the one named. */
  accepted(version?: string): MessageSchema;
  /** What a sender transmits: the output side, of every version or of the one named. */
  sent(version?: string): MessageSchema;
  /** The version that a body claims to be, if the contract has it. */
  versionOf(body: unknown): string | undefined;
  /** Checks a body with the contract's own validator, and gives it parsed and upgraded. */
  receive: (body: unknown, options?: CheckOptions) => Eventually<Parsed<Received>>;
  /** Checks a body with the contract's own validator, and gives what is to be transmitted. */
  send: (body: unknown, options?: SendOptions) => Eventually<Parsed>;
  /** Whether `receive` takes every body that meets the schema and the rules of `accepted()`. */
  isExact?: () => boolean;
  /** What its JSON Schema accepts in a body, and stricter validators of that schema would not. */
  warningsOn?: (body: unknown) => Finding[];
}

/** Before 3.24, Zod is no Standard Schema. */
interface Zod3Schema {
  _input: unknown;
  _output: unknown;
  safeParse: (body: unknown) => unknown;
}

export type LibrarySchema = StandardSchemaV1 | Zod3Schema;

/** Zod, another Standard Schema, or a plain JSON Schema. */
export type Schema = LibrarySchema | JsonSchema;

type FromJsonSchema<Source> = Source extends boolean | object
  ? string extends keyof Source
    ? unknown
    : XStatic<Source>
  : unknown;

type TypeOf<Source, Side extends 'input' | 'output'> = Source extends StandardSchemaV1
  ? NonNullable<Source['~standard']['types']>[Side]
  : Source extends Zod3Schema
    ? Source[`_${Side}`]
    : FromJsonSchema<Source>;

type InputOf<Source> = TypeOf<Source, 'input'>;
export type OutputOf<Source> = TypeOf<Source, 'output'>;

export type Versions = Record<string | number, Schema>;

type Upgrades<All extends Versions, Current extends keyof All> = {
  [Old in Exclude<keyof All, Current>]: (
    old: OutputOf<All[Old]>,
  ) => InputOf<All[Current]> | KeepingLiterals<All>;
};

export type VersionedDefinition<All extends Versions, Current extends keyof All> = {
  versions: All;
  current: Current;
  /** The field that tells the versions apart. The default is `version`. */
  discriminator?: string;
  /** The version of a message that lacks that field. */
  unversioned?: NoInfer<keyof All>;
} & ([Exclude<keyof All, Current>] extends [never]
  ? { upgrade?: Record<string, never> }
  : { upgrade: NoInfer<Upgrades<All, Current>> });

/** What the compiler knows of one direction of a contract. */
export interface MessageTypes {
  /** What a sender may hand in, in any version. */
  input: unknown;
  /** What a sender transmits, in any version. */
  output: unknown;
  /** What a receiver's handler gets. */
  received: unknown;
  versions: object;
}

export interface SchemaTypes<Source> {
  input: InputOf<Source>;
  output: OutputOf<Source>;
  received: OutputOf<Source>;
  versions: Record<never, never>;
}

export interface VersionedTypes<All extends Versions, Current extends keyof All> {
  input: InputOf<All[keyof All]>;
  output: OutputOf<All[keyof All]>;
  received: OutputOf<All[Current]>;
  versions: { [Name in keyof All as `${Name & (string | number)}`]: SchemaTypes<All[Name]> };
}

interface ContractBase<Types extends MessageTypes> {
  /** Marks a contract, whichever copy of this package made it. */
  readonly '~agentPact': 1;
  /** For the compiler only. */
  readonly '~types'?: Types;
  readonly type: string;
  /** SHA-256, in hex, of the type and the schemas in canonical form. */
  readonly hash: string;
  /** The one-way message, or the request of a call. */
  readonly message: Message<Types['received']>;
}

export interface MessageContract<
  Types extends MessageTypes = MessageTypes,
> extends ContractBase<Types> {
  readonly kind: 'message';
  readonly response?: undefined;
}

export interface CallContract<
  Request extends MessageTypes = MessageTypes,
  Response extends MessageTypes = MessageTypes,
> extends ContractBase<Request> {
  readonly kind: 'call';
  /** For the compiler only. */
  readonly '~responseTypes'?: Response;
  readonly response: Message<Response['received']>;
}

export type Contract = MessageContract | CallContract;

/** What a handler gets: the message or request, parsed and upgraded. */
export type Received<Of extends Contract> = NonNullable<Of['~types']>['received'];

/** What a sender hands in: the message or request, in any version. */
export type Sendable<Of extends Contract> = NonNullable<Of['~types']>['input'];

/** What a caller gets back: the response, parsed and upgraded. */
export type ReceivedResponse<Of extends Contract> = Of extends CallContract
  ? NonNullable<Of['~responseTypes']>['received']
  : never;

/** What the handler of a call returns. */
export type SendableResponse<Of extends Contract> = Of extends CallContract
  ? NonNullable<Of['~responseTypes']>['input']
  : never;

type Literals = '' | 0 | true | Literals[] | { [key: string]: Literals };

/**
 * Always `never`. While `All` is still being inferred, it keeps the compiler from widening the 'v2'
 * that an upgrade returns to `string`, as it does in a function whose parameter is annotated.
 */
type KeepingLiterals<All> = [All] extends [never] ? Literals : never;
