export type { Agent } from './agent-types.ts';
export { createAgent } from './agent.ts';
export type { GuardMode, GuardOptions } from './guard.ts';
export { ContractViolation } from './violation.ts';
