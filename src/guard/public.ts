export type { ToolDefinition } from '../vendor/tool-definition.ts';
export type { Vendor } from '../vendor/vendors.ts';
export type { Agent } from './agent-types.ts';
export { createAgent } from './agent.ts';
export { forVendor, type VendorSchema } from './for-vendor.ts';
export type { GuardMode, GuardOptions } from './guard.ts';
export type {
  CallOptions,
  Harness,
  HarnessOptions,
  HarnessTool,
  Outcome,
  Refusal,
  ToolCall,
} from './harness-types.ts';
export { createHarness } from './harness.ts';
export { ContractViolation } from './violation.ts';
