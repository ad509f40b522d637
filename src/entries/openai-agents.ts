export type { AgentGuardOptions } from '../adapters/openai-agents/agent-checks.ts';
export { guardAgent } from '../adapters/openai-agents/guard-agent.ts';
export { verifyAgent } from '../adapters/openai-agents/verify-agent.ts';
export type { AgentReport } from '../adapters/agent-runs/types.ts';
export type { VerifyAgentOptions } from '../adapters/openai-agents/run-copies.ts';
