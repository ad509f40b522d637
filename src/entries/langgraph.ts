export { type GraphGuardOptions, guardGraph } from '../adapters/langgraph/guard-graph.ts';
