import { andThen } from '../../contract/eventually.ts';
import { schemaMessage } from '../../contract/schema-message.ts';
import type { Contract, Message } from '../../contract/types.ts';
import { resultType } from '../../finding/finding.ts';
import { InputError, within } from '../../finding/input-error.ts';
import { refuseUnknownOptions } from '../../finding/unknown-options.ts';
import { createGuard, type Guard } from '../../guard/guard.ts';
import { memoized } from '../../schema/nodes.ts';
import {
  type McpTool,
  NO_STRUCTURED_CONTENT,
  parseToolList,
  toolOf,
} from '../../wire/mcp-tools.ts';
import type { Parties } from '../../wire/message.ts';
import { Recent } from '../../wire/recent.ts';
import type { End, McpGuardOptions } from './options.ts';

export interface ToolGuard {
  request: Guard;
  result: Guard;
}

const OPTIONS = [
  ...(['client', 'server', 'contracts', 'toolList'] as const),
  ...(['mode', 'onViolation', 'recorder', 'waivers', 'values', 'senderVersion'] as const),
] satisfies (keyof McpGuardOptions)[];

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
  readonly #contracts: Map<string, Contract>;
  readonly #given: Map<string, McpTool> | undefined;
  readonly #listed = new Map<string, McpTool>();
  #guards = new Recent<string, ToolGuard>();

  constructor(end: End, options: McpGuardOptions) {
    refuseUnknownOptions(end === 'client' ? 'guardClient' : 'guardServer', options, OPTIONS);
    const { contracts = [], toolList } = options;
    this.#end = end;
    this.#options = options;
    this.#contracts = new Map(contracts.map((contract) => [contract.type, contract]));
    this.#given = toolList === undefined ? undefined : readToolList(Object(toolList) as object);
    // A wrong setting is refused now, not at the first call.
    this.#create('', { caller: '', callee: '' });
  }

  /** Whether a call of this tool can be judged without asking the server for its list. */
  knows(name: string): boolean {
    return this.#given !== undefined || this.#contracts.has(name) || this.#listed.has(name);
  }

  learn(entries: readonly unknown[]): void {
    for (const tool of entries.map(toolOf)) if (tool) this.#listed.set(tool.name, tool);
    this.#guards = new Recent();
  }

  forget(): void {
    this.#listed.clear();
    this.#guards = new Recent();
  }

  of(name: string, parties: Parties): ToolGuard {
    const key = `${parties.caller}\0${parties.callee}\0${name}`;
    let guards = this.#guards.get(key);
    if (guards) return guards;
    try {
      guards = this.#create(name, parties, (this.#given ?? this.#listed).get(name));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      process.emitWarning(
        `agent-pact: a tool with a malformed schema is not guarded. ${error.message}`,
      );
      guards = this.#create(name, parties);
    }
    this.#guards.set(key, guards);
    return guards;
  }

  #create(type: string, { caller, callee }: Parties, tool?: McpTool): ToolGuard {
    const contract = this.#contracts.get(type);
    const [input, output] = tool && !contract?.response ? messagesOf(tool) : [];
    const result = contract?.response ?? output;
    // The relay needs the violation itself, to tell the other end why the message was dropped.
    const mode = this.#options.mode === 'drop' ? 'throw' : this.#options.mode;
    const setup = { ...this.#options, mode, raw: true };
    const isClient = this.#end === 'client';
    return {
      request: createGuard({ from: caller, to: callee, type }, contract?.message ?? input, {
        ...setup,
        side: isClient ? 'sender' : 'receiver',
      }),
      result: createGuard(
        { from: callee, to: caller, type: resultType(type) },
        result && namingPlainText(result),
        { ...setup, side: isClient ? 'receiver' : 'sender' },
      ),
    };
  }
}
