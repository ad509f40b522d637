import * as ai from 'ai';
import type { LanguageModel, ModelMessage, Tool } from 'ai';
import { parseModelText } from '../../checks/guard/model-text.ts';
import { asObject } from '../../protocols/fields.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { InputError } from '../../support/input-error.ts';
import { requirePeer } from '../../support/peers.ts';
import type { AgentRun, WrittenMessage } from '../agent-runs/agent-run.ts';
import { checkRunOptions } from '../agent-runs/check-options.ts';
import type { AgentReport, AgentRunOptions, Outlet } from '../agent-runs/types.ts';
import { overriding, withMembers } from '../overriding.ts';
import { declaredMessage, reopened } from '../tool-schemas.ts';
import { isStream, ownMessage, runsAtProvider } from './guard-tools.ts';

type Prompt = string | ModelMessage[];

export interface VerifyAgentOptions extends AgentRunOptions<Prompt> {
  /** The agent's name in routes. The default is its `id`, and then `agent`. */
  agent?: string;
  /** For an agent with a `callOptionsSchema`. */
  options?: unknown;
}

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Tools = Record<string, Tool>;

/** What is used of the settings of an agent, or of `generateText`. */
interface AgentSettings {
  id?: string;
  model: LanguageModel;
  instructions?: unknown;
  system?: unknown;
  tools?: Tools;
  output?: { responseFormat: unknown };
  /** Its name in version 5. */
  experimental_output?: AgentSettings['output'];
  prepareCall?(this: void, call: AgentSettings): Promise<AgentSettings | undefined>;
  prepareStep?(this: void, step: Step): Promise<Partial<Step> | undefined>;
}

interface Step {
  model: LanguageModel;
}

function readModelText(text: string): WrittenMessage {
  const parsed = parseModelText(text);
  return parsed.ok ? { body: parsed.value } : { text };
}

async function lastOf(result: unknown): Promise<unknown> {
  if (!isStream(result)) return result;
  let last: unknown;
  for await (last of result);
  return last;
}

function standIns(tools: Tools, run: AgentRun, { results = {} }: VerifyAgentOptions): Tools {
  const entries = Object.entries(tools).flatMap(([name, tool]): [string, Tool][] => {
    const [executes, hasResult] = [run.executes(name), Object.hasOwn(results, name)];
    if (runsAtProvider(tool)) return executes ? [[name, tool]] : [];
    // A tool without `execute` ends the run, for its caller to answer.
    if (!tool.execute && !hasResult) return [[name, tool]];
    const execute: Tool['execute'] = (input, call) =>
      run.answer(call.toolCallId, () =>
        executes ? lastOf(tool.execute?.(input, call)) : run.resultOf(name, input),
      );
    const toModelOutput = executes || hasResult ? tool.toModelOutput : undefined;
    return [[name, withMembers(tool, { execute, toModelOutput, needsApproval: false })]];
  });
  return Object.fromEntries(entries);
}

/** Only the model's own response shows the arguments as they were written. */
function overheard(given: LanguageModel, from: string, tools: Tools, run: AgentRun): Model {
  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? ai.gateway;
  const model = (typeof given === 'string' ? provider.languageModel(given) : given) as Model;
  const doGenerate: Model['doGenerate'] = async (request) => {
    const response = await model.doGenerate(request);
    const system = request.prompt.flatMap((each) => (each.role === 'system' ? each.content : []));
    run.instruct(from, system.join('\n'));
    // From version 6 on, each count is an object with its parts.
    const [inputTokens, outputTokens] = [
      response.usage.inputTokens,
      response.usage.outputTokens,
    ].map((amount) => asObject(amount).total ?? amount);
    run.usages.push({ inputTokens, outputTokens });
    const calls = response.content.filter((part) => part.type === 'tool-call');
    const own = calls.filter(({ providerExecuted }) => !providerExecuted);
    for (const { toolName, toolCallId: callId, input } of own) {
      const written = readModelText(input.trim() || '{}');
      run.send(from, toolName, { ...written, callId });
      const schema = Object.hasOwn(tools, toolName) ? tools[toolName]?.inputSchema : undefined;
      const verdict =
        schema && (await ai.asSchema(schema).validate?.(structuredClone(written.body)));
      if (verdict?.success === false) run.refuse(callId, verdict.error);
    }
    if (own.length === 0 && request.responseFormat?.type === 'json') {
      const parts = response.content.map((part) => (part.type === 'text' ? part.text : ''));
      run.send(from, `${from}.output`, readModelText(parts.join('')));
    }
    return response;
  };
  return overriding(model, { doGenerate });
}

