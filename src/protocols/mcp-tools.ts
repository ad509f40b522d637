import { isDeepStrictEqual } from 'node:util';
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
  /** It may only be called as a task. */
  needsTask?: true;
}

/** For a result of plain text, where its reader needs data. */
export const NO_STRUCTURED_CONTENT = atRoot(
  'no-structured-content',
  'is only text: the result has no structuredContent.',
  'Return structuredContent from the tool.',
);

/** One entry of a tool list. Undefined when it has no name. */
export function toolOf(entry: unknown): McpTool | undefined {
  const { name: given, inputSchema, outputSchema, execution } = asObject(entry);
  const name = asName(given);
  if (name === undefined) return undefined;
  const input = isSchema(inputSchema) ? inputSchema : true;
  return {
    name,
    inputSchema: input,
    ...(isSchema(outputSchema) && { outputSchema }),
    ...(asObject(execution).taskSupport === 'required' && { needsTask: true }),
  };
}

/** Any text is a cursor, the empty one too. */
function cursorAfter(page: unknown): string | undefined {
  const { nextCursor } = asObject(page);
  return typeof nextCursor === 'string' ? nextCursor : undefined;
}

/** For how long a page may be relied on, where its server says so. */
export function lifetimeOf(page: unknown): number | undefined {
  const { ttlMs } = asObject(page);
  return typeof ttlMs === 'number' ? Math.max(ttlMs, 0) : undefined;
}

function pagesOf(document: unknown): unknown[] {
  const resultOf = (each: unknown): unknown => asObject(each).result ?? each;
  const listed = resultOf(document);
  if (!Array.isArray(listed)) return [listed];
  const pages = listed.map(resultOf);
  return Array.isArray(asObject(pages[0]).tools) ? pages : [{ tools: listed }];
}

/** The entries of all the pages of a tool list, as the server wrote them. */
export function toolEntriesOf(document: unknown): unknown[] {
  return pagesOf(document).flatMap((page): unknown[] => {
    const { tools } = asObject(page);
    if (Array.isArray(tools)) return tools;
    throw new InputError('is not an MCP tool list: it has no "tools"');
  });
}

/** Whether the server has more pages than this tool list holds. */
export const isPartialList = (document: unknown): boolean =>
  cursorAfter(pagesOf(document).at(-1)) !== undefined;

const PARTIAL_LIST =
  'is only part of a tool list: it has a nextCursor. Give a list of all the pages.';

/**
 * The tools of a `tools/list` result, of its JSON-RPC response, of a list of such pages, or of the
 * bare list, by name. Pages that stop short of the last are refused, unless `mayBePartial`.
 */
export function parseToolList(
  document: unknown,
  { mayBePartial = false } = {},
): Map<string, McpTool> {
  const entries = toolEntriesOf(document);
  if (!mayBePartial && isPartialList(document)) throw new InputError(PARTIAL_LIST);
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
): Promise<{ tools: unknown[]; lifetimeMs: number | undefined }> {
  const pages: unknown[][] = [];
  let lifetimeMs: number | undefined;
  let cursor: string | undefined;
  do {
    if (pages.length === MAX_PAGES) throw fault('its list of tools does not end.');
    const { result, error } = await ask(cursor === undefined ? {} : { cursor });
    if (error !== undefined) throw fault(errorText(error));
    const tools = asList(asObject(result).tools);
    // Some servers write the empty cursor for none, and take it for the first page.
    if (cursor === '' && isDeepStrictEqual(tools, pages[0])) break;
    pages.push(tools);
    const own = lifetimeOf(result);
    if (own !== undefined) lifetimeMs = Math.min(own, lifetimeMs ?? own);
    cursor = cursorAfter(result);
  } while (cursor !== undefined);
  return { tools: pages.flat(), lifetimeMs };
}
