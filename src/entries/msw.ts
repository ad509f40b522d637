export { mockCalls, type MockedCalls, type RunOptions } from '../adapters/msw/mock-calls.ts';
export type { A2aOptions, HttpOptions, McpOptions } from '../adapters/msw/options.ts';
