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
import { InputError, messageOf } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import { requirePeer } from '../../support/peers.ts';
import type { Adapter } from '../adapter.ts';
import type { AgentRun } from '../agent-runs/agent-run.ts';
import { checkRunOptions } from '../agent-runs/check-options.ts';
import type { AgentReport, AgentRunOptions, Outlet } from '../agent-runs/types.ts';
import { overriding, withMembers } from '../overriding.ts';
import { expectationOf, readWritten, type SdkSubject } from './agent-checks.ts';
import { reachableFrom } from './guard-agent.ts';
import { handoffSubject } from './guard-handoffs.ts';
import { outputSubject } from './guard-output.ts';
import { GUARDRAIL, toolSubject, unguarded } from './guard-tool.ts';
import { mcpOutcome } from './mcp-results.ts';
import { isServed, WANTED } from './sdk-traits.ts';

type Sdk = typeof import('@openai/agents');
type Prompt = string | AgentInputItem[];

export interface VerifyAgentOptions extends AgentRunOptions<Prompt> {
  /** Gives the runs its settings, such as the model provider. The default has tracing off. */
  runner?: Runner;
  /** As for the SDK's `run`. */
  context?: unknown;
  maxTurns?: number;
}

/** An outlet, and how the SDK describes it. */
type SdkOutlet = Outlet & { subject: SdkSubject };

const isFunction = (tool: Tool): tool is FunctionTool => tool.type === 'function';

async function outletsOf(
  agent: Agent,
  sdk: Sdk,
  adapter: Adapter,
  context: unknown,
): Promise<SdkOutlet[]> {
  function outlet(kind: Outlet['kind'], to: string, subject: SdkSubject): SdkOutlet {
    const { type, message: expected } = expectationOf(adapter, subject);
    return { kind, from: agent.name, to, type, name: subject.name, expected, subject };
  }
  const fromMcp = await sdk.withTrace(new sdk.NoopTrace(), () =>
    agent.getMcpTools(new sdk.RunContext(context)),
  );
  return [
    ...[...fromMcp, ...agent.tools].filter(isFunction).map((tool) => {
      const name = sdk.getToolSearchRuntimeToolKey(tool) ?? tool.name;
      return outlet('tool', name, toolSubject(name, tool));
    }),
    ...agent.handoffs
      .map((each) => ('agent' in each ? each : sdk.handoff(each)) as Handoff)
      .map((each) => outlet('handoff', each.agentName, handoffSubject(each))),
    ...(agent.outputType === 'text' ? [] : [outlet('output', 'user', outputSubject(agent))]),
  ];
}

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
function runOnce(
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
          if (!isFunction(tool)) return run.executes(tool.name) ? tool : [];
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

const isRefusal = (error: unknown): boolean =>
  error instanceof Error && error.constructor.name === 'ModelBehaviorError';

/** Runs an agent on some prompts, and verifies all that it and those that it hands off to send. */
export async function verifyAgent(
  agent: Pick<Agent, 'name' | 'handoffDescription'>,
  options: VerifyAgentOptions,
): Promise<AgentReport> {
  const adapter = checkRunOptions('verifyAgent', options, ['runner', 'context', 'maxTurns']);
  const first = agent as Agent;
  requirePeer(isServed(Object(first) as Agent), 'verifyAgent', WANTED);
  const sdk = await import('@openai/agents');
  if (!options.runner && !(agent instanceof sdk.Agent)) {
    throw new InputError(
      'This agent is of another copy of the SDK. Give runner: new Runner() of that copy.',
    );
  }
  const agents = reachableFrom(first);
  const found = await Promise.all(
    agents.map((each) => outletsOf(each, sdk, adapter, options.context)),
  );
  const outlets = found.flat();
  adapter.requireUse(outlets.map(({ name }) => name));
  const { verifyRuns } = await import('../agent-runs/verify-runs.ts');
  return verifyRuns<Prompt>(
    {
      name: first.name,
      outlets,
      hostedTools: agents.flatMap(({ tools }) =>
        tools.flatMap((tool) => (isFunction(tool) ? [] : tool.name)),
      ),
      identity: agents.map(({ instructions, model, modelSettings, tools }) => [
        [String(instructions), typeof model === 'string' && model, modelSettings],
        tools.filter(isFunction).map(({ description }) => description),
      ]),
      settings: [options.context, options.maxTurns],
      run: (prompt, run) => runOnce(first, prompt, run, { sdk, adapter, outlets, options }),
      isRefusal,
    },
    options,
  );
}
