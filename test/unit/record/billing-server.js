import { z } from 'zod';

/** An MCP server with one tool, built with either major version of the SDK. */
export function billingServer(McpServer) {
  const server = new McpServer({ name: 'billing', version: '1' });
  const inputSchema = z.object({ sku: z.string(), dryRun: z.boolean().optional() });
  const outputSchema = z.object({ price: z.number() });
  server.registerTool('quote', { inputSchema, outputSchema }, () => ({
    content: [],
    structuredContent: { price: 1 },
  }));
  return server;
}

if (process.argv.includes('--stdio')) {
  const { McpServer } = await import('@modelcontextprotocol/sdk/server/mcp.js');
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await billingServer(McpServer).connect(new StdioServerTransport());
}
