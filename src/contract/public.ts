export { contract, type ContractOptions } from './contract.ts';
export { isContract } from './is-contract.ts';
export { loadSchema } from './load-schema.ts';
export type {
  CallContract,
  Contract,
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
