import type { FunctionTool, ToolGuardrailFunctionOutput } from '@openai/agents';
import { type AgentAdapter, readWritten, type SdkSubject } from './agent-checks.ts';
import { mcpOutcome } from './mcp-results.ts';
import { denyNamespace } from './namespaces.ts';
import { hasApprovalPolicy, isFailureText } from './sdk-traits.ts';
import { resultSchema } from './strict-mode.ts';
import { currentConversation, releaseArguments, withholdArguments } from './trace.ts';
import { Cache } from '../../support/cache.ts';
import { type GuardedCall, refusalText, type Signature, type Stop } from '../adapter.ts';
import { withMembers } from '../overriding.ts';
import { dataOrText } from '../../protocols/fields.ts';

export const GUARDRAIL = 'agent-pact';

export const toolSubject = (name: string, tool: FunctionTool): SdkSubject => ({
  name,
  schema: tool.parameters,
  isStrict: tool.strict,
});

const originals = new WeakMap<FunctionTool, FunctionTool>();

/** The tool as it was before any guard. */
export const unguarded = (tool: FunctionTool): FunctionTool => originals.get(tool) ?? tool;

function verdict(
  name: string,
  part: 'request' | 'result',
  stop?: Stop,
): ToolGuardrailFunctionOutput {
  if (!stop) return { behavior: { type: 'allow' } };
  const message = refusalText(name, part, stop);
  return { behavior: { type: 'rejectContent', message }, outputInfo: stop };
}

function callOf(adapter: AgentAdapter, callee: string, of: Signature, callId: string): GuardedCall {
  const { caller = 'model' } = adapter.options;
  return adapter.call(of, {
    caller,
    callee,
    end: 'server',
    callId,
    conversationId: currentConversation(),
  });
}

// The SDK parses a strict tool's call before the guardrails run, and hides from them the arguments
// that it refuses. These are the two ways to see them all the same.

/** The SDK finds the parser by this function. Without one, the tool parses when it is invoked. */
function putOffParsing(tool: FunctionTool): void {
  const { invoke } = tool;
  tool.invoke = async (...args) => {
    const result: unknown = await invoke(...args);
    releaseArguments();
    return result;
  };
}

/** A policy must go on seeing parsed arguments, and is itself shown those that were refused. */
function overhearPolicy(tool: FunctionTool): (callId: string) => unknown {
  const { needsApproval } = tool;
  const shown = new Cache<string | undefined, unknown>();
  tool.needsApproval = (context, input, callId) => {
    shown.set(callId, input);
    return needsApproval(context, input, callId);
  };
  return (callId) => {
    const input = shown.get(callId);
    shown.delete(callId);
    return input;
  };
}

/**
 * Adds guardrails to the tool itself, because the SDK keeps state by a tool's identity. They act
 * only for the agents that `adapterOf` knows.
 */
export function guardTool(
  tool: FunctionTool,
  adapterOf: (agent: object) => AgentAdapter | undefined,
  isFromMcp: boolean,
): void {
  if (tool.inputGuardrails?.some(({ name }) => name === GUARDRAIL)) return;
  originals.set(tool, withMembers(tool, {}));
  // Only a strict tool has a parser that refuses anything. An MCP tool is bound to its `invoke`.
  const hasParser = tool.strict && !isFromMcp;
  const overheard = hasParser && hasApprovalPolicy(tool) ? overhearPolicy(tool) : undefined;
  const parsesLate = hasParser && !overheard;
  if (parsesLate) putOffParsing(tool);
  const nameOf = ({ namespace }: { namespace?: string | undefined }): string =>
    namespace && namespace !== tool.name ? `${namespace}.${tool.name}` : tool.name;
  // Guardrails can run both before and after an approval.
  const recorded = new WeakSet<object>();

  tool.inputGuardrails = [
    {
      type: 'tool_input',
      name: GUARDRAIL,
      async run({ agent, toolCall }) {
        const { callId } = toolCall;
        const name = nameOf(toolCall);
        const hidden = overheard?.(callId);
        const text = toolCall.arguments || (JSON.stringify(hidden) as string | undefined);
        // Still hidden means that the SDK refuses the call itself.
        if (text === undefined) return verdict(name, 'request');
        const record = !recorded.has(toolCall);
        recorded.add(toolCall);
        const adapter = adapterOf(agent);
        let stop: Stop;
        if (adapter) {
          if (name === tool.name) denyNamespace(adapter, name);
          const [signature, body, options] = readWritten(adapter, toolSubject(name, tool), text);
          const call = callOf(adapter, agent.name, signature, callId);
          stop = await call.request(body, { ...options, record });
        }
        if (stop || parsesLate) withholdArguments();
        return verdict(name, 'request', stop);
      },
    },
    ...(tool.inputGuardrails ?? []),
  ];
  tool.outputGuardrails = [
    // Last, because a guardrail that replaces the result ends the list.
    ...(tool.outputGuardrails ?? []),
    {
      type: 'tool_output',
      name: GUARDRAIL,
      async run({ agent, toolCall, output }) {
        const name = nameOf(toolCall);
        const adapter = adapterOf(agent);
        if (!adapter) return verdict(name, 'result');
        const own = { output: tool.outputSchema && resultSchema(tool.outputSchema) };
        const call = callOf(adapter, agent.name, adapter.signature(name, own), toolCall.callId);
        const fromMcp = tool.outputSchema ? undefined : mcpOutcome(output, isFromMcp);
        // Tools often return their JSON as text.
        const { body } = fromMcp ?? {
          body: typeof output === 'string' ? dataOrText(output) : output,
        };
        if (fromMcp?.kind === 'error' || isFailureText(output)) {
          call.failure(body);
          return verdict(name, 'result');
        }
        return verdict(name, 'result', await call.result(body));
      },
    },
  ];
}
