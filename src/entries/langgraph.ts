export { type GraphGuardOptions, guardGraph } from '../adapters/langgraph/guard-graph.ts';
export { verifyGraph, type VerifyGraphOptions } from '../adapters/langgraph/verify-graph.ts';
export type { AgentReport } from '../adapters/agent-runs/types.ts';
