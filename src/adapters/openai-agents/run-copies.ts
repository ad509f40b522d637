// One run of an agent for `verifyAgent`. It runs copies, so that the user's own agents stay as they are.

import type {
  Agent,
  AgentInputItem,
  FunctionTool,
  Handoff,
  Model,
  Runner,
  Tool,
} from '@openai/agents';
import { parseModelText } from '../../checks/guard/model-text.ts';
import { dataOrText } from '../../protocols/fields.ts';
import { messageOf } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import type { Adapter } from '../adapter.ts';
import type { AgentRun } from '../agent-runs/agent-run.ts';
import type { AgentRunOptions, Outlet } from '../agent-runs/types.ts';
import { overriding, withMembers } from '../overriding.ts';
import { readWritten, type SdkSubject } from './agent-checks.ts';
import { outputSubject } from './guard-output.ts';
import { GUARDRAIL, unguarded } from './guard-tool.ts';
import { mcpOutcome } from './mcp-results.ts';
import { isFunctionTool } from './guard-agent.ts';

export type Sdk = typeof import('@openai/agents');

export type Prompt = string | AgentInputItem[];

export interface VerifyAgentOptions extends AgentRunOptions<Prompt> {
  /** Gives the runs its settings, such as the model provider. The default has tracing off. */
  runner?: Runner;
  /** As for the SDK's `run`. */
  context?: unknown;
  maxTurns?: number;
}

/** An outlet, and how the SDK describes it. */
export type SdkOutlet = Outlet & { subject: SdkSubject };

export const isRefusal = (error: unknown): boolean =>
  error instanceof Error && error.constructor.name === 'ModelBehaviorError';

/**
 * The tool keeps its `invoke`, by which the SDK finds its real parser. A guardrail answers in its
 * place, and is shown no arguments if that parser has refused them.
 */
function standIn(name: string, given: FunctionTool, run: AgentRun): FunctionTool {
  const tool = unguarded(given);
  const executes = run.executes(name);
  const answer = async (callId: string, text: string): Promise<string> => {
    const result = await run.answer(callId, () => run.resultOf(name, dataOrText(text)));
    return typeof result === 'string' ? result : JSON.stringify(result);
  };
  const changes: Partial<FunctionTool> = {
    needsApproval: async () => false,
    ...(!executes && { outputSchema: undefined }),
    inputGuardrails: [
      {
        type: 'tool_input',
        name: GUARDRAIL,
        async run({ toolCall: { callId, arguments: text } }) {
          if (!text) run.refuse(callId);
          if (executes) return { behavior: { type: 'allow' } };
          const message = text ? await answer(callId, text).catch(messageOf) : 'Invalid arguments.';
          return { behavior: { type: 'rejectContent', message } };
        },
      },
      ...(tool.inputGuardrails ?? []),
    ],
    outputGuardrails: [
      {
        type: 'tool_output',
        name: GUARDRAIL,
        async run({ toolCall, output }) {
          const data = typeof output === 'string' ? dataOrText(output) : output;
          await run.answer(toolCall.callId, () => mcpOutcome(output, false)?.body ?? data);
          return { behavior: { type: 'allow' } };
        },
      },
      ...(tool.outputGuardrails ?? []),
    ],
  };
  return withMembers(tool, changes);
}

/** Runs copies of the agents, whose models are overheard and whose tools have stand-ins. */
export function runCopies(
  first: Agent,
  prompt: Prompt,
  run: AgentRun,
  setup: { sdk: Sdk; adapter: Adapter; outlets: SdkOutlet[]; options: VerifyAgentOptions },
): Promise<unknown> {
  const { sdk, adapter, outlets, options } = setup;
  const { runner = new sdk.Runner({ tracingDisabled: true }), context, maxTurns } = options;
  const copies = new Map<Agent, Agent>();
  let speaker = first;

  function send(name: string, text: string, callId?: string): void {
    const { subject } =
      outlets.find((each) => each.from === speaker.name && each.name === name) ?? {};
    const isJson = parseModelText(text.trim() || '{}').ok;
    if (!subject || !isJson) return run.send(speaker.name, name, { text, callId });
    const [, body, { redacted }] = readWritten(adapter, subject, text);
    run.send(speaker.name, name, { body, callId, inDoubt: redacted });
  }

  // Only the model's own response shows a call that the SDK refuses.
  const overheard = (model: Model): Model =>
    overriding(model, {
      async getResponse(request) {
        const response = await model.getResponse(request);
        run.instruct(speaker.name, request.systemInstructions);
        run.usages.push(response.usage);
        const calls = response.output.filter((item) => item.type === 'function_call');
        for (const { name, namespace, arguments: text, callId } of calls) {
          send(namespace && namespace !== name ? `${namespace}.${name}` : name, text, callId);
        }
        const last = response.output.findLast(
          (item) => 'role' in item && item.role === 'assistant',
        );
        if (last && calls.length === 0 && speaker.outputType !== 'text') {
          const parts = last.content.map((part) => (part.type === 'output_text' ? part.text : ''));
          send(outputSubject(speaker).name, parts.join(''));
        }
        return response;
      },
    } satisfies Partial<Model>);
  const ifModel = (model: string | Model): string | Model =>
    typeof model === 'string' ? model : overheard(model);

  const toCopy = (handoff: Handoff): Handoff =>
    handoff.clone({
      async onInvokeHandoff(runContext, text) {
        try {
          return copyOf(await handoff.onInvokeHandoff(runContext, text));
        } catch (error) {
          const call = run.sent.findLast(({ outlet }) => outlet.name === handoff.toolName);
          if (isRefusal(error)) run.refuse(call?.callId);
          throw error;
        }
      },
    });

  const copyOf = (agent: Agent): Agent =>
    obtain(copies, agent, () => {
      // By the class's own method, so that the copy has no guard to stop or to record anything.
      const copy = (Object.getPrototypeOf(agent) as Agent).clone.call(agent, {
        model: ifModel(agent.model),
        // The constructor would warn again of their output types.
        handoffs: [],
        outputGuardrails: agent.outputGuardrails.filter(({ name }) => name !== GUARDRAIL),
      });
      copy.handoffs = agent.handoffs;
      const getAllTools = copy.getAllTools.bind(copy);
      const getEnabledHandoffs = copy.getEnabledHandoffs.bind(copy);
      const standIns = new Map<Tool, Tool>();
      copy.getEnabledHandoffs = async (each) => (await getEnabledHandoffs(each)).map(toCopy);
      // The SDK asks before every turn.
      copy.getAllTools = async (...args) => {
        speaker = agent;
        return (await getAllTools(...args)).flatMap((tool) => {
          if (!isFunctionTool(tool)) return run.executes(tool.name) ? tool : [];
          const name = sdk.getToolSearchRuntimeToolKey(tool) ?? tool.name;
          return obtain(standIns, tool, () => standIn(name, tool, run));
        });
      };
      return copy;
    });

  const { model, modelProvider } = runner.config;
  const overhearing = new (runner.constructor as typeof Runner)({
    ...runner.config,
    model: model && ifModel(model),
    modelProvider: { getModel: async (name) => overheard(await modelProvider.getModel(name)) },
  });
  return overhearing.run(copyOf(first), prompt, { context, maxTurns, signal: run.signal });
}
