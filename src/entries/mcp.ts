export { expectTools } from '../adapters/mcp/expect-tools.ts';
export { guardClient, guardServer } from '../adapters/mcp/guard-transport.ts';
export type { McpGuardOptions } from '../adapters/mcp/relay.ts';
export type { Reliance, ToolUse } from '../adapters/mcp/tool-expectations.ts';
export type { McpTransport } from '../checks/verify/mcp/transport.ts';
