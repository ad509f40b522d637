import type { FunctionTool, ToolGuardrailFunctionOutput } from '@openai/agents';
import { refusal } from '../../guard/refusal.ts';
import { Recent } from '../../wire/recent.ts';
import type { Stop } from '../checkpoint.ts';
import type { AgentChecks } from './agent-checks.ts';

export const GUARDRAIL = 'agent-pact';

/** What the SDK gives the model in place of a result, when a tool throws or takes too long. */
const FAILURE = /^(An error occurred while running the tool\.|Tool '.*' timed out after )/;

function verdict(
  name: string,
  stage: 'schema' | 'result',
  stop?: Stop,
): ToolGuardrailFunctionOutput {
  if (!stop) return { behavior: { type: 'allow' } };
  const message = refusal(name, stage, stop.findings).text;
  return { behavior: { type: 'rejectContent', message }, outputInfo: stop };
}

/** Whether `needsApproval` is its author's function, rather than the SDK's stand-in for a boolean. */
const hasApprovalPolicy = ({ needsApproval }: FunctionTool): boolean =>
  needsApproval.length > 0 || !String(needsApproval).includes('.needsApproval');

/**
 * The SDK parses a call before the guardrails run, and hides from them the arguments that it
 * refuses. This gives a way to get them all the same, by the id of the call.
 */
function uncoverArguments(tool: FunctionTool): (callId: string) => unknown {
  const { invoke, needsApproval } = tool;
  if (!hasApprovalPolicy(tool)) {
    // It finds the parser by this function. Without one, the tool parses when it is invoked.
    tool.invoke = (...args) => invoke(...args);
    return () => undefined;
  }
  // A policy must go on seeing parsed arguments, and is itself shown those that were refused.
  const shown = new Recent<string | undefined, unknown>();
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
 * only for the agents that `checksOf` knows.
 */
export function guardTool(
  tool: FunctionTool,
  checksOf: (agent: object) => AgentChecks | undefined,
  isFromMcp: boolean,
): void {
  if (tool.inputGuardrails?.some(({ name }) => name === GUARDRAIL)) return;
  // Only a strict tool has a parser that refuses anything. An MCP tool is bound to its `invoke`.
  const hiddenArguments = tool.strict && !isFromMcp ? uncoverArguments(tool) : undefined;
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
        const hidden = hiddenArguments?.(callId);
        const text = toolCall.arguments || (JSON.stringify(hidden) as string | undefined);
        // Still hidden means that the SDK refuses the call itself.
        if (text === undefined) return verdict(name, 'schema');
        const check = checksOf(agent)?.toolCall({
          name,
          schema: tool.parameters,
          isStrict: tool.strict,
        });
        const recording = !recorded.has(toolCall) && { callId };
        recorded.add(toolCall);
        return verdict(name, 'schema', await check?.(text, recording));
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
        if (typeof output === 'string' && FAILURE.test(output)) return verdict(name, 'result');
        const schema = tool.outputSchema;
        const check = checksOf(agent)?.toolResult({
          name,
          schema,
          isStrict: !!schema && '$schema' in schema,
        });
        return verdict(name, 'result', await check?.(output, { callId: toolCall.callId }));
      },
    },
  ];
}
