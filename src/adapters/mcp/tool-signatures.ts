import { Cache } from '../../support/cache.ts';
import { andThen } from '../../support/eventually.ts';
import { schemaMessage } from '../../contracts/schema-message.ts';
import type { Message } from '../../contracts/types.ts';
import { obtain } from '../../support/lists.ts';
import { within } from '../../support/input-error.ts';
import { fromSchemaDocument } from '../../schema/extension.ts';
import { memoized } from '../../schema/nodes.ts';
import {
  isPartialList,
  type McpTool,
  NO_STRUCTURED_CONTENT,
  parseToolList,
  toolOf,
} from '../../protocols/mcp-tools.ts';
import type { Adapter, Signature } from '../adapter.ts';
import { unlessMalformed } from '../tool-schemas.ts';

// A server without sessions makes a guard for each request. These let them share their checkers.
const readToolList = memoized((list: object) => ({
  tools: within('toolList', () => parseToolList(list, { mayBePartial: true })),
  isWhole: !isPartialList(list),
}));
const knownTools = new Cache<string, McpTool>(1000);
const messagesOf = memoized(({ name, inputSchema, outputSchema }: McpTool) =>
  unlessMalformed(() => {
    const [input, output] = [inputSchema, outputSchema].map((schema) =>
      schema === undefined
        ? undefined
        : within(name, () => schemaMessage(name, fromSchemaDocument(schema))),
    );
    return { input, output };
  }),
);

/** For a result that is only text. It has no data to check, and is recorded with what it has. */
export function asPlainText(result: Message): Message {
  const receive: Message['receive'] = (_, options) =>
    andThen(result.receive(undefined, options), (parsed) =>
      parsed.ok ? parsed : { ok: false, findings: [NO_STRUCTURED_CONTENT] },
    );
  return { ...result, receive };
}

/** Before 2026-07-28 a list has no `ttlMs`, and a server without sessions cannot tell of a change. */
const DEFAULT_LIFETIME_MS = 60_000;

/** What the server last said of a name. */
interface Listing {
  /** Undefined when it has no such tool. */
  tool: McpTool | undefined;
  staleAt: number;
}

/** What one connection's tools take and give, from contracts or from what the server lists. */
export class ToolSignatures {
  readonly #adapter: Adapter;
  readonly #given: ReturnType<typeof readToolList> | undefined;
  #listed = new Cache<string, Listing>();

  constructor(adapter: Adapter, toolList: unknown) {
    this.#adapter = adapter;
    this.#given = toolList === undefined ? undefined : readToolList(Object(toolList) as object);
  }

  /** Whether a call of this tool can be judged without asking the server for its list. */
  knows(name: string): boolean {
    if (this.#given?.isWhole || this.#given?.tools.has(name)) return true;
    const listing = this.#listed.get(name);
    if (listing && Date.now() < listing.staleAt) return true;
    const { input, output } = this.#adapter.signature(name);
    // A contract without a response leaves the result to the listed schema, which must be fresh.
    return !!input && (!!output || !listing);
  }

  wasListed(name: string): boolean {
    return this.#listed.get(name)?.tool !== undefined;
  }

  /** Takes in some tools. If they are the whole list, `sought` is a name that may be missing from it. */
  learn(entries: readonly unknown[], lifetimeMs = DEFAULT_LIFETIME_MS, sought?: string): void {
    const staleAt = Date.now() + lifetimeMs;
    const tools = entries.flatMap((entry) => toolOf(entry) ?? []);
    for (const each of tools) {
      const tool = obtain(knownTools, JSON.stringify(each), () => each);
      this.#listed.set(tool.name, { tool, staleAt });
    }
    if (sought === undefined) return;
    const names = new Set(tools.map(({ name }) => name));
    for (const name of this.#listed.keys()) if (!names.has(name)) this.#listed.delete(name);
    if (!names.has(sought)) this.#listed.set(sought, { tool: undefined, staleAt });
  }

  forget(): void {
    this.#listed = new Cache();
  }

  /** In MCP a route's type is the tool's name, whichever contract covers it. */
  of(name: string): Signature {
    const tool = this.#given?.tools.get(name) ?? this.#listed.get(name)?.tool;
    const isCovered = this.#adapter.signature(name).output !== undefined;
    return {
      ...this.#adapter.signature(name, tool && !isCovered ? messagesOf(tool) : {}),
      type: name,
    };
  }
}
