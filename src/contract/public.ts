export type { Json } from '../finding/json.ts';
export type { JsonSchema, MessageSchema } from '../schema/types.ts';
export { contract, type ContractOptions } from './contract.ts';
export { isContract } from './is-contract.ts';
export { loadSchema } from './load-schema.ts';
export type {
  CallContract,
  Contract,
  Eventually,
  Message,
  MessageContract,
  MessageTypes,
  Parsed,
  Received,
  ReceivedResponse,
  SchemaTypes,
  Sendable,
  SendableResponse,
  VersionedTypes,
} from './types.ts';
