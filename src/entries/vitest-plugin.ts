export { agentPact } from '../adapters/vitest/plugin.ts';
