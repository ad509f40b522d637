import type { TrafficMessage } from '../../model/message.ts';
import { resultType } from '../../model/route.ts';
import { errorType } from '../../protocols/message.ts';
import { messageOf } from '../../support/input-error.ts';
import type { AgentRunOptions, Outlet } from './types.ts';

/** What a tool answers when the test has given it no result. */
const NO_RESULT = { ok: true };

export type ToolOptions = Pick<AgentRunOptions<unknown>, 'results' | 'execute'>;

export const isExecuted = ({ execute = [], results = {} }: ToolOptions, tool: string): boolean =>
  execute.includes(tool) || (execute.includes('*') && !Object.hasOwn(results, tool));

/** A message as the agent made it, before the framework parsed it. */
export interface WrittenMessage {
  body?: unknown;
  /** In place of `body`, what a model wrote that is not JSON. */
  text?: string;
  callId?: string | undefined;
  /** The nulls that were left out of `body`, and that may have been values. */
  inDoubt?: readonly string[] | undefined;
}

export interface SentMessage extends WrittenMessage {
  outlet: Outlet;
  /** Set when the framework's own parser refused it. */
  refusal?: { error: unknown };
}

/** One run of an agent on one prompt: what it sent, and all that was said. */
export class AgentRun {
  readonly sent: SentMessage[] = [];
  readonly trajectory: TrafficMessage[] = [];
  /** The tools that were called and do not exist. */
  readonly unknownTools = new Set<string>();
  /** As each response of a model told it. */
  readonly usages: unknown[] = [];
  readonly signal: AbortSignal;
  readonly #outlets: readonly Outlet[];
  readonly #options: ToolOptions;
  /** The prompt and the results, which an agent that takes over gets to read. */
  readonly #history: unknown[] = [];

  constructor(outlets: readonly Outlet[], options: ToolOptions, signal: AbortSignal) {
    this.#outlets = outlets;
    this.#options = options;
    this.signal = signal;
  }

  prompt(to: string, body: unknown): void {
    this.#history.push(body);
    this.trajectory.push({ from: 'user', to, type: 'user.message', body });
  }

  /** Instructions can hold values too, such as the id of the customer. */
  instruct(to: string, body: unknown): void {
    const message = { from: 'system', to, type: 'system.message', body };
    const last = this.trajectory.findLast((each) => each.from === 'system' && each.to === to);
    if (body && last?.body !== body) this.trajectory.push(message);
  }

  send(from: string, name: string, written: WrittenMessage): void {
    const outlet = this.#outlets.find((each) => each.from === from && each.name === name);
    if (!outlet) return void this.unknownTools.add(name);
    const { to, type, kind } = outlet;
    const { text, body = text, callId, inDoubt } = written;
    this.sent.push({ ...written, outlet });
    this.trajectory.push({ from, to, type, body, callId, redacted: inDoubt });
    if (kind !== 'handoff') return;
    this.trajectory.push({ from: 'history', to, type: 'history', body: [...this.#history] });
  }

  /** The framework refused this call or, without an id, the last message. */
  refuse(callId: string | undefined, error?: unknown): void {
    const sent = this.#find(callId);
    if (sent) sent.refusal = { error };
    this.#reply(callId, errorType, 'The arguments were refused.');
  }

  executes(tool: string): boolean {
    return isExecuted(this.#options, tool);
  }

  /** What the test gives as a tool's result. */
  resultOf(tool: string, input: unknown): unknown {
    const { results = {} } = this.#options;
    const given = Object.hasOwn(results, tool) ? results[tool] : NO_RESULT;
    return typeof given === 'function' ? given(input) : structuredClone(given);
  }

  /** Notes the result of a call, or its failure, and hands that on. */
  async answer<Result>(callId: string | undefined, work: () => Result): Promise<Awaited<Result>> {
    try {
      const result = await work();
      this.#history.push(result);
      this.#reply(callId, resultType, result);
      return result;
    } catch (error) {
      this.#reply(callId, errorType, messageOf(error));
      throw error;
    }
  }

  #find(callId: string | undefined): SentMessage | undefined {
    return this.sent.findLast((each) => callId === undefined || each.callId === callId);
  }

  #reply(callId: string | undefined, typeOf: (type: string) => string, body: unknown): void {
    const { outlet } = this.#find(callId) ?? {};
    if (outlet?.kind !== 'tool') return;
    const { from, to, type } = outlet;
    this.trajectory.push({ from: to, to: from, type: typeOf(type), body, callId });
  }
}

/** What an adapter makes of an agent. */
export interface RunnableAgent<Prompt> {
  /** Of the agent that gets the prompts. */
  name: string;
  outlets: Outlet[];
  /** Tools that cannot be given a result. They are left out unless they may be executed. */
  hostedTools?: string[];
  /** `execute` may name tools that are not among the outlets. */
  hasUnseenTools?: true;
  /** What the agent itself shows of its behaviour, such as its instructions, for the fingerprint. */
  identity?: unknown;
  /** What each run is handed beside its prompt. It is part of the fingerprint, and need not be JSON. */
  settings: unknown;
  /** For the report. */
  notices?: string[];
  /** Runs the agent once, and tells `run` what it sends. */
  run(prompt: Prompt, run: AgentRun): Promise<unknown>;
  /** Whether the framework ends a run with this error when it refuses a message. */
  isRefusal(error: Error): boolean;
}