const isRefusal = (error: unknown): boolean => ai.NoObjectGeneratedError.isInstance(error);

/** Runs an agent, or `generateText` with these settings, on some prompts, and verifies all that it sends. */
export async function verifyAgent(
  agent: object,
  options: VerifyAgentOptions,
): Promise<AgentReport> {
  const adapter = checkRunOptions('verifyAgent', options, ['agent', 'options']);
  requirePeer('asSchema' in ai, 'verifyAgent', 'ai 5 or later');
  const isAgent = 'generate' in Object(agent);
  const settings = (isAgent ? asObject(agent).settings : agent) as AgentSettings;
  if (!asObject(settings).model) {
    throw new InputError(
      'verifyAgent needs a ToolLoopAgent, or the settings of generateText with a model.',
    );
  }
  const { tools = {}, output = settings.experimental_output, model } = settings;
  const from = options.agent ?? settings.id ?? 'agent';

  function outlet(kind: Outlet['kind'], name: string, to: string, own: unknown): Outlet {
    const { type, input: expected } = adapter.signature(name, { input: own });
    return { kind, from, to, type, name, expected };
  }
  const outlets: Outlet[] = [];
  for (const [name, tool] of Object.entries(tools)) {
    if (runsAtProvider(tool)) continue;
    outlets.push(outlet('tool', name, name, await ownMessage(name, tool, tool.inputSchema)));
  }
  const format = asObject(await output?.responseFormat);
  if (format.type === 'json') {
    const name = `${from}.output`;
    const own = declaredMessage(name, reopened((format.schema ?? true) as JsonSchema));
    outlets.push(outlet('output', name, 'user', own));
  }
  adapter.requireUse(outlets.map(({ name }) => name));

  async function runOnce(prompt: Prompt, run: AgentRun): Promise<void> {
    const observed = (call: AgentSettings): AgentSettings => ({
      ...call,
      tools: call.tools && standIns(call.tools, run, options),
      async prepareStep(step) {
        const own = await call.prepareStep?.(step);
        return { ...own, model: overheard(own?.model ?? step.model, from, call.tools ?? {}, run) };
      },
    });
    const { prepareCall } = settings;
    // What `prepareCall` returns may have other tools, which must not run either.
    const changed: AgentSettings =
      isAgent && prepareCall
        ? { ...settings, prepareCall: async (call) => observed((await prepareCall(call)) ?? call) }
        : observed(settings);
    const call = { prompt, abortSignal: run.signal, options: options.options };
    const OwnAgent = agent.constructor as new (settings: AgentSettings) => {
      generate(call: object): unknown;
    };
    try {
      await (isAgent
        ? new OwnAgent(changed).generate(call)
        : ai.generateText({ ...changed, messages: undefined, ...call } as never));
    } catch (error) {
      if (isRefusal(error) && run.sent.at(-1)?.outlet.kind === 'output')
        run.refuse(undefined, error);
      throw error;
    }
  }

  const { verifyRuns } = await import('../agent-runs/verify-runs.ts');
  return verifyRuns<Prompt>(
    {
      name: from,
      outlets,
      hostedTools: Object.keys(tools).filter((name) => runsAtProvider(tools[name]!)),
      identity: [
        [settings.instructions, settings.system, typeof model === 'string' ? model : model.modelId],
        Object.values(tools).map(({ description }) => description),
      ],
      settings: options.options,
      run: runOnce,
      isRefusal,
    },
    options,
  );
}
