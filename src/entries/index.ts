export type { Finding, Route } from '../finding/finding.ts';
export { InputError } from '../finding/input-error.ts';
export { hasFormat } from '../schema/formats.ts';
export { meetsSchema } from '../generate/zod/meets-schema.ts';
export type { Json } from '../finding/json.ts';
export type { JsonSchema, MessageSchema } from '../schema/types.ts';
export { contract, type ContractOptions } from '../contract/contract.ts';
export { isContract } from '../contract/is-contract.ts';
export { loadSchema } from '../contract/load-schema.ts';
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
} from '../contract/types.ts';
export type { ToolDefinition } from '../vendor/tool-definition.ts';
export type { Vendor } from '../vendor/vendors.ts';
export type { Agent } from '../guard/agent-types.ts';
export { createAgent } from '../guard/agent.ts';
export { forVendor, type VendorSchema } from '../guard/for-vendor.ts';
export type { GuardMode, GuardOptions } from '../guard/guard.ts';
export type {
  ToolCallOptions,
  Harness,
  HarnessOptions,
  HarnessTool,
  ToolOutcome,
  Refusal,
  ToolCall,
} from '../guard/harness-types.ts';
export { createHarness } from '../guard/harness.ts';
export { ContractViolation } from '../guard/violation.ts';
export type { Side, TrafficLine, TrafficMessage } from '../traffic/line.ts';
export type { Recorder, RecorderStats } from '../traffic/recorder.ts';
export { createRecorder, type RecorderOptions } from '../traffic/file-recorder.ts';
