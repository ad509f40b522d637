import { andThen } from '../../support/eventually.ts';
import { schemaMessage } from '../../contracts/schema-message.ts';
import type { Message } from '../../contracts/types.ts';
import { within } from '../../support/input-error.ts';
import { memoized } from '../../schema/nodes.ts';
import {
  type McpTool,
  NO_STRUCTURED_CONTENT,
  parseToolList,
  toolOf,
} from '../../protocols/mcp-tools.ts';
import type { Adapter, Signature } from '../adapter.ts';
import { unlessMalformed } from '../tool-schemas.ts';

// A server without sessions makes a guard for each request. These let them share their checkers.
const readToolList = memoized((list: object) => within('toolList', () => parseToolList(list)));
const messagesOf = memoized(({ name, inputSchema, outputSchema }: McpTool) =>
  unlessMalformed(() => {
    const [input, output] = [inputSchema, outputSchema].map((schema) =>
      schema === undefined ? undefined : within(name, () => schemaMessage(name, { schema })),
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

/** What one connection's tools take and give, from contracts or from what the server lists. */
export class ToolSignatures {
  readonly #adapter: Adapter;
  readonly #given: Map<string, McpTool> | undefined;
  readonly #listed = new Map<string, McpTool>();

  constructor(adapter: Adapter, toolList: unknown) {
    this.#adapter = adapter;
    this.#given = toolList === undefined ? undefined : readToolList(Object(toolList) as object);
  }

  /** Whether a call of this tool can be judged without asking the server for its list. */
  knows(name: string): boolean {
    return !!this.#given || this.#listed.has(name) || !!this.#adapter.signature(name).input;
  }

  learn(entries: readonly unknown[]): void {
    for (const tool of entries.map(toolOf)) if (tool) this.#listed.set(tool.name, tool);
  }

  forget(): void {
    this.#listed.clear();
  }

  /** In MCP a route's type is the tool's name, whichever contract covers it. */
  of(name: string): Signature {
    const tool = (this.#given ?? this.#listed).get(name);
    const isCovered = this.#adapter.signature(name).output !== undefined;
    return {
      ...this.#adapter.signature(name, tool && !isCovered ? messagesOf(tool) : {}),
      type: name,
    };
  }
}
