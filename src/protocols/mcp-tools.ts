import { atRoot } from '../model/finding.ts';
import { InputError } from '../support/input-error.ts';
import { isSchema } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { asList, asName, asObject, errorText } from './fields.ts';

const MAX_PAGES = 10_000;

export interface McpTool {
  name: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
}

/** For a result of plain text, where its reader needs data. */
export const NO_STRUCTURED_CONTENT = atRoot(
  'no-structured-content',
  'is only text: the result has no structuredContent.',
  'Return structuredContent from the tool.',
);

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

/** The entries of every page of a server's list. `ask` sends `tools/list` with these parameters. */
export async function listAllTools(
  ask: (params: { cursor?: string }) => Promise<Record<string, unknown>>,
  fault: (reason: string) => Error,
): Promise<unknown[]> {
  const pages: unknown[][] = [];
  let cursor: string | undefined;
  do {
    if (pages.length === MAX_PAGES) throw fault('its list of tools does not end.');
    const { result, error } = await ask(cursor === undefined ? {} : { cursor });
    if (error !== undefined) throw fault(errorText(error));
    pages.push(asList(asObject(result).tools));
    cursor = asName(asObject(result).nextCursor);
  } while (cursor !== undefined);
  return pages.flat();
}
