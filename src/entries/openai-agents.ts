export type { AgentGuardOptions } from '../adapters/openai-agents/agent-checks.ts';
export { guardAgent } from '../adapters/openai-agents/guard-agent.ts';
