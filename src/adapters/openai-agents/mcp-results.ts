import type { MCPServer } from '@openai/agents';
import { asList, asObject } from '../../protocols/fields.ts';
import { isComposite, isObject } from '../../support/json.ts';
import { isContent, toolOutcome, type ToolOutcome } from '../../protocols/mcp-results.ts';

// The SDK gives guardrails an MCP result's list of content or, if that has one block, the block.
// Only the list carries `structuredContent` and `isError`, so it is noted as the server answers.

const listOfBlock = new WeakMap<object, unknown>();
const overheard = new WeakSet<MCPServer>();

export function overhearResults(server: MCPServer): void {
  if (overheard.has(server)) return;
  overheard.add(server);
  const method = server.callToolResult ? 'callToolResult' : 'callTool';
  const call = (server[method] as (...args: unknown[]) => Promise<unknown>).bind(server);
  Reflect.set(server, method, async (...args: unknown[]) => {
    const result = await call(...args);
    const [block] = asList(asObject(result).content ?? result);
    if (isObject(block)) listOfBlock.set(block, result);
    return result;
  });
}

/** What an MCP tool answered. Undefined when the output is not MCP's content. */
export function mcpOutcome(output: unknown, isFromMcp: boolean): ToolOutcome | undefined {
  const content = Array.isArray(output) ? output : [output];
  // An empty list is as likely a result of the agent's own.
  const isEmpty = content.length === 0 && !('structuredContent' in content);
  if (!isContent(content) || (isEmpty && !isFromMcp)) return undefined;
  const result = listOfBlock.get(content[0] as object) ?? output;
  const { structuredContent, isError } = Object(result) as Record<string, unknown>;
  const outcome = toolOutcome({ content, structuredContent, isError });
  // `getAllMcpTools` makes tools that look like the agent's own. Theirs is content that holds data.
  return isFromMcp || outcome.kind !== 'text' || isComposite(outcome.body) ? outcome : undefined;
}
