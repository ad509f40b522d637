import { InputError } from '../finding/input-error.ts';
import { isSchema } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { asName, asObject } from './fields.ts';

export interface McpTool {
  name: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
}

/** One entry of a tool list. Undefined when it has no name. */
export function toolOf(entry: unknown): McpTool | undefined {
  const { name: given, inputSchema, outputSchema } = asObject(entry);
  const name = asName(given);
  if (name === undefined) return undefined;
  const input = isSchema(inputSchema) ? inputSchema : true;
  return { name, inputSchema: input, ...(isSchema(outputSchema) && { outputSchema }) };
}

/** The tools of a `tools/list` result, of its JSON-RPC response, or of the bare list, by name. */
export function parseToolList(document: unknown): Map<string, McpTool> {
  const { result = document } = asObject(document);
  const { tools: entries = result } = asObject(result);
  if (!Array.isArray(entries)) throw new InputError('is not an MCP tool list: it has no "tools"');
  const tools = new Map<string, McpTool>();
  for (const [index, entry] of entries.entries()) {
    const tool = toolOf(entry);
    if (!tool) throw new InputError(`/tools/${index} has no name`);
    if (tools.has(tool.name)) throw new InputError(`lists the tool ${tool.name} twice`);
    tools.set(tool.name, tool);
  }
  return tools;
}
