// The tools of a graph that is being verified: they answer what the test says, and do not run.

import { AsyncLocalStorage } from 'node:async_hooks';
import { asList, asName, asObject, dataOrText } from '../../protocols/fields.ts';
import { InputError } from '../../support/input-error.ts';
import type { AgentRun } from '../agent-runs/agent-run.ts';

/** What is used of a LangChain tool. */
export interface GraphTool {
  name: string;
  description?: string;
  schema?: unknown;
  invoke(input: never, config?: never): Promise<unknown>;
}

/** The tool calls of one run of a graph. */
export class ToolCalls {
  /** Set when a node starts a tool that has no stand-in, and so would really run. */
  stray: InputError | undefined;
  readonly run: AgentRun;
  readonly #from: string;
  readonly #seen = new Set<string>();

  constructor(from: string, run: AgentRun, input: unknown) {
    this.#from = from;
    this.run = run;
    for (const call of callsIn(input)) this.#isNew(call);
  }

  /** A call stands in the state when a model has made it, though no tool may ever get it. */
  noteUpdate(update: unknown): void {
    for (const call of callsIn(update)) this.note(call);
  }

  note(call: Record<string, unknown>): void {
    if (!this.#isNew(call)) return;
    const { name, args, id } = call;
    const written = call.isInvalid ? { text: String(args) } : { body: args };
    this.run.send(this.#from, String(name), { ...written, callId: asName(id) });
  }

  /** A node may run a tool that nobody has told us of. LangChain announces that in time to stop it. */
  readonly callbacks = {
    name: 'agent-pact',
    raiseError: true,
    awaitHandlers: true,
    handleToolStart: (tool: { id: string[] }, ...args: unknown[]): void => {
      const name = asName(args[5]) ?? String(tool.id.at(-1));
      if (isInKnownTool.getStore() || this.run.executes(name)) return;
      const fix = 'Give it in the option tools, or name it in execute.';
      throw (this.stray = new InputError(
        `A node calls the tool ${name}, which is in no ToolNode. ${fix}`,
      ));
    },
    handleLLMEnd: ({ generations }: { generations: unknown[][] }): void => {
      this.run.usages.push(asObject(asObject(generations[0]?.[0]).message).usage_metadata);
    },
    handleChatModelStart: (
      _: unknown,
      [messages = []]: { getType(): string; content: unknown }[][],
    ): void => {
      const system = messages.filter((each) => each.getType() === 'system');
      if (system.length > 0)
        this.run.instruct(this.#from, JSON.stringify(system.map(({ content }) => content)));
    },
  };

  #isNew({ id, name, args }: Record<string, unknown>): boolean {
    const key = JSON.stringify([id, name, args]);
    return !this.#seen.has(key) && !!this.#seen.add(key);
  }
}

const callsIn = (update: unknown): Record<string, unknown>[] =>
  Object.values(asObject(update))
    .flat()
    .map(asObject)
    .flatMap(({ tool_calls: calls, invalid_tool_calls: invalid }) => [
      ...asList(calls).map(asObject),
      ...asList(invalid).map((call) => ({ ...asObject(call), isInvalid: true })),
    ]);

export const currentCalls = new AsyncLocalStorage<ToolCalls>();
const isInKnownTool = new AsyncLocalStorage<true>();
const intercepted = new WeakSet<GraphTool>();

/** Changes the tool itself, since any node may hold it. Outside a verification it acts as before. */
export function intercept(tool: GraphTool): void {
  if (intercepted.has(tool)) return;
  intercepted.add(tool);
  // oxlint-disable-next-line typescript/unbound-method -- it is called on the tool or its stand-in
  const { invoke, name } = tool;

  tool.invoke = async (input: unknown, config) => {
    const calls = currentCalls.getStore();
    if (!calls) return invoke.call(tool, input as never, config);
    const { run } = calls;
    const isCall = asObject(input).type === 'tool_call';
    const call = isCall ? asObject(input) : { name, args: input };
    calls.note(call);
    // `_call` is what a tool's author writes. LangChain still parses, and wraps the result.
    const standIn = {
      _call: { value: async (args: unknown) => run.resultOf(name, args) },
      responseFormat: { value: 'content' },
    };
    const target = run.executes(name) ? tool : (Object.create(tool, standIn) as GraphTool);
    let output: unknown;
    await run.answer(asName(call.id), async () => {
      output = await isInKnownTool.run(true, () => invoke.call(target, input as never, config));
      const { content = output } = isCall ? asObject(output) : {};
      return typeof content === 'string' ? dataOrText(content) : content;
    });
    return output;
  };
}
