import type { Agent, FunctionTool } from '@openai/agents';
import { asList, asObject } from '../../protocols/fields.ts';

// What the SDK's public fields and texts tell. The tests show these to be true of 0.19 and 0.20.

export const WANTED = 'an agent of @openai/agents 0.19 or later';

/** An SDK that predates a tool's guardrails would ignore ours. None that has this field does. */
export const isServed = (agent: Agent): boolean => 'mcpConfig' in agent;

/** Whether `needsApproval` may read the call. A function that declares no parameter at all cannot. */
export const hasApprovalPolicy = ({ needsApproval }: FunctionTool): boolean =>
  !/^(async)? ?\(\) ?=>/.test(String(needsApproval));

/** What the SDK gives the model in place of a result, when a tool throws or takes too long. */
export const isFailureText = (output: unknown): boolean =>
  typeof output === 'string' &&
  /^(An error occurred while running the tool\.|Tool '.*' timed out after )/.test(output);

/**
 * The SDK writes an optional field as itself or null, with its description on both levels. A field
 * of any other shape was nullable as its author wrote it.
 */
export function mayHaveBeenOptional(field: unknown): boolean {
  const { anyOf, description, ...others } = asObject(field);
  const [own, last, ...more] = asList(anyOf).map(asObject);
  const isPlain = more.length + Object.keys(others).length === 0;
  return isPlain && last?.type === 'null' && own?.description === description;
}

/** Without a description, a nullable field has that very shape too. */
export const wasOptional = (field: unknown): boolean =>
  mayHaveBeenOptional(field) && 'description' in asObject(field);
