import type { ConversationFinding } from '../../checks/conversation/check-conversations.ts';
import type { VerifyOptions } from '../../checks/verify/options.ts';
import type { VerifyReport } from '../../checks/verify/report.ts';
import type { Message } from '../../contracts/types.ts';
import type { Route } from '../../model/route.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Contracts } from '../contracts-by-name.ts';

/** The options of `verifySender` that mean the same for an agent's runs. */
export const SHARED_OPTIONS = [
  ...(['samples', 'maxFailureRate', 'confidence', 'timeout', 'concurrency', 'maxCalls'] as const),
  ...(['retries', 'retryDelay', 'inputs', 'model', 'sampleDays', 'cache', 'signal'] as const),
  ...(['pacts', 'schemas', 'config', 'broker', 'keepSamples', 'declaredOnly', 'waivers'] as const),
  ...(['sends', 'stateHandlers'] as const),
];

// oxlint-disable-next-line typescript/no-explicit-any -- each tool has arguments of its own
type ToolResult = ((input: any) => unknown) | object | string | number | boolean | null;

export interface AgentRunOptions<Prompt> extends Pick<
  VerifyOptions,
  (typeof SHARED_OPTIONS)[number]
> {
  /** Each is run `samples` times. */
  prompts: readonly Prompt[];
  /** What a tool answers, by its name: a value, or a function of the arguments. */
  results?: Readonly<Record<string, ToolResult>>;
  /** The tools that really run; `*` stands for all. None by default. */
  execute?: readonly string[];
  /** Each stands in for the framework's own schema of what it names. */
  contracts?: Contracts;
  /** In addition to those of the configuration. */
  conversations?: readonly ConversationRule[];
}

export interface AgentReport extends VerifyReport {
  /** The tools, handoffs and outputs that no run reached. */
  unreached: Route[];
  /** What the conversation checks found in the new runs, with the first timeline of each. */
  conversations: ConversationFinding[];
}

/** One kind of message that an agent can send. */
export interface Outlet extends Route {
  /** What the framework calls it. Unique among those of one sender. */
  name: string;
  /** `state` is what a graph may or may not use, so it is not missed when no run reaches it. */
  kind: 'tool' | 'handoff' | 'output' | 'node' | 'state';
  /** Absent when nothing describes it. */
  expected: Message | undefined;
}
