export { guardTools, type ToolsGuardOptions } from '../adapters/ai-sdk/guard-tools.ts';
export { verifyAgent, type VerifyAgentOptions } from '../adapters/ai-sdk/verify-agent.ts';
export type { AgentReport } from '../adapters/agent-runs/types.ts';
