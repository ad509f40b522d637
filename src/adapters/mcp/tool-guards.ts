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
import type { Parties } from '../../protocols/message.ts';
import { type CallCheckpoints, callCheckpoints, type End, unlessMalformed } from '../checkpoint.ts';
import { checkOptions, ContractsByName } from '../options.ts';
import type { McpGuardOptions } from './options.ts';
import { Cache } from '../../support/cache.ts';

// A server without sessions makes a guard for each request. These let them share their checkers.
const readToolList = memoized((list: object) => within('toolList', () => parseToolList(list)));
const messagesOf = memoized(
  ({ name, inputSchema, outputSchema }: McpTool): (Message | undefined)[] =>
    [inputSchema, outputSchema].map((schema) =>
      schema === undefined ? undefined : within(name, () => schemaMessage(name, { schema })),
    ),
);

/** A result of plain text reaches the guard as undefined. */
function namingPlainText(result: Message): Message {
  const receive: Message['receive'] = (body, options) =>
    andThen(result.receive(body, options), (parsed) =>
      parsed.ok || body !== undefined ? parsed : { ok: false, findings: [NO_STRUCTURED_CONTENT] },
    );
  return { ...result, receive };
}

/** The guards of one connection's tools, from contracts or from what the server lists. */
export class ToolGuards {
  readonly #end: End;
  readonly #options: McpGuardOptions;
  readonly #contracts: ContractsByName;
  readonly #given: Map<string, McpTool> | undefined;
  readonly #listed = new Map<string, McpTool>();
  #guards = new Cache<string, CallCheckpoints>();

  constructor(end: End, options: McpGuardOptions) {
    const method = end === 'client' ? 'guardClient' : 'guardServer';
    checkOptions(method, options, ['client', 'server', 'toolList']);
    const { contracts, toolList } = options;
    this.#end = end;
    this.#options = options;
    this.#contracts = new ContractsByName(contracts);
    this.#given = toolList === undefined ? undefined : readToolList(Object(toolList) as object);
  }

  /** Whether a call of this tool can be judged without asking the server for its list. */
  knows(name: string): boolean {
    return this.#given !== undefined || this.#listed.has(name) || !!this.#contracts.get(name);
  }

  learn(entries: readonly unknown[]): void {
    for (const tool of entries.map(toolOf)) if (tool) this.#listed.set(tool.name, tool);
    this.#guards = new Cache();
  }

  forget(): void {
    this.#listed.clear();
    this.#guards = new Cache();
  }

  of(name: string, parties: Parties): CallCheckpoints {
    const key = `${parties.caller}\0${parties.callee}\0${name}`;
    let guards = this.#guards.get(key);
    if (guards) return guards;
    const contract = this.#contracts.get(name);
    const tool = (this.#given ?? this.#listed).get(name);
    const [input, output] =
      (tool && !contract?.response && unlessMalformed(() => messagesOf(tool))) || [];
    const result = contract?.response ?? output;
    const expected = [contract?.message ?? input, result && namingPlainText(result)];
    guards = callCheckpoints(name, parties, expected, this.#end, this.#options);
    this.#guards.set(key, guards);
    return guards;
  }
}
