export { contract, type ContractOptions } from './contract.ts';
export { isContract } from './is-contract.ts';
export type {
  CallContract,
  Contract,
  Message,
  MessageContract,
  Parsed,
  Received,
  ReceivedResponse,
  Sendable,
  SendableResponse,
} from './types.ts';
