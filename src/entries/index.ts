export type { Finding } from '../model/finding.ts';
export { InputError } from '../support/input-error.ts';
export { hasFormat } from '../schema/formats.ts';
export { meetsSchema } from '../authoring/generate/zod/meets-schema.ts';
export type { Json } from '../support/json.ts';
export type { JsonSchema, MessageSchema } from '../schema/types.ts';
export { contract, type ContractOptions } from '../contracts/contract.ts';
export { isContract } from '../contracts/is-contract.ts';
export { loadSchema } from '../contracts/load-schema.ts';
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
} from '../contracts/types.ts';
export type { ToolDefinition } from '../protocols/vendors/tool-definition.ts';
export type { Vendor } from '../protocols/vendors/vendors.ts';
export type { Agent } from '../checks/guard/agent-types.ts';
export { createAgent } from '../checks/guard/agent.ts';
export { forVendor, type VendorSchema } from '../checks/guard/for-vendor.ts';
export type { GuardMode, GuardOptions } from '../checks/guard/guard.ts';
export type {
  ToolCallOptions,
  Harness,
  HarnessOptions,
  HarnessTool,
  ToolOutcome,
  Refusal,
  ToolCall,
} from '../checks/guard/harness-types.ts';
export { createHarness } from '../checks/guard/harness.ts';
export { ContractViolation } from '../checks/guard/violation.ts';
export type { Side, TrafficLine, TrafficMessage } from '../model/message.ts';
export type { Recorder, RecorderStats } from '../traffic/sinks/recorder.ts';
export { createRecorder, type RecorderOptions } from '../traffic/sinks/file-recorder.ts';
export type { Route } from '../model/route.ts';
export type { Eventually } from '../support/eventually.ts';
